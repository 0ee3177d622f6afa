summary: The slow rollouts are far slower than the usual one
topic: slow tails
help: |
  A training step waits for its slowest rollouts, so the tail sets the pace. In public runs p90 is
  typically 1.6 times p50, and 4 is rare. Jitter on quick calls does not matter. An rlenv-audit cache
  gives every rollout its group's slowest time, which hides a tail: lint the raw results to see one.
params:
  warn_ratio: {default: 4, stricter: lower}
  min_p90_s: {default: 5, stricter: lower}
  min_timings: {default: 10, stricter: lower}
let:
  timing: stats.timing
  p90: timing.p90_s
  slow: rollouts[?latency_s >= p90]
  slow_tokens: avg(slow[].output_tokens)
  usual_tokens: percentile(rollouts[].output_tokens, `0.5`)
cases:
  - if: timing.calls >= min_timings and timing.p90_s > min_p90_s and stats.tail_ratio >= warn_ratio
    severity: warning
    means: >-
      The p90 time is over `min_p90_s` seconds and at least `warn_ratio` times the p50, with at least
      `min_timings` rollouts timed.
    message: p90 is {seconds(timing.p90_s)}, {stats.tail_ratio:.1f} times the p50 of {seconds(timing.p50_s)}.
details:
  - if: &wordy slow_tokens >= 2 * usual_tokens
    message: The slow ones also write more, {slow_tokens:,.0f} tokens against {usual_tokens:,.0f}.
  - if: slow_tokens < 2 * usual_tokens
    message: Output length does not explain it ({slow_tokens:,.0f} tokens against {usual_tokens:,.0f}).
evidence: reverse(sort_by(slow, &latency_s))
fix: Find what the slow rollouts wait for (retries, a queue, a slow tool) and put a limit on it.
fix_if:
  - {if: *wordy, message: "Read why the slow rollouts write so much, and lower the token cap if it is wasted."}
explains:
  - {rules: [latency/stragglers], same_rollouts: true}
examples:
  bad: |
    page = await client.get(url, timeout=None)  # one site in five takes a minute
  good: |
    page = await client.get(url, timeout=5)
tests:
  - name: four times p50
    given: {rollouts: [{latency_s: 8, repeat: 2}, {latency_s: 2, repeat: 8}]}
    expect: warning
    says: 4.0 times
    evidence: rollouts[?latency_s == `8`]
    advises: wait for
  - name: the slow ones run to the token cap
    given: {rollouts: [{latency_s: 40, output_tokens: 4000, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: lower the token cap
    explains: [latency/stragglers]
  - name: under four times
    given: {rollouts: [{latency_s: 7.8, repeat: 2}, {latency_s: 2, repeat: 8}]}
    expect: pass
  - name: a tail of no more than 5 s
    given: {rollouts: [{latency_s: 5, repeat: 30}, {latency_s: 0.2, repeat: 130}]}
    expect: pass
  - name: nine timings
    given: {rollouts: [{latency_s: 60, repeat: 2}, {latency_s: 2, repeat: 7}]}
    expect: pass
