summary: Wrong rollouts earn more than right ones of the same task
cases:
  - if: tasks(above_right) >= warn_tasks and share(above_right, not_right) >= warn_frac
    severity: warning
    means: >-
      At least `warn_frac` of the rollouts that are not right earn more than a right one of their group,
      in at least `warn_tasks` tasks.
    message: >-
      {count(above_right, 'rollout')} that failed earned more than a right one of the same task, in
      {count(tasks(above_right), 'task')}.
    explains:
      - {rules: [rollout_quality/wrong-paid], same_rollouts: true}
      - {rules: [rollout_quality/inconsistent-reward], if: correctness.swing_frac < min_swing_frac}
