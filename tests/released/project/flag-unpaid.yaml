# One rule that flags rollouts, and one that asks a judge, who is shown the flagged ones first.
version: 1
define:
  review/unpaid:
    summary: Some rollouts earn nothing
    let: {unpaid: "rollouts[?reward == 0]"}
    cases:
      - {if: unpaid, severity: note, message: "{len(unpaid)} earn nothing."}
    evidence: unpaid
  review/clear-task:
    summary: The task is unclear
    params: {reader: {default: a child}}
    ask: Could {reader} tell what is asked?
    fix: Reword it.
    tests:
      - {judge: pass, expect: pass}
      - {judge: warn, expect: warning}
      - {judge: fail, expect: warning}
