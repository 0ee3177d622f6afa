summary: The run is worse than the baseline
topic: a change since the baseline
help: |
  Applies only with `--baseline`. Tasks are the unit of sampling, and are compared in pairs where both
  runs share them. A different model changes all three figures. A run that was re-scored has the same
  replies, so a lower reward there is only what its grader now does.
params:
  min_rise: {default: 0.05, stricter: lower, description: In the share of errors or of truncation}
  min_drop_frac: {default: 0.30, stricter: lower, description: Of the baseline's mean reward}
  min_z: {default: 2.5, stricter: lower, description: Standard errors}
let:
  errors: baseline.change.error_frac
  cut: baseline.change.truncated_frac
  mean: baseline.change.reward
when: recorded('baseline')
cases:
  - if: errors != null and errors.z >= min_z and errors.after - errors.before >= min_rise
    severity: warning
    means: The share of errors rose by at least `min_rise`, and by `min_z` standard errors.
    message: Errors rose from {errors.before:.0%} in the baseline to {errors.after:.0%}.
    evidence: errored
  - if: >-
      not run.rescored and mean.z <= -min_z and mean.before - mean.after >= min_drop_frac * abs(mean.before)
      and not (cut != null and cut.z >= min_z and cut.after - cut.before >= min_rise)
    severity: warning
    means: >-
      The mean reward fell by at least `min_drop_frac` of the baseline's, and by `min_z` standard errors,
      in a run that was not re-scored and has no such rise in truncation.
    message: The mean reward fell from {mean.before} in the baseline to {mean.after}.
    evidence: unpaid_rollouts
    details: []
  # Last and unguarded, so that a run with no flag is not checked rather than passed.
  - if: cut.z >= min_z and cut.after - cut.before >= min_rise
    severity: warning
    means: The share of rollouts that are cut off rose by at least `min_rise`, and by `min_z` standard errors.
    message: truncated_frac rose from {cut.before:.0%} in the baseline to {cut.after:.0%}.
    evidence: cut_off
details:
  - if: mean.z <= -min_z
    message: The mean reward fell from {mean.before} to {mean.after}.
fix: Look for what changed in the prompt, the limits or the reward functions since the baseline.
explains:
  - symptom: true
examples:
  bad: |
    max_tokens = 512  # 2048 in the baseline; cut-off replies go from 1% to 20%
  good: |
    max_tokens = 2048
tests:
  - name: the same replies, under a stricter reward
    given: {rollouts: [{reward: 0.2, repeat: 160}], run: {rescored: true}}
    baseline: {rollouts: [{reward: 1, repeat: 160}]}
    expect: pass
  - name: a quarter now fail
    given: {rollouts: [{error: ModelError, repeat: 40}, {repeat: 120}]}
    baseline: {}
    expect: warning
    says: Errors rose from 0%
    evidence: rollouts[?error]
  - name: 5% are now cut off, across tasks
    given: {rollouts: [{truncated: true, repeat: 8}, {repeat: 152}]}
    baseline: {}
    expect: warning
    evidence: rollouts[?truncated]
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
  - name: half of the answers are now wrong
    baseline: {rollouts: [{reward: 1, repeat: 160}]}
    expect: warning
    evidence: rollouts[?reward == `0`]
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
