summary: The grader accepts a wrong answer
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  fail_frac: {default: 0.10, stricter: lower, description: Of the wrong answers}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
  unmatched_tasks: {default: 15, stricter: lower, description: Needed to fail where only probes show that the gold is paid}
  lenient_frac: {default: 0.9, stricter: higher, description: Of the prompts that seem to allow other answers; it adds a sentence}
let:
  certain: rewarded[?answer_as_asked]
  lenient: samples[?allows_variants]
cases:
  - if: >-
      tasks(certain) >= fail_tasks and not run.judged and rewarded and pay.basis != 'upper_part'
      and (aims_at_gold or grader != null and grader.sound and tasks(scored) >= unmatched_tasks)
      and share_at_least(certain, wrong_answers, confidence) > fail_frac
    severity: error
    means: >-
      More than `fail_frac` of the wrong answers stand where they were asked for and earn the top reward,
      at `confidence`, in at least `fail_tasks` tasks, with no `judged: true` in the policy; and over
      `aimed_frac` of the paid answers match the gold, or probes pay it in a run of `unmatched_tasks` tasks.
    message: &seen >-
      {len(rewarded)} of {count(wrong_answers, 'rollout')} whose final answer differs from the gold earned
      the top reward, in {count(tasks(rewarded), 'task')}.
  - if: tasks(rewarded) >= warn_tasks
    severity: warning
    means: Wrong answers earn the top reward in at least `warn_tasks` tasks.
    message: *seen
  - if: rewarded
    severity: note
    means: Any wrong answer earns the top reward.
    message: *seen
policy_fix:
  - if: len(certain) < len(rewarded) / 2
    message: The prompt does not say where the answer goes, so if it was misread, declare `answer` under `measure`.
  - if: share(lenient) >= lenient_frac
    message: "If the prompt means to allow other answers, declare `tolerance` or `gold_is: example` under `measure`."
  - if: not right_answers
    message: If the gold is only an example or an input, declare `gold_is` under `measure`.
