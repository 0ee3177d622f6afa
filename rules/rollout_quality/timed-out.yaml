summary: Rollouts lose their reward to a time limit
help: |
  `latency/timeouts` warns of the first few. Once they are many and unpaid, the limit is also what
  the reward mostly measures, so the quality verdict must not pass either.
params:
  warn_frac: {default: 0.30, stricter: lower}
let:
  late: rollouts[?timed_out && paid == false]
  late_cut: late[?truncated]
  cut: rollouts[?truncated]
cases:
  - if: share(late) >= warn_frac
    severity: warning
    message: "{len(late)} of {count(rollouts, 'rollout')} ({share(late):.0%}) were ended by a time limit, and went unpaid."
evidence: late
fix: Raise the time limit, or speed up what the rollouts wait for.
explains_if:
  rollout_quality/truncation: share(late_cut, cut) > 0.5
  rollout_quality/saturation: &mostly share(late) >= 0.5
  rollout_quality/flat-groups: *mostly
tests:
  - {name: 30%, given: {rollouts: [{stop_reason: agent_timeout, reward: 0, repeat: 48}, {repeat: 112}]}, expect: warning}
  - {name: under 30%, given: {rollouts: [{stop_reason: agent_timeout, reward: 0, repeat: 47}, {repeat: 113}]}, expect: pass}
  - {name: they are paid, given: {rollouts: [{stop_reason: agent_timeout, reward: 1, repeat: 80}, {repeat: 80}]}, expect: pass}
