summary: A few rollouts hold up the rest
topic: stragglers
help: |
  p90 cannot see a tail of 5%, yet that many stuck rollouts stall every batch. A fixed time-out or a
  retry ladder leaves them on a plateau far above the median. A run with fewer than `min_timings` timed
  rollouts is skipped.
params:
  warn_frac: {default: 0.50, stricter: lower}
  min_s: {default: 10, stricter: lower}
  min_timings: {default: 20, stricter: lower}
  plateau_frac: {default: 0.97, stricter: lower, description: p95 over the maximum}
  plateau_ratio: {default: 4, stricter: lower, description: p95 over p50}
let:
  times: sort(rollouts[].latency_s)  # Once, for all the percentiles.
  edge: percentile(times, `0.9499`)
  slowest: rollouts[?latency_s > edge]
  slowest_s: sum(slowest[].latency_s)
  p95: percentile(times, `0.95`)
  plateau: rollouts[?latency_s >= p95 && !(truncated || `false`)]  # A token cap levels times too.
when: len(times) >= min_timings and row_timing.max_s > min_s
cases:
  - if: slowest and slowest_s / total_s >= warn_frac and slowest_s / len(slowest) > min_s
    severity: warning
    means: >-
      The slowest 5% of the rollouts take at least `warn_frac` of all the time, and over `min_s` seconds
      each on average.
    message: >-
      The slowest {count(slowest, 'rollout')} of {len(times)} took {slowest_s / total_s:.0%} of all
      the time, up to {seconds(row_timing.max_s)} against a p50 of {seconds(row_timing.p50_s)}.
    evidence: reverse(sort_by(slowest, &latency_s))
  - if: >-
      p95 > min_s and p95 >= plateau_frac * row_timing.max_s and p95 >= plateau_ratio * row_timing.p50_s
      and len(plateau) >= 3 and tasks(plateau) >= 2
    severity: warning
    means: >-
      Three or more uncut rollouts, of two or more tasks, sit on one plateau: p95 is over `min_s` seconds,
      at least `plateau_frac` of the maximum and at least `plateau_ratio` times p50.
    message: >-
      The slowest {count(plateau, 'rollout')} all took about {seconds(p95)}, against a p50 of
      {seconds(row_timing.p50_s)}. A fixed time-out or a series of retries looks like this.
    evidence: plateau
fix: Find what these rollouts wait for, and make it fail fast.
examples:
  bad: |
    run(code, timeout=600)  # each endless loop holds its batch for ten minutes
  good: |
    run(code, timeout=10)
tests:
  - name: 5% take half the time
    given: {rollouts: [{latency_s: 15, repeat: 4}, {latency_s: 23, repeat: 4}, {repeat: 152}]}
    expect: warning
    says: 50% of all
    evidence: rollouts[?latency_s >= `15`]
  - name: 5% take less than half
    given: {rollouts: [{latency_s: 14, repeat: 4}, {latency_s: 23, repeat: 4}, {repeat: 152}]}
    expect: pass
  - name: a plateau
    given: {rollouts: [{latency_s: 30, repeat: 10}, {latency_s: 7.5, repeat: 150}]}
    expect: warning
    says: about 30.0 s
    evidence: rollouts[?latency_s == `30`]
  - name: a plateau at the token cap
    given: {rollouts: [{latency_s: 30, truncated: true, repeat: 10}, {latency_s: 7.5, repeat: 150}]}
    expect: pass
  - name: a plateau near the median
    given: {rollouts: [{latency_s: 30, repeat: 10}, {latency_s: 8, repeat: 150}]}
    expect: pass
  - name: nothing is over 10 s
    given: {rollouts: [{latency_s: 10, repeat: 8}, {latency_s: 0.1, repeat: 152}]}
    expect: skipped
  - name: nineteen timings
    given: {rollouts: [{latency_s: 100}, {repeat: 18}]}
    expect: skipped
