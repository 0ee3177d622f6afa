summary: Another sub-reward takes over, and right answers die out
params:
  alive_frac: {default: 0.2, stricter: lower, description: Right answers have died out if they were this common}
  dead_frac: {default: 0.05, stricter: higher, description: And are now this rare}
let:
  dying: meanwhile(steps, &correctness, part.trend)
cases:
  - if: >-
      part and dying != null and part.trend.z >= min_z
      and dying.before >= alive_frac and dying.after <= dead_frac
    severity: warning
    means: >-
      Another sub-reward climbs by `min_z` standard errors, while correctness falls from at least
      `alive_frac` to at most `dead_frac`.
    message: >-
      The sub-reward {part.name} takes over. It climbs from {part.trend.before:.2f} to {part.trend.after:.2f},
      while correctness (by {source}) falls from {dying.before:.0%} to {dying.after:.0%}.
    details: []
