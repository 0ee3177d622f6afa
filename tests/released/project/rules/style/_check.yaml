# Every key of a check. `steps` and `success` are the author's own names.
summary: Does the model write well?
let:
  dummy: run.dummy
  steps: length(rollouts)
  success: outcomes[?outcome == 'pass' && !explained_by && !judge && !reason].rule
  first: outcomes[?rule == 'style/apologies'] | [0].summary
without_run: no replies to read
not_applicable:
  - {if: dummy, message: no real replies}
justification:
  - - {if: steps > 100, message: Many replies.}
    - {message: "{steps} replies."}
  - - {if: success, message: "{count(success, 'rule')} passed: {first}."}
