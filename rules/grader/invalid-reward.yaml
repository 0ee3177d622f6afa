summary: The grader pays NaN or infinity
topic: whether every reward is a number
help: |
  One such reward makes its whole group's advantages NaN, and then the loss. A sub-reward does the same
  to the total, even with a weight of 0. None is no fault where the trainer takes it for "does not apply".
let:
  invalid: rollouts[?reward == null && !unscored && !(probe.raised) && !(probe.hung)]
  names: distinct(invalid[].probe.name)
cases:
  - if: invalid
    severity: error
    means: Any probe gets a reward that is NaN, infinite or missing, with no exception or hang.
    message: >-
      {len(invalid)} of {count(rollouts, 'probe')} got a reward that is NaN, infinite or missing, such as
      “{verbatim(invalid[0].last_reply)}”. The probes: {names}.
evidence: invalid
contrast: rollouts[?probe.kind == 'right']
fix: Make every reward function return a finite number. Look for a division by zero, the log of 0 or the mean of nothing.
explains:
  - rules: [grader/rejects-gold]
    if: "'gold' in names"
examples:
  bad: |
    return np.mean([each == gold for each in boxes])  # NaN with no box
  good: |
    return float(boxes[-1:] == [gold])
tests:
  - {name: every reward is a number, given: {rollouts: [&right {probe: {kind: right}, reward: 1}]}, expect: pass}
  - name: junk earns NaN
    given: {rollouts: [*right, {probe: {kind: junk, name: giving up}, reward: NaN}]}
    expect: error
    says: 'The probes: giving up.'
    advises: finite number
    evidence: rollouts[?probe.kind == 'junk']
    contrast: rollouts[?probe.kind == 'right']
    explains: []
  - name: the gold earns infinity
    given: {rollouts: [{probe: {kind: gold, name: gold}, reward: Infinity}]}
    expect: error
    explains: [grader/rejects-gold, grader/unverified]
  - name: what raised or hung has no reward
    given: {rollouts: [{probe: {kind: junk, raised: no key}, reward: null}, {probe: {kind: junk, hung: true}, reward: null}]}
    expect: pass
