summary: Replies take longer than before
let:
  before: baseline.change.latency_s.before
  after: baseline.change.latency_s.after
when: before != null
cases:
  - {if: after > before, severity: warning, message: "From {before:.1f} to {after:.1f}."}
tests:
  - given: {rollouts: [{latency_s: 3, repeat: 40}]}
    baseline: {rollouts: [{latency_s: 2, repeat: 40}]}
    expect: warning
    says: From 2.0 to 3.0.
