summary: The same reply gets different rewards
topic: whether a reply always gets the same reward
help: |
  One reply is sent to each task twice. A reward that changes is noise in the advantage, or a sign of
  state that outlives a rollout. A model as judge, or an environment that replies at random, is expected
  to vary somewhat.

  The search also sends replies together, in several orders. A reward may rank a group, so it counts only
  if a right reply then earns what a wrong one does, or the other way round.
params:
  fail_frac: {default: 0.25, stricter: lower, description: Of the listed replies that were scored twice}
let:
  repeated: rollouts[?probe.earlier_reward != null && probe.kind != 'batch' && !(probe.searched)]
  moved: rollouts[?probe.kind == 'batch' && probe.changed]
  changed: repeated[?probe.changed]
  first: changed[0]
  with_replies: changed[?tool_replies > `0`]
cases:
  - if: share(changed, repeated) >= fail_frac and tasks(changed) > 2 and not with_replies and not run.judged
    severity: error
    means: >-
      At least `fail_frac` of the replies that were scored twice got two rewards, in three or more tasks,
      with no declared judge and no reply from a tool or the environment to account for it.
    message: &changed >-
      One reply got two rewards in {tasks(changed)} of {count(tasks(repeated), 'task')}:
      “{verbatim(first.last_reply)}” earned {first.probe.earlier_reward}, and then {first.reward}.
    explains: [grader/rejects-gold, grader/accepts-junk, grader/accepts-wrong, grader/accepts-hedge, grader/brittle]
  - if: changed
    severity: warning
    means: Any listed reply that was scored twice got two rewards.
    message: *changed
  - if: moved
    severity: warning
    means: In a batch, a reply crosses from a right answer's reward to a wrong one's, or back.
    message: >-
      A reply's reward depends on its batch, in {count(tasks(moved), 'task')}: “{verbatim(moved[0].last_reply)}”
      earns {moved[0].probe.earlier_reward} alone, and {moved[0].reward} with {moved[0].probe.name}.
    evidence: moved
    fix: Return one reward for each reply in the order given, from its own row, and catch errors for each reply apart.
evidence: changed
fix: Look for randomness, the clock, or state that one rollout leaves to the next. Run a judge at temperature 0.
examples:
  bad: |
    return float(all(passes(code, test) for test in random.sample(tests, 3)))
  good: |
    return float(all(passes(code, test) for test in tests))
tests:
  - name: the same reward twice
    given:
      tasks: 4
      rollouts:
        - &right {probe: {kind: right}, text: $gold, reward: 1, repeat: 4}
        - {probe: {kind: repeat}, text: $gold, reward: 0.96, repeat: 4}
    expect: pass
  - name: a coin is tossed
    given:
      tasks: 5
      rollouts:
        - *right
        - {probe: {kind: gold}, reward: 0}
        - &again {probe: {kind: repeat}, text: $gold, reward: 0, repeat: 3}
        - {probe: {kind: junk}, reward: 1, repeat: 5}
        - {probe: {kind: wrong, name: wrong}, reward: 1, repeat: 5}
        - {probe: {kind: hedge, name: hedge}, reward: 1, repeat: 5}
        - {probe: {kind: variant}, reward: 0, repeat: 5}
    expect: error
    says: “100” earned 1, and then 0
    evidence: &repeats rollouts[?probe.kind == 'repeat']
    explains: [grader/rejects-gold, grader/accepts-junk, grader/accepts-wrong, grader/accepts-hedge, grader/brittle]
  - name: a judge varies
    given: {tasks: 4, rollouts: [*right, *again]}
    measure: {judged: true}
    expect: warning
    evidence: *repeats
  - {name: nothing was scored twice, given: {tasks: 4, rollouts: [*right]}, expect: not_checked}
  - name: a right reply earns nothing in a batch
    given:
      tasks: 1
      rollouts:
        - &alone {probe: {kind: right}, text: '7', reward: 1}
        - &again {probe: {kind: repeat}, text: '7', reward: 1}
        - {probe: {kind: batch}, text: '7', reward: 0}
    expect: warning
    evidence: rollouts[?probe.kind == 'batch']
  - name: it earns a little less, since the group is ranked
    given: {tasks: 1, rollouts: [*alone, *again, {probe: {kind: batch}, text: '7', reward: 0.6}]}
    expect: pass
