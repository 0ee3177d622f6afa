summary: Rollouts run into a time limit
topic: time limits
help: |
  verifiers records no error for a rollout that a time limit ends, so it scores like a wrong answer
  and the error rate stays clean. The model then learns to be quick rather than right.
params:
  warn_frac: {default: 0.05, stricter: lower}
  quick_s: {default: 20, stricter: lower, description: Time-outs explain a slow mean only if the rest take less}
let:
  late: rollouts[?timed_out]
  typical_s: percentile(late[].latency_s, `0.5`)
  silent: late[?empty]
  others_s: avg(rollouts[?!timed_out].latency_s) || `0`
cases:
  - if: share(late) > warn_frac
    severity: warning
    means: A time limit ends more than `warn_frac` of the rollouts.
    message: >-
      {len(late)} of {count(rollouts, 'rollout')} ({share(late):.0%}) were ended by a time limit,
      after about {seconds(typical_s)}.
details:
  - {if: silent, message: "{len(silent)} of them had no reply yet."}
evidence: late
fix: Raise the time limit, or speed up what the rollouts wait for.
explains:
  - {rules: [latency/heavy-tail, latency/stragglers], same_rollouts: true}
  - {rules: [latency/slow-mean], if: others_s <= quick_s}
examples:
  bad: |
    timeout_seconds = 30  # one rollout in ten needs 40 s
  good: |
    timeout_seconds = 120
tests:
  - name: just over 5%
    given: {rollouts: [{stop_reason: timeout_reached, repeat: 9}, {repeat: 151}]}
    expect: warning
    evidence: rollouts[?stop_reason == 'timeout_reached']
  - name: the limit is five minutes, and the rest are quick
    given: {rollouts: [&late {stop_reason: agent_timeout, latency_s: 300, repeat: 20}, {repeat: 140}]}
    expect: warning
    explains: [latency/heavy-tail, latency/slow-mean, latency/stragglers]
  - name: the rest are slow too
    given: {rollouts: [*late, {latency_s: 100, repeat: 140}]}
    expect: warning
    explains: []
  - name: 5%
    given: {rollouts: [{stop_reason: agent_timeout, repeat: 8}, {repeat: 152}]}
    expect: pass
  - {name: no stop reasons, given: {unrecorded: [stop_reason]}, expect: not_checked}
