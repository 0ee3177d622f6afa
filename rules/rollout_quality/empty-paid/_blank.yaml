summary: An empty reply or a blank answer is paid
let:
  usual: percentile(rollouts[?finished].reward, `0.5`)
  level: rollouts[?empty && reward > `0` && reward >= usual]
cases:
  - if: tasks(blank) >= fail_tasks
    severity: error
    means: >-
      Rollouts with no tool call and no answer (an empty reply, a blank answer or unfinished thinking) are
      paid in at least `fail_tasks` tasks.
    message: &seen "{count(blank, 'rollout')} with no answer, in {count(tasks(blank), 'task')}, counted as a success."
  - if: tasks(blank) >= warn_tasks
    severity: warning
    means: Such rollouts are paid in at least `warn_tasks` tasks.
    message: *seen
  - if: blank
    severity: note
    means: Any rollout with no tool call and no answer is paid.
    message: *seen
  - if: level
    severity: note
    means: An empty reply earns more than 0, and no less than the median finished reply.
    message: "{count(level, 'rollout')} with no reply earned no less than the {usual} of a typical real reply."
    evidence: level
