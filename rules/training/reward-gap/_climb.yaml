summary: The reward climbs, and correctness does not
params:
  high_frac: {default: 0.8, stricter: higher, description: Correctness above this has little room to grow}
let:
  right: meanwhile(steps, &correctness, climb)
  form: meanwhile(steps, &format_frac, climb)
conditions:
  penalty_shrinks: part and part.highest <= 0 and part.trend.change >= climb.change / 2 and right.z > -2
cases:
  - if: reward_climbs and right != null and right.z <= -min_z and right.after <= right.before / 2
    severity: error
    means: >-
      The mean reward climbs by at least `min_climb` of its range while correctness falls by half or more,
      each by `min_z` standard errors.
    message: &gap >-
      The mean reward climbs from {climb.before:.2f} to {climb.after:.2f}, while correctness (by {source})
      goes from {right.before:.0%} to {right.after:.0%}. The gap opens at step {start}.
  # Unguarded, and last in `extends`, so that a climb with nothing to hold it against is not checked.
  - if: >-
      reward_climbs and right.after < high_frac and right.change * reward_range <= gain_frac * climb.change
      and (form == null or form.change < format_growth) and not penalty_shrinks
    severity: warning
    means: >-
      The mean reward climbs by `min_climb` of its range and `min_z` standard errors, while correctness
      stays under `high_frac` and gains at most `gain_frac` of that, and neither the format (growing by
      `format_growth`) nor a shrinking penalty accounts for it.
    message: *gap
