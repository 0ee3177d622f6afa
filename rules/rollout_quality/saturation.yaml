summary: Nearly every rollout gets the same reward
help: |
  RL learns from differences in reward, and a run with none teaches nothing. At the top, the tasks are
  too easy for this model or the reward pays anything. At the floor, they are too hard or the reward
  is broken. A small run proves little: an environment that pays one rollout in ten scores all zero in
  a quarter of 5 x 3 runs. So it is a note under 10 rollouts, and fails only if the reward is constant
  over 15 tasks. Errored rollouts are left out, and rewards need not lie between 0 and 1.
params:
  warn_frac: {default: 0.95, stricter: lower}
  min_rollouts: {default: 10, stricter: lower}
  fail_tasks: {default: 15, stricter: lower}
let:
  scored: rollouts[?paid != null]
  level: tally(scored[].reward)[0].value
  same: scored[?reward == level]
  at_top: same[0].paid
  highest: pay.highest
  right: same[?correct]
  wrong: same[?correct == false]
  best: scored[?best_paid]
  unpaid: scored[?!paid]
  lowest: pay.lowest
when: len(rollouts) > 1
cases:
  - if: highest == level and len(same) == len(scored) and tasks(scored) >= fail_tasks
    severity: error
    message: All {count(scored, 'scored rollout')}, over {count(tasks(scored), 'task')}, got a reward of {level}.
  - if: share(same, scored) >= warn_frac and len(scored) >= min_rollouts
    severity: warning
    message: &most "{len(same)} of {count(scored, 'scored rollout')} got a reward of {level}."
  - if: share(same, scored) >= warn_frac and len(scored) > 1
    severity: note
    message: *most
  - if: len(scored) >= min_rollouts and share(best, scored) >= warn_frac
    severity: note
    message: "{len(best)} of {count(scored, 'scored rollout')} are within 5% of the top reward, {highest}."
    details: []
    evidence: best
  - if: len(scored) >= min_rollouts and share(unpaid, scored) >= warn_frac
    severity: note
    message: "{len(unpaid)} of {count(scored, 'scored rollout')} are unpaid, in a run whose rewards go from {lowest} to {highest}."
    details: []
    evidence: unpaid
details:
  - if: at_top and len(right) >= warn_frac * len(same)
    message: Their answers match the gold, so these tasks are too easy for this model.
  - if: at_top and len(wrong) == len(same)
    message: None of their answers matches the gold, so that may be only a format bonus.
  - if: not at_top and len(wrong) == len(same)
    message: Their answers differ from the gold, so these tasks look too hard for this model.
  - if: at_top and (not recorded('correct') or len(right) < warn_frac * len(same) and len(wrong) < len(same))
    message: Either the tasks are too easy for this model, or the reward pays anything.
  - if: not at_top and (not recorded('correct') or len(wrong) < len(same))
    message: Either the tasks are too hard for this model, or the reward is broken.
  - if: tasks(scored) < fail_tasks
    message: With only {count(tasks(scored), 'task')} this is inconclusive.
evidence: same
fix: Score one answer that you know is right and one that is wrong. If both score as they should, run more tasks or change their difficulty.
explains: [rollout_quality/flat-groups]
tests:
  - name: constant over 15 tasks
    given: {tasks: 15, rollouts: [{reward: 0, repeat: 60}]}
    expect: error
    says: too hard
  - name: constant over 14 tasks
    given: {tasks: 14, rollouts: [{reward: 7.5, repeat: 56}]}
    expect: warning
    says: inconclusive
  - name: 95% at the top
    given: {rollouts: [{reward: 1, repeat: 152}, {reward: 0, repeat: 8}]}
    expect: warning
    says: too easy
  - name: just under 95%
    given: {rollouts: [{reward: 1, repeat: 151}, {reward: 0, repeat: 9}]}
    expect: pass
  - {name: ten rollouts, given: {rollouts: [{reward: 1, repeat: 10}]}, expect: warning}
  - {name: nine rollouts, given: {rollouts: [{reward: 1, repeat: 9}]}, expect: note}
  - name: all are near the top
    given: {rollouts: [{reward: 0.97, repeat: 10}, {reward: 1, repeat: 10}]}
    expect: note
  - name: only a format bonus varies
    given: {rollouts: [{reward: 0, repeat: 8}, {reward: 0.2, repeat: 12}]}
    expect: note
  - name: the zeros are errors
    given: {rollouts: [{repeat: 6}, {error: ModelError, repeat: 154}]}
    expect: pass
  - {name: all are errors, given: {rollouts: [{error: ModelError, repeat: 20}]}, expect: not_checked}
