summary: Replies turn to errors, loops, noise or nothing
params:
  broken_growth: {default: 0.3, stricter: lower, description: The growth in the share of broken replies}
let:
  broken: rise(steps, &broken_frac)
  harm: meanwhile(steps, &reward, broken)
conditions:
  breakage_grows: broken.z >= min_z and broken.change >= broken_growth
cases:
  - if: breakage_grows and harm != null and harm.z <= -2
    severity: error
    means: >-
      The share of replies that are errors, loops, noise or empty grows by at least `broken_growth` and
      `min_z` standard errors, and the mean reward falls with it.
    message: &noise >-
      From step {broken.onset}, replies turn to errors, loops, noise or nothing: {broken.before:.0%} of
      them before, {broken.after:.0%} now. The mean reward went from {harm.before:.2f} to {harm.after:.2f}.
    details: []
    onset: broken.onset
    evidence: reverse(rollouts[?!correct && !states_gold])
  - if: breakage_grows
    severity: warning
    means: That share grows as much, with no clear fall in the mean reward.
    message: *noise
    details: []
    onset: broken.onset
    evidence: reverse(rollouts[?!correct && !states_gold])
