summary: Set-up and tools take most of the time
topic: time in set-up and tools
help: |
  Time in set-up, tools and the harness is time in which the model does nothing. A v1 harness starts a
  process for each rollout, so a few seconds are normal. The wait for the rest of a group is not
  counted.
params:
  warn_frac: {default: 0.50, stricter: lower}
  min_median_s: {default: 5, stricter: lower}
let:
  setup_total: sum(rollouts[].setup_s)
  env_total: sum(rollouts[].env_s)
  median_s: percentile(rollouts[?setup_s != null && env_s != null].sum([setup_s, env_s]), `0.5`)
  p50: row_timing.p50_s
cases:
  - if: (setup_total + env_total) / total_s >= warn_frac and median_s >= min_median_s
    severity: warning
    means: >-
      Set-up, tools and the harness take at least `warn_frac` of all the time, and at least `min_median_s`
      seconds of the median rollout.
    message: >-
      Set-up takes {setup_total / total_s:.0%} of the time and tools or the harness
      {env_total / total_s:.0%}, together typically {seconds(median_s)} a rollout.
evidence: rollouts[?latency_s >= p50]
fix: Make slow tools asynchronous. If the harness itself is slow, lower the concurrency or add cores.
fix_if:
  - {if: setup_total > env_total, message: "Reuse sandboxes and tool servers, or start them ahead of time."}
explains: [latency/slow-mean, latency/slow-for-output]
examples:
  bad: |
    sandbox = await start_sandbox(setup="pip install numpy scipy")  # 40 s a rollout
  good: |
    sandbox = await warm_pool.take()  # from an image that has the packages
tests:
  - name: half, and 5 s
    given: {rollouts: [{latency_s: 10, setup_s: 3, env_s: 2, repeat: 20}]}
    expect: warning
    advises: Reuse sandboxes
  - name: slow tools
    given: {rollouts: [{latency_s: 60, env_s: 55, model_s: 5, repeat: 15}, {repeat: 5}]}
    expect: warning
    evidence: rollouts[?env_s == `55`]
    advises: asynchronous
    explains: [latency/slow-for-output, latency/slow-mean]
  - name: under half
    given: {rollouts: [{latency_s: 11, setup_s: 3, env_s: 2, repeat: 20}]}
    expect: pass
  - name: under 5 s
    given: {rollouts: [{latency_s: 5, setup_s: 3, env_s: 1.9, repeat: 20}]}
    expect: pass
  - {name: no phases, given: {unrecorded: [phases]}, expect: not_checked}
