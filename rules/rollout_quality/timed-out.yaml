summary: Rollouts lose their reward to a time limit
topic: time limits
help: |
  `latency/timeouts` warns of the first few. Once they are many and unpaid, the limit is also what
  the reward mostly measures, so the quality verdict must not pass either.
params:
  warn_frac: {default: 0.30, stricter: lower}
let:
  late: unpaid_rollouts[?timed_out]
cases:
  - if: share(late) >= warn_frac
    severity: warning
    means: At least `warn_frac` of the rollouts are ended by a time limit and go unpaid.
    message: "{len(late)} of {count(rollouts, 'rollout')} ({share(late):.0%}) were ended by a time limit, and went unpaid."
evidence: late
fix: Raise the time limit, or speed up what the rollouts wait for.
explains:
  - {rules: [rollout_quality/truncation], same_rollouts: true}
examples:
  bad: |
    timeout_seconds = 60  # the build alone takes 50 s, and half of the rollouts earn 0
  good: |
    timeout_seconds = 600
tests:
  - name: 30%
    given: {rollouts: [{stop_reason: agent_timeout, reward: 0, repeat: 48}, {repeat: 112}]}
    expect: warning
    evidence: rollouts[?stop_reason == 'agent_timeout']
  - name: the producer flags them as truncated
    given: {rollouts: [{stop_reason: agent_timeout, truncated: true, repeat: 60}, {repeat: 100}]}
    expect: warning
    explains: [rollout_quality/truncation]
  - {name: under 30%, given: {rollouts: [{stop_reason: agent_timeout, reward: 0, repeat: 47}, {repeat: 113}]}, expect: pass}
  - {name: they are paid, given: {rollouts: [{stop_reason: agent_timeout, reward: 1, repeat: 80}, {repeat: 80}]}, expect: pass}
