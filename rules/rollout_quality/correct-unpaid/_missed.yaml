summary: The grader misses a right answer
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower, description: Of the right answers}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  shortest_missed: min(missed[].output_chars) || `0`
  longest_paid: max(paid_right[].output_chars) || shortest_missed
  certain: missed[?answer_as_asked]
conditions:
  length_is_no_excuse: shortest_missed <= 1.5 * longest_paid or shortest_missed < 100
cases:
  - if: >-
      missed and tasks(certain) >= fail_tasks and not run.judged and pay.basis != 'upper_part' and length_is_no_excuse
      and (paid_rollouts or len(distinct_in_prompts) <= len(samples) / 2)
      and share_at_least(certain, right_answers, confidence) > fail_frac
    severity: error
    means: >-
      More than `fail_frac` of the right answers stand where they were asked for and go unpaid, at
      `confidence`, in at least `fail_tasks` tasks, and the policy does not declare `judged: true`.
      The rewards must part successes from failures, and length alone must not part these from the paid
      ones. If nothing is paid, they must be more than copies of the prompt.
    message: &seen >-
      {len(missed)} of {count(right_answers, 'rollout')} whose final answer matches the gold went
      unpaid, in {count(tasks(missed), 'task')}.
    details: &clues
      - {if: not length_is_no_excuse, message: "That may be a penalty for length, which the prompt does not announce."}
      - if: not paid_rollouts
        message: Nothing in this run was paid, as happens when the parser finds no answer or the reward function raises.
      - if: best and not best_right
        message: Other answers were paid, so the reward may be inverted, or compare with another task's gold.
      - {if: pay.metric, message: "They are not credited by {pay.metric}."}
      - {if: worded, message: "{len(worded)} more stated the gold in a sentence."}
  - if: tasks(missed) >= warn_tasks
    severity: warning
    means: Right answers go unpaid in at least `warn_tasks` tasks.
    message: *seen
    details: *clues
  - if: missed
    severity: note
    means: Any right answer goes unpaid.
    message: *seen
    details: *clues
