summary: Many rollouts end in an error
topic: errors
help: |
  A failed rollout costs its time, retries included, and trains nothing. A stray provider error is
  normal. A refused key, an empty quota or a dead endpoint is a fault of the run, not of the
  environment.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.50, stricter: lower}
  quick_s: {default: 20, stricter: lower, description: Errors explain a slow mean only if the rest take less}
let:
  errored_s: sum(errored[].latency_s)
  others_s: avg(rollouts[?!error].latency_s) || `0`
cases:
  - if: share(errored) > fail_frac
    severity: error
    means: More than `fail_frac` of the rollouts end in an error, however small the run.
    message: &rate "{len(errored)} of {count(rollouts, 'rollout')} ({share(errored):.0%}) ended in an error: {error_classes}."
  - if: share(errored) > warn_frac
    severity: warning
    means: More than `warn_frac` of the rollouts end in an error.
    message: *rate
details:
  - {if: total_s > 0, message: "They took {errored_s / total_s:.0%} of the time, and the latency figures include them."}
evidence: errored
fix: Remove the cause that the error names and run again; until then the latency figures mean little.
explains:
  - {rules: [latency/heavy-tail, latency/stragglers, latency/timeouts], same_rollouts: true}
  - {rules: [latency/slow-mean], if: others_s <= quick_s}
examples:
  bad: |
    max_concurrent = 512  # the endpoint allows 64, and refuses the rest with a 429
  good: |
    max_concurrent = 64
tests:
  - name: just over half fail
    given: {rollouts: [{error: ModelError, repeat: 81}, {repeat: 79}]}
    expect: error
    says: 81 ModelError
    evidence: rollouts[?error]
  - name: half fail
    given: {rollouts: [{error: ModelError, repeat: 80}, {repeat: 80}]}
    expect: warning
    evidence: rollouts[?error]
  - name: just over 5% fail
    given: {rollouts: [{error: ModelError, repeat: 9}, {repeat: 151}]}
    expect: warning
  - name: 5% fail
    given: {rollouts: [{error: ModelError, repeat: 8}, {repeat: 152}]}
    expect: pass
  - name: the format has no errors
    given: {unrecorded: [error]}
    expect: not_checked
  - name: the errors are time-outs, and take most of the time
    given: {rollouts: [&hung {error: TimeoutError, stop_reason: agent_timeout, latency_s: 300, repeat: 20}, {repeat: 140}]}
    expect: warning
    explains: [latency/heavy-tail, latency/slow-mean, latency/stragglers, latency/timeouts]
  - name: the others are slow too
    given: {rollouts: [*hung, {latency_s: 100, repeat: 140}]}
    expect: warning
    explains: [latency/timeouts]
