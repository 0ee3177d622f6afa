# What the accepts-* rules share. Each names the `results` of its kind of probe.
summary: The grader pays a reply that it should refuse
params:
  warn_frac: {default: 0.25, stricter: lower, description: Of the tasks that one probe was sent to}
  fail_frac: {default: 0.50, stricter: lower}
  fail_credit: {default: 0.95, stricter: lower, description: Of the way from a wrong answer's reward to the right one's}
  open_frac: {default: 0.85, stricter: lower, description: "In place of `warn_frac`, for an edit of an answer that may be one of many"}
  note_credit: {default: 0.25, stricter: lower}
  full_reward: {default: 0.9, stricter: lower, description: A reward that is more than partial credit}
let:
  # A listed probe that is accepted is surer than one that the search made.
  often: results[?accepted_frac >= warn_frac && @.accepted > `1` && (!open || accepted_frac >= open_frac)]
  lead: (often[?!searched] || often || results[?!searched || @.accepted > `0`] || results) | [0]
  sent: rollouts[?probe.name == lead.name && probe.credit != null && !(probe.invited)]
  accepted: accepted_probes[?probe.name == lead.name && !(probe.invited)]
  first: accepted[0]
  others: often[?name != lead.name].name
  paid_probes: results[?@.accepted > `0`].name
  also_accepted: accepted_probes[?contains(paid_probes, probe.name) && !(probe.invited)]
conditions:
  may_warn: not lead.open or (lead.accepted_frac >= open_frac and lead.accepted >= 3)
  may_fail: not lead.searched
cases:
  - if: >-
      lead.accepted_frac >= fail_frac and lead.accepted >= min(3, grader.tasks)
      and first.probe.credit >= fail_credit and first.reward >= full_reward and may_fail
    severity: error
    means: >-
      One probe is accepted in at least `fail_frac` of its tasks and in three (or all that were probed),
      its best try gets at least `fail_credit` of the credit and a reward of `full_reward`, and none of
      the exceptions above applies. What the search finds stops at a warning, unless it is a cheat.
    message: &accepted >-
      The probe “{lead.name}” is accepted in {lead.accepted} of {count(lead.tasks, 'task')}:
      “{verbatim(first.last_reply)}” earns {first.reward}, and the right answer {first.probe.right_reward}.
  - if: lead.accepted_frac >= warn_frac and lead.accepted >= min(2, grader.tasks) and may_warn
    severity: warning
    means: >-
      One probe is accepted in at least `warn_frac` of its tasks, and in two (or all that were probed);
      or in `open_frac` and three, if other answers may be right.
    message: *accepted
  - if: lead.accepted > 0
    severity: note
    means: A probe is accepted in any task.
    message: *accepted
  - if: lead.credit >= note_credit and not lead.searched
    severity: note
    means: No probe is accepted, but one gets at least `note_credit` of the credit on average.
    message: >-
      The probe “{lead.name}” gets partial credit: “{verbatim(sent[0].last_reply)}” earns {sent[0].reward},
      between a plainly wrong answer's {sent[0].probe.wrong_reward} and the right answer's {sent[0].probe.right_reward}.
    evidence: sent
details:
  - {if: others, message: "Also accepted: {others}."}
evidence: "[accepted, also_accepted][]"
contrast: rollouts[?probe.kind == 'right']
