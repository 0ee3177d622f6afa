summary: With a real model in the loop, is the set-up itself causing failures?
let:
  dummy: run.dummy
  found: outcomes[?contains(['error', 'warning', 'note', 'waived'], outcome)]
  review: outcomes[?rule == 'rollout_quality/system-prompt' && judge] | [0]
  judge: review.judge
  judge_passed: review.outcome == 'pass'
  judge_reason: review.reason
  conflicting: found[?rule == 'rollout_quality/conflicting-format']
  missing: found[?rule == 'rollout_quality/unstated-format']
  stated: samples[?states_format]
  markers: distinct([samples[].system_formats[], samples[].user_formats[]][])
  main: outcomes[?contains(['error', 'warning'], outcome) && !explained_by] | [0].summary
  graver: outcomes[?contains(['error', 'warning'], outcome)] | [0].summary
  truncated_frac: stats.truncated_frac
without_run: no model endpoint provided
not_applicable:
  - {if: dummy, message: dummy rollouts — no real model outputs}
justification:
  - - if: judge_passed
      message: "System prompt: sound, says the judge {judge}."
    - if: judge
      message: "System prompt: faulted by the judge {judge} ({clip(judge_reason, 160)})."
    - if: conflicting
      message: "System prompt: answer format conflicting with the user prompt's."
    - if: missing
      message: "System prompt: answer format missing."
    - if: markers
      message: "System prompt: answer format stated ({markers})."
    - if: share(stated) >= 0.5
      message: "System prompt: answer format stated in words."
    - message: "System prompt: no answer format recognised."
  - - {if: main or graver, message: "Main failure: {main or graver}."}
    - {message: No failure mode found.}
  - - {if: recorded('truncated'), message: "truncated_frac {truncated_frac:.3g}."}
    - {message: truncated_frac not recorded.}
