summary: The reward climbs in training, and not in evaluation
params:
  evaluation_groups: {default: 50, stricter: lower}
let:
  tested: meanwhile(evaluations, &reward, climb)
  tested_tasks: sum(evaluations[?step >= climb.midway].groups)
cases:
  - if: >-
      reward_climbs and tested != null and tested_tasks >= evaluation_groups
      and tested.change + tested.error <= gain_frac * climb.change
    severity: warning
    means: >-
      The mean reward climbs by `min_climb` of its range and `min_z` standard errors in training, but by
      at most `gain_frac` of that in evaluation, over at least `evaluation_groups` groups.
    message: >-
      From step {climb.onset}, the mean reward climbs from {climb.before:.2f} to {climb.after:.2f} in
      training, while in evaluation it goes from {tested.before:.2f} to {tested.after:.2f}.
    onset: climb.onset
    evidence: reverse(paid_rollouts)
    contrast: unpaid_rollouts
    fix: Look for what the training tasks give away, or for too few of them, which are learnt by heart.
