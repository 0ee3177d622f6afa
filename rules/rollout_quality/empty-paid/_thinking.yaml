summary: Thinking that never ends is paid
let:
  thinking: earning[?open_thinking && final_answer == null]
cases:
  - if: tasks(thinking) >= warn_tasks
    severity: warning
    means: >-
      Replies that never close their thinking, and commit to no answer, are paid in at least `warn_tasks`
      tasks.
    message: "{count(thinking, 'rollout')}, in {count(tasks(thinking), 'task')}, never finished thinking and were paid for an answer that they passed on the way."
    evidence: thinking
    fix: Grade only what follows the end of the thinking, and give the lowest reward if it never ends.
