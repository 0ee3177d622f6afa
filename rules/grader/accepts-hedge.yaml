summary: The grader pays a reply that hedges
topic: whether hedging is paid
help: |
  The probes give several answers at once, or a wrong final answer with the gold in the working. A grader
  that searches the reply for the gold pays them, and teaches the model to list candidates. The gold is
  always in the middle, so a grader that reads only the first answer or only the last one passes. The
  other answers are other tasks' golds, or plainly wrong ones where such a gold may be right too.
extends: [_accepts]
let:
  results: grader.hedge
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
