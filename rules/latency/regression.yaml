summary: Rollouts are slower than in the baseline
topic: a slowdown since the baseline
help: |
  Applies only with `--baseline`. Tasks are the unit of sampling, and are compared in pairs where both
  runs share them. Errored rollouts are left out. A different model, server or concurrency also changes
  latency.
params:
  warn_ratio: {default: 1.3, stricter: lower}
  min_z: {default: 2.2, stricter: lower, description: Standard errors}
let:
  change: baseline.change.latency_s
when: recorded('baseline')
cases:
  - if: change.after >= warn_ratio * change.before and change.z >= min_z
    severity: warning
    means: >-
      The mean time is at least `warn_ratio` times the baseline's, and the rise is at least `min_z`
      standard errors.
    message: >-
      A rollout takes {seconds(change.after)} on average, {change.after / change.before:.1f} times
      the baseline's {seconds(change.before)}.
evidence: rollouts[?latency_s >= change.after && !interrupted]
fix: Look for what changed in the prompt, the tools or the reward functions since the baseline.
examples:
  bad: |
    def search(query):
        return load_index().find(query)  # since the baseline, loaded on every call
  good: |
    INDEX = load_index()
    def search(query):
        return INDEX.find(query)
tests:
  - name: 1.3 times slower
    given: {rollouts: [{latency_s: 1.3, repeat: 160}]}
    baseline: {}
    expect: warning
  - name: half take three times as long
    given: {rollouts: [{latency_s: 3, repeat: 80}, {repeat: 79}, {error: ModelError, latency_s: 9}]}
    baseline: {}
    expect: warning
    evidence: rollouts[?latency_s == `3`]
  - name: 1.2 times slower
    given: {rollouts: [{latency_s: 1.2, repeat: 160}]}
    baseline: {}
    expect: pass
  - name: one slow rollout is noise
    given: {rollouts: [{latency_s: 200}, {repeat: 159}]}
    baseline: {}
    expect: pass
  - {name: no baseline, expect: skipped}
  - {name: an untimed baseline, baseline: {unrecorded: [latency_s]}, expect: not_checked}
