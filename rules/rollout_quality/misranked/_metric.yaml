summary: The reward ignores the metric by which the policy declares success
let:
  usual_right: percentile(scored[?graded_correct].reward, `0.5`)
  level_with_right: scored[?graded_correct == false && reward >= usual_right]
cases:
  - if: success_is_apart and tasks(level_with_right) >= warn_tasks and share(level_with_right, not_right) >= warn_frac
    severity: warning
    means: >-
      The policy declares success by a metric with no known positive weight, and at least `warn_frac` of
      the rollouts that fail by it earn as much as the median success, in at least `warn_tasks` tasks.
    message: >-
      {count(level_with_right, 'rollout')} that failed by {pay.metric} earned as much as a success
      usually does, in {count(tasks(level_with_right), 'task')}.
    evidence: level_with_right
    fix: Make the reward depend on {pay.metric}, or find what else pays these rollouts.
