# The settings of any check whose folder has no _check.yaml of its own.
let:
  causes: outcomes[?contains(['error', 'warning', 'note'], outcome) && !explained_by]
  waived: outcomes[?waived]
  passed: outcomes[?outcome == 'pass']
  unchecked: outcomes[?outcome == 'not_checked']
  unasked: outcomes[?outcome == 'skipped' && reason]
without_run: no model endpoint provided
not_applicable:
  - {if: run.dummy and run.probes, message: made-up replies — no real model outputs}
  - {if: run.dummy, message: dummy rollouts — no real model outputs}
  - {if: unchecked and not passed and not causes and not waived, message: no rule could be checked}
  - {if: unasked and not passed and not causes and not waived, message: "{unasked[0].reason}"}
justification:
  - - {if: causes, message: "{count(causes, 'finding')}. The main one: {causes[0].summary}."}
    - {if: waived, message: "{count(waived, 'finding')} {'accepted' if waived[0].accepted else 'waived'}; {count(passed, 'rule')} passed."}
    - {message: "No findings; {count(passed, 'rule')} passed."}
  - - {if: unchecked, message: "{count(unchecked, 'rule')} not checked."}
