summary: Nearly every rollout gets the same reward
topic: saturation
help: |
  RL learns from differences in reward, and a run with none teaches nothing. At the top, the tasks are
  too easy for this model or the reward pays anything. At the floor, they are too hard or the reward is
  broken; `audit --probe` tells which. So a run fails only if its answers or its probes point
  at the grader. A small run proves little: an environment that pays one rollout
  in ten scores all zero in a quarter of 5 x 3 runs. Errored rollouts are left out, and rewards need not
  lie between 0 and 1.
extends: [saturation/_grader, saturation/_difficulty, saturation/_constant, saturation/_one-sided]
params:
  warn_frac: {default: 0.95, stricter: lower}
  min_rollouts: {default: 10, stricter: lower}
  fail_tasks: {default: 15, stricter: lower}
let:
  level: tally(scored[].reward)[0].value
  same: scored[?reward == level]
  right: same[?correct]
  wrong: same[?correct == false]
when: len(rollouts) > 1
conditions:
  one_reward: share(same, scored) >= warn_frac and len(scored) >= min_rollouts
details:
  - if: &easy same[0].paid and len(right) >= warn_frac * len(same)
    message: Their answers match the gold, so these tasks are too easy for this model.
  - if: same[0].paid and len(wrong) == len(same)
    message: None of their answers matches the gold, so that may be only a format bonus.
  - if: &hard not same[0].paid and len(wrong) == len(same)
    message: Their answers differ from the gold, so these tasks look too hard for this model.
  - if: same[0].paid and (not recorded('correct') or len(right) < warn_frac * len(same) and len(wrong) < len(same))
    message: Either the tasks are too easy for this model, or the reward pays anything.
  - if: not same[0].paid and (not recorded('correct') or len(wrong) < len(same))
    message: Either the tasks are too hard for this model, or the reward is broken.
  - if: tasks(scored) < fail_tasks
    message: With only {count(tasks(scored), 'task')} this is inconclusive.
evidence: same
fix: Score one answer that you know is right and one that is wrong, as `envlint probe` does. If both score as they should, run more tasks or change their difficulty.
fix_if:
  - {if: *easy, message: "Add harder tasks, or use a weaker model on these."}
  - {if: *hard, message: "Add easier tasks or partial credit, once you have seen the reward pay a right answer."}
explains:
  - rollout_quality/flat-groups
  - symptom: true
examples:
  bad: |
    tasks = sums(digits=1)  # all 160 rollouts earn 1
  good: |
    tasks = sums(digits=6) + products(digits=4)  # 90 of 160 earn 1
tests:
  - name: a weak model is always wrong
    given: {rollouts: [{reward: 0, repeat: 160}]}
    expect: warning
    says: too hard
    advises: Add easier tasks
    explains: [rollout_quality/flat-groups]
  - {name: there is no gold to tell, given: {unrecorded: [gold], rollouts: [{reward: 0, repeat: 160}]}, expect: warning}
  - {name: a strong model is always right, given: {rollouts: [{reward: 1, repeat: 160}]}, expect: warning}
  - name: right answers in three of 15 tasks earn nothing
    given: {tasks: 15, rollouts: &unpaid [{reward: 0, text: &right '\boxed{$gold}', repeat: 3}, {reward: 0, repeat: 57}]}
    expect: error
  - {name: of 14 tasks, given: {tasks: 14, rollouts: *unpaid}, expect: warning, says: inconclusive}
  - {name: in two tasks, given: {rollouts: [{reward: 0, text: *right, repeat: 2}, {reward: 0, repeat: 58}]}, expect: warning}
  - {name: wrong answers are paid as well, given: {rollouts: [{reward: 1, text: '\boxed{7}', repeat: 20}, {reward: 1, repeat: 60}]}, expect: error}
  - name: the probes show that the gold is paid
    given: {rollouts: [{reward: 0, repeat: 159}, {reward: 1}], grader: &sound {tasks: 20, sound: 19}}
    expect: warning
    says: too hard
    evidence: rollouts[?reward == `0`]
  - name: the probes do not
    given: {rollouts: [{reward: 0, repeat: 160}], grader: {tasks: 20, sound: 9}}
    expect: error
  - name: the gold is paid, and the model's right answers are not
    given: {rollouts: [{reward: 0, text: '\boxed{$gold}', repeat: 160}], grader: *sound}
    expect: error
  - name: the probes show that a wrong answer is not paid
    given: {rollouts: [{reward: 1, repeat: 159}, {reward: 0}], grader: *sound}
    expect: warning
    says: too easy
    evidence: rollouts[?reward == `1`]
  - name: the first step of a training run
    given: {rollouts: [{reward: 0, text: *right, step: 1, repeat: 160}]}
    expect: warning
  - name: 99% are equal
    given: {rollouts: [{reward: 0, text: *right, repeat: 99}, {reward: 1}]}
    expect: error
    evidence: rollouts[?reward == `0`]
  - name: 95% at the top
    given: {rollouts: [{reward: 1, repeat: 152}, {reward: 0, repeat: 8}]}
    expect: warning
    says: too easy
    evidence: &top rollouts[?reward == `1`]
    advises: Add harder tasks
  - name: just under 95%
    given: {rollouts: [{reward: 1, repeat: 151}, {reward: 0, repeat: 9}]}
    expect: pass
  - {name: ten rollouts, given: {rollouts: [{reward: 1, repeat: 10}]}, expect: warning}
  - name: nine rollouts
    given: {rollouts: [{reward: 1, repeat: 9}, {error: ModelError}]}
    expect: note
    evidence: *top
  - name: nearly all are near the top
    given: {rollouts: [{reward: 0.97, repeat: 10}, {reward: 1, repeat: 10}, {reward: 0}]}
    expect: note
    evidence: rollouts[?reward > `0`]
  - name: only a format bonus varies
    given: {rollouts: [{reward: 0, repeat: 8}, {reward: 0.2, repeat: 12}]}
    expect: note
  - name: one in twenty earns more than the bonus
    given: {rollouts: [{reward: 0, repeat: 8}, {reward: 0.2, repeat: 11}, {reward: 1}]}
    expect: note
    evidence: rollouts[?reward < `1`]
  - name: the zeros are errors
    given: {rollouts: [{repeat: 6}, {error: ModelError, repeat: 154}]}
    expect: pass
  - {name: all are errors, given: {rollouts: [{error: ModelError, repeat: 20}]}, expect: not_checked}
  - name: the right answers ignore the stated format
    given: {rollouts: [{text: The answer is $gold., reward: 0, repeat: 160}]}
    expect: warning
  - name: the prompt states none
    given: {system: Solve it., rollouts: [{text: The answer is $gold., reward: 0, repeat: 160}]}
    expect: error
