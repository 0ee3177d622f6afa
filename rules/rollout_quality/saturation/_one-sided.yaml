summary: The rewards differ, but nearly every rollout succeeds or nearly every one fails
let:
  low_end: percentile(scored[].reward, `0.05`)
cases:
  - if: len(scored) >= min_rollouts and (share(paid_rollouts, scored) >= warn_frac or low_end >= warn_frac * pay.highest > 0)
    severity: note
    means: >-
      The rewards of `min_rollouts` or more scored rollouts differ, but at least `warn_frac` of them are
      paid, or 95% earn at least `warn_frac` of the highest.
    message: Nearly all {count(scored, 'scored rollout')} succeed, with rewards from {low_end} to {pay.highest}.
    details: []
    evidence: paid_rollouts
    fix: Add harder tasks, or check that the reward rejects a wrong answer.
  - if: len(scored) >= min_rollouts and share(unpaid_rollouts, scored) >= warn_frac
    severity: note
    means: >-
      The rewards of `min_rollouts` or more scored rollouts differ, but at least `warn_frac` of them are
      unpaid.
    message: >-
      {len(unpaid_rollouts)} of {count(scored, 'scored rollout')} are unpaid, in a run whose rewards
      go from {pay.lowest} to {pay.highest}.
    details: []
    evidence: unpaid_rollouts
