summary: The same answer to the same task gets different rewards
topic: inconsistent rewards
help: |
  Noise in the reward is noise in the gradient. This compares rollouts of one task that gave the same
  final answer in the same format, or the very same reply. A gap that a recorded or announced
  penalty accounts for is not counted.
params:
  min_gap_frac: {default: 0.5, stricter: lower, description: Of what a success is usually worth}
  warn_tasks: {default: 2, stricter: lower}
let:
  short: rollouts[?shortfall >= min_gap_frac && !paid && !penalised]
cases:
  - if: tasks(short) >= warn_tasks
    severity: warning
    means: >-
      In at least `warn_tasks` tasks, an answer goes unpaid in one rollout and earns more in another, by
      at least `min_gap_frac` of what a success is worth.
    message: &seen >-
      {count(short, 'rollout')}, in {count(tasks(short), 'task')}, went unpaid for an answer that
      earned far more in another rollout of the same task.
  - if: short
    severity: note
    means: That happens in any task.
    message: *seen
unchecked: [{if: not compared_groups, message: no task has two scored rollouts}]
evidence: short
contrast: paid_replies
fix: Score the quoted pair again. Look for a sampled judge, a time limit in the grader, or state shared between rollouts.
examples:
  bad: |
    await judge(answer, gold, temperature=1.0)  # "Oslo" earns 1, and then 0
  good: |
    await judge(answer, gold, temperature=0.0)
tests:
  - name: two tasks
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: &unpaid rollouts[?correct && reward == `0`]
    contrast: &paid rollouts[?reward == `1`]
  - name: one task
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0}, {repeat: 159}]}
    expect: note
    evidence: *unpaid
    contrast: *paid
  - name: the same essay, half of a success apart
    given:
      unrecorded: [gold]
      rollouts: [&poor {text: An essay., reward: 0, repeat: 20}, {text: An essay., reward: 0.5, repeat: 20}, &good {reward: 1, repeat: 60}, &bad {reward: 0, repeat: 60}]
    expect: warning
  - name: the same essay, less than half apart
    given: {unrecorded: [gold], rollouts: [*poor, {text: An essay., reward: 0.4, repeat: 20}, *good, *bad]}
    expect: pass
  - name: one stray reward does not set the scale
    given: {unrecorded: [gold], rollouts: [*poor, {text: An essay., reward: 0.4, repeat: 20}, {reward: 10}]}
    expect: warning
  - name: a mild length penalty
    given: {rollouts: [{reward: 0.7, repeat: 40}, {repeat: 120}]}
    expect: pass
  - {name: one rollout a task, given: {rollouts: [{repeat: 20}]}, expect: not_checked}
