summary: A tool's reply is graded in place of the model's answer
let:
  unanswered: >-
    paid_rollouts[?has_gold && (ends_on == 'call' || ends_on == 'tool_reply')
    && !(calls[?gold_in_arguments]) && calls[?gold_in_reply]] || `[]`
cases:
  - if: tasks(unanswered) >= warn_tasks and len(unanswered) <= 3 * len(paid_replies)
    severity: warning
    means: >-
      In at least `warn_tasks` tasks, rollouts are paid that end on a tool call or its reply, with the
      gold only coming from the tool, unless they outnumber the paid final replies by more than three to
      one.
    message: >-
      {count(unanswered, 'rollout')}, in {count(tasks(unanswered), 'task')}, never answered and were
      paid. A tool's reply to them holds the gold.
    evidence: unanswered
    fix: Grade the model's own last reply, and not the last message or the whole transcript.
