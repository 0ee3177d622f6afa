summary: The sub-reward for correctness has no weight
params:
  min_right_first: {default: 0.75, stricter: higher, description: Of the pairs that put the right one first; with more the reward follows correctness by other means}
conditions:
  correctness_unweighted: correctness.weight != null and correctness.weight <= 0
  right_not_first: order.more_frac < min_right_first
cases:
  - if: correctness_unweighted and enough_pairs and right_not_first and correctness.follows_gold
    severity: error
    means: >-
      The sub-reward for correctness agrees with the gold but has a weight of 0 or less, and the right
      rollout ranks higher in under `min_right_first` of the pairs, over at least `warn_tasks` tasks.
    message: &no_weight >-
      The sub-reward {correctness.name} has a weight of {correctness.weight}, so the right rollout ranks
      higher in only {order.more_frac:.0%} of pairs.
    fix: &weigh Give {correctness.name} the largest weight, and check that the weights are in the order of the functions.
    explains: &grading [rollout_quality/wrong-paid, rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
  - if: correctness_unweighted and enough_pairs and right_not_first
    severity: warning
    means: The same holds of a sub-reward for correctness that is not seen to agree with the gold.
    message: *no_weight
    fix: *weigh
    explains: *grading
