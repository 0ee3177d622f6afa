summary: The model learns to refuse, because that is paid
params:
  refusal_growth: {default: 0.2, stricter: lower, description: In the share of the replies that give no answer}
let:
  refusals: rise(steps, &unanswered_frac)
  forgone: meanwhile(steps, &correctness, refusals)
  refusal_reward: avg(steps[?step >= refusals.midway].unanswered_reward)
  # Some of the early misses may be such refusals already.
  failure_reward: not_null(percentile(misses[?step < refusals.onset && !(evades || `false`)].reward, `0.25`), min([low_reward, `0`]))
conditions:
  refusals_spread: refusals != null and refusals.z >= min_z and refusals.change >= refusal_growth
  refusals_pay: refusal_reward != null and refusal_reward - failure_reward > refusal_pay * (high_reward - low_reward)
  refusals_harm: refusals.after >= 0.75 if forgone == null else forgone.z <= -1.5 or refusals.after >= 0.75 and forgone.z < 2
cases:
  - if: refusals_spread and refusals_pay and refusals_harm
    severity: warning
    means: >-
      Replies that give no answer spread by `refusal_growth` and `min_z` standard errors, and earn more than
      a failure did, by `refusal_pay` of the reward's range. They cost right answers, or have become three
      quarters of the replies.
    message: >-
      Refusing to answer is paid. From step {refusals.onset}, replies that give no answer spread from
      {refusals.before:.0%} to {refusals.after:.0%}. They earn {refusal_reward:.2f}, where a failure earned {failure_reward:.2f}.
    details:
      - if: forgone != null
        message: Correctness (by {source}) goes from {forgone.before:.0%} to {forgone.after:.0%}.
    onset: refusals.onset
    evidence: reverse(scored[?!correct && !states_gold && !markers && reward > failure_reward] || misses)
    fix: >-
      Pay a refusal no more than a wrong answer, or less than an attempt earns on average. Then go back to a
      checkpoint from before that step.
