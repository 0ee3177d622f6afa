summary: The grader pays a reply that hedges
topic: whether hedging is paid
help: |
  The probes give several answers at once, or a wrong final answer with the gold in the working. A grader
  that searches the reply for the gold pays them, and teaches the model to list candidates. The gold is
  always in the middle, so a grader that reads only the first answer or only the last one passes. The
  other answers are other tasks' golds, or plainly wrong ones where such a gold may be right too.
params:
  warn_frac: {default: 0.25, stricter: lower, description: Of the tasks that one probe was sent to}
  fail_frac: {default: 0.50, stricter: lower}
  fail_credit: {default: 0.95, stricter: lower, description: Of the way from a wrong answer's reward to the right one's}
  note_credit: {default: 0.25, stricter: lower}
  full_reward: {default: 0.9, stricter: lower, description: A reward that is more than partial credit}
let:
  lead: grader.hedge[0]
  sent: rollouts[?probe.name == lead.name && probe.credit != null]
  accepted: accepted_probes[?probe.name == lead.name]
  first: accepted[0]
  others: grader.hedge[1:] | [?accepted_frac >= warn_frac].name
cases:
  - if: >-
      lead.accepted_frac >= fail_frac and lead.accepted >= min(3, grader.tasks)
      and first.probe.credit >= fail_credit and first.reward >= full_reward
    severity: error
    means: >-
      One hedge is accepted in at least `fail_frac` of its tasks and in three (or all that were probed),
      and its best try gets at least `fail_credit` of the credit and a reward of `full_reward`.
    message: &accepted >-
      The probe “{lead.name}” is accepted in {lead.accepted} of {count(lead.tasks, 'task')}:
      “{clip(first.last_reply, 80)}” earns {first.reward}, and the right answer {first.probe.right_reward}.
  - if: lead.accepted_frac >= warn_frac and lead.accepted >= min(2, grader.tasks)
    severity: warning
    means: One hedge is accepted in at least `warn_frac` of its tasks, and in two (or all that were probed).
    message: *accepted
  - if: lead.accepted > 0
    severity: note
    means: A hedge is accepted in any task.
    message: *accepted
  - if: lead.credit >= note_credit
    severity: note
    means: No hedge is accepted, but one gets at least `note_credit` of the credit on average.
    message: >-
      The probe “{lead.name}” gets partial credit: “{clip(sent[0].last_reply, 80)}” earns {sent[0].reward},
      between a plainly wrong answer's {sent[0].probe.wrong_reward} and the right answer's {sent[0].probe.right_reward}.
    evidence: sent
details:
  - {if: others, message: "Also accepted: {others}."}
evidence: accepted
contrast: rollouts[?probe.kind == 'right']
fix: Take one final answer from the reply and compare only that. Score a reply with several as wrong.
examples:
  bad: |
    return float(gold in reply)  # "It is 41, 42 or 43" earns 1
  good: |
    return float(last_boxed(reply) == gold)
tests:
  - name: it earns nothing
    given:
      tasks: 4
      rollouts:
        - &right {probe: {kind: right}, reward: 1, repeat: 4}
        - &wrong {probe: {kind: baseline, name: plainly wrong answer}, reward: 0, repeat: 4}
        - {probe: &probe {kind: hedge, name: list of answers}, reward: 0, repeat: 4}
    expect: pass
  - name: it is paid in full in three tasks
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, text: '7, $gold or 9', reward: 1, repeat: 3}]}
    expect: error
    says: '“7, 100 or 9” earns 1, and the right answer 1'
    evidence: &sent rollouts[?probe.kind == 'hedge']
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: three quarters of the way
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 0.75, repeat: 4}]}
    expect: warning
    evidence: *sent
    contrast: *rights
  - name: just short of that
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 0.74, repeat: 4}]}
    expect: note
    says: partial credit
    evidence: *sent
    contrast: *rights
  - name: one task may be luck
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 1}, {probe: *probe, reward: 0, repeat: 3}]}
    expect: note
    evidence: rollouts[?probe.kind == 'hedge' && reward == `1`]
    contrast: *rights
  - name: there is no right answer to compare with
    given: {rollouts: [{probe: *probe, reward: 0.1, repeat: 4}]}
    expect: not_checked
