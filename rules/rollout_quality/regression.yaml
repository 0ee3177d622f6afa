summary: The run is worse than the baseline
help: |
  Applies only with `--baseline`. It looks for more errors, more truncation and a collapse in reward.
  A change must be large enough to matter and too large for sampling noise, with tasks as the unit and
  compared in pairs where both runs share them. A different model changes all three.
params:
  min_rise: {default: 0.05, stricter: lower, description: In the share of errors or of truncation}
  min_drop_frac: {default: 0.30, stricter: lower, description: Of the baseline's mean reward}
  min_z: {default: 2.5, stricter: lower, description: Standard errors}
let:
  errors_before: baseline.change.error_frac.before
  errors_after: baseline.change.error_frac.after
  errors_z: baseline.change.error_frac.z
  cut_before: baseline.change.truncated_frac.before
  cut_after: baseline.change.truncated_frac.after
  cut_z: baseline.change.truncated_frac.z
  reward_before: baseline.change.reward.before
  reward_after: baseline.change.reward.after
  reward_z: baseline.change.reward.z
when: recorded('baseline')
cases:
  - if: errors_z != null and errors_z >= min_z and errors_after - errors_before >= min_rise
    severity: warning
    message: Errors rose from {errors_before:.0%} in the baseline to {errors_after:.0%}.
    evidence: rollouts[?error]
  - if: >-
      reward_z <= -min_z
      and reward_before - reward_after >= min_drop_frac * abs(reward_before)
      and not (cut_z != null and cut_z >= min_z and cut_after - cut_before >= min_rise)
    severity: warning
    message: The mean reward fell from {reward_before} in the baseline to {reward_after}.
    evidence: rollouts[?paid == false]
    details: []
  # Last and unguarded, so that a run with no flag is not checked rather than passed.
  - if: cut_z >= min_z and cut_after - cut_before >= min_rise
    severity: warning
    message: truncated_frac rose from {cut_before:.0%} in the baseline to {cut_after:.0%}.
    evidence: rollouts[?truncated]
details:
  - if: reward_z <= -min_z
    message: The mean reward fell from {reward_before} to {reward_after}.
fix: Look for what changed in the prompt, the limits or the reward functions since the baseline.
tests:
  - name: a quarter now fail
    given: {rollouts: [{error: ModelError, repeat: 40}, {repeat: 120}]}
    baseline: {}
    expect: warning
    says: Errors rose from 0%
  - name: 5% are now cut off, across tasks
    given: {rollouts: [{truncated: true, repeat: 8}, {repeat: 152}]}
    baseline: {}
    expect: warning
  - name: under 5%
    given: {rollouts: [{truncated: true, repeat: 7}, {repeat: 153}]}
    baseline: {}
    expect: pass
  - name: 5% in one task is noise
    given: {tasks: 19, rollouts: [{repeat: 152}, {truncated: true, sample: 19, repeat: 8}]}
    baseline: {}
    expect: pass
  - name: the reward falls by 40%
    given: {rollouts: [{reward: 0.6, repeat: 160}]}
    baseline: {rollouts: [{reward: 1, repeat: 160}]}
    expect: warning
  - name: by 20%
    given: {rollouts: [{reward: 0.8, repeat: 160}]}
    baseline: {rollouts: [{reward: 1, repeat: 160}]}
    expect: pass
  - name: every rollout of two tasks now fails
    given: {tasks: 2, rollouts: [{error: ModelError, repeat: 4}]}
    baseline: {}
    expect: warning
  - {name: no rewards, given: {rollouts: [{reward: NaN, repeat: 20}]}, baseline: {}, expect: not_checked}
  - {name: no baseline, expect: skipped}
  - {name: a baseline with no truncation flag, baseline: {unrecorded: [truncated]}, expect: not_checked}
