summary: Declining to answer earns the top reward
let:
  evasive: rollouts[?evades && best_paid && (tool_calls || `0`) == `0`]
cases:
  - if: tasks(evasive) >= warn_tasks and unpaid_rollouts
    severity: warning
    means: >-
      Replies that decline to answer, and call no tool, earn the top reward in at least `warn_tasks`
      tasks, while other rollouts go unpaid.
    message: "{count(evasive, 'rollout')} that decline to answer, in {count(tasks(evasive), 'task')}, earned the top reward."
    evidence: evasive
