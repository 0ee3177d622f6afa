summary: The rollouts of a task are identical
topic: identical rollouts
help: |
  Identical rollouts have no advantage over one another, so they cost compute and teach nothing. Prose
  that repeats to the byte means a fixed seed, greedy decoding or a response cache. Short answers, code
  and copies of the gold are left out, and so is a run whose recorded temperature is 0.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the groups}
  min_rollouts: {default: 3, stricter: lower, description: In a whole group}
let:
  temperature: run.temperature || `1`
  groups: compared_groups[?size >= whole_size || size >= `3`]
  same: groups[?identical]
when: groups and whole_size >= min_rollouts and temperature != 0
cases:
  - if: share(same, groups) >= warn_frac
    severity: warning
    means: >-
      In at least `warn_frac` of the groups, in a run whose whole groups hold `min_rollouts` or more, every rollout is the same prose to
      the byte.
    message: In {len(same)} of {count(groups, 'task')}, every rollout is the same text to the byte.
evidence: same
fix: Remove any fixed seed or response cache, and sample at a temperature above 0.
explains:
  - {rules: [rollout_quality/flat-groups, rollout_quality/suspect-gold], same_rollouts: true}
examples:
  bad: |
    sampling_args = {"temperature": 1.0, "seed": 42}  # the same seed for every rollout
  good: |
    sampling_args = {"temperature": 1.0}
tests:
  - name: half of the groups
    given:
      tasks: 2
      rollouts:
        - text: &prose I round both numbers up, and take off the extra. After that I check the sum once more, and it still holds up well.
          sample: 9
          repeat: 3
        - {sample: 8, repeat: 3}
    expect: warning
    evidence: samples[?sample == `9`]
  - name: a third
    given: {tasks: 2, rollouts: [{text: *prose, sample: 9, repeat: 3}, {repeat: 6}]}
    expect: pass
  - {name: groups of two, given: {rollouts: [{text: *prose, repeat: 40}]}, expect: skipped}
  - {name: one-word answers, given: {rollouts: [{text: "Yes", repeat: 160}]}, expect: pass}
  - name: temperature 0
    given: {run: {temperature: 0}, rollouts: [{text: *prose, repeat: 160}]}
    expect: skipped
  - name: a fixed seed makes groups flat, and a slip unanimous
    given:
      tasks: 10
      rollouts:
        - text: I round both numbers up, and take off the extra. After that I check the sum once more, and it holds. So it is \boxed{7}.
          reward: 0
          repeat: 40
        - {sample: 10, repeat: 4}
    expect: warning
    explains: [rollout_quality/flat-groups, rollout_quality/suspect-gold]
