summary: Answers other than the gold are paid, where the prompt seems to allow them
let:
  invited: paid_rollouts[?variant == 'invited']
cases:
  - if: invited
    severity: note
    means: Answers that differ from the gold are paid, where the prompt seems to allow several.
    message: >-
      {count(invited, 'rollout')} got paid for an answer that differs from the gold. Either the task has
      several right answers, as its prompt suggests, or the reward pays wrong ones.
    details: []
    evidence: invited
    fix: Check the quoted answer against its task, and run `envlint probe` to see whether a wrong one is refused.
    policy_fix:
      - message: "If the gold is one of several, declare `gold_is: example` under `measure`."
