summary: Rewards are NaN, infinite or missing
topic: invalid rewards
help: |
  One NaN makes its whole group's advantages NaN, and then the loss. Rollouts that an error, a time
  limit or a full context ended are left out, since they are often not scored, and so are those that the
  producer left unscored.
let:
  invalid: rollouts[?reward == null && !interrupted && !unscored]
cases:
  - if: invalid
    severity: warning
    means: Any rollout has a reward that is NaN, infinite or missing.
    message: "{count(invalid, 'rollout')}, in {count(tasks(invalid), 'task')}, had no error and a reward that is NaN, infinite or missing."
evidence: invalid
fix: Make every reward function return a finite number. Look for a division by zero or the mean of nothing.
examples:
  bad: |
    return np.mean(passed)  # NaN if no test ran
  good: |
    return np.mean(passed) if passed else 0.0
tests:
  - name: one NaN
    given: {rollouts: [{reward: NaN}, {repeat: 159}]}
    expect: warning
    evidence: rollouts[?sample == `0` && rollout == `0`]
  - {name: one is missing, given: {rollouts: [{reward: null}, {repeat: 159}]}, expect: warning}
  - {name: an error has no reward, given: {rollouts: [{error: ModelError, reward: null}, {repeat: 159}]}, expect: pass}
