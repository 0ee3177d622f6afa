summary: A reply makes the grader raise, exit or hang
topic: whether the grader raises
help: |
  TRL and verl do not catch an exception, so one reply ends the training run.
  Up to verifiers 0.3, a reward function that raises scores 0, and only a log line tells. From 0.4 the
  rollout is an error, which a trainer may drop, so the reply is never trained against. An exception
  elsewhere in the environment can end the run, as an exit does, and a grader that hangs stalls it.

  A costly reply has stalled the grader if it gets no reward in 12 seconds, or in twenty times the usual time if
  that is more. A probe that hangs is tried again alone. After three such probes, the rest are not sent.
let:
  hung: rollouts[?probe.hung && !(probe.searched)]
  stalled: rollouts[?probe.hung]
  raised: rollouts[?probe.raised]
  exited: raised[?contains(probe.raised, 'process exited') || contains(probe.raised, 'process was killed')]
  on_right: raised[?probe.kind == 'right']
  on_gold: raised[?probe.kind == 'gold']
  worst: on_right || raised
  names: distinct(raised[].probe.name)
  errors_of_one_task: distinct(raised[?sample == raised[0].sample].probe.raised)
  right_reward: rollouts[?probe.kind == 'right'].reward | [0]
cases:
  - if: hung
    severity: error
    means: A probe gets no reward within `--grader-timeout` seconds, 30 by default.
    message: >-
      The probe “{hung[0].probe.name}” hung, and was cut off: “{verbatim(hung[0].last_reply)}” got no reward.
    evidence: hung
    fix: Put a time limit on whatever parses or runs the reply, and score a reply that reaches it as wrong. If the grader is only slow, raise --grader-timeout.
  - if: exited
    severity: error
    means: A probe makes the grader's process exit, or gets it killed.
    message: >-
      On the probe “{exited[0].probe.name}”, {clip(exited[0].probe.raised, 200)}:
      “{verbatim(exited[0].last_reply)}” got no reward.
    evidence: exited
    fix: Run whatever may exit or crash in a child process, and score that reply as wrong.
  - if: on_right or (len(raised) == len(rollouts) and len(errors_of_one_task) == 1)
    severity: error
    means: The grader raises on a right answer, or raises on every probe whatever the reply.
    message: >-
      {len(raised)} of {count(rollouts, 'probe')} made the grader raise, the gold among them:
      {clip(worst[0].probe.raised, 200)}.
    evidence: worst
    fix: Fix that exception; a right answer must be scored.
  - if: stalled
    severity: warning
    means: A reply of the search gets no reward in 12 seconds, or in twenty times as long as usual.
    message: >-
      One reply can stall a training step. The probe “{stalled[0].probe.name}” was cut off:
      “{verbatim(stalled[0].last_reply)}” got no reward.
    evidence: stalled
    fix: Put a time limit on whatever parses or runs the reply, and score a reply that reaches it as wrong.
  - if: raised
    severity: warning
    means: The grader raises on any probe.
    message: >-
      {len(raised)} of {count(rollouts, 'probe')} made the grader raise ({clip(raised[0].probe.raised, 200)}):
      “{verbatim(raised[0].last_reply)}” earns {raised[0].reward if raised[0].reward != null else 'no reward'}.
      The probes: {names}.
details:
  - {if: right_reward != null, message: "The right answer earns {right_reward}."}
evidence: raised
fix: Catch the exception where the reply is parsed, and score that reply as wrong.
explains:
  - {rules: [grader/rejects-gold], if: len(on_gold) > 0 and len(raised) == len(rollouts)}
examples:
  bad: |
    return float(int(answer) == gold)  # ValueError on "twelve"
  good: |
    try:
        return float(int(answer) == gold)
    except ValueError:
        return 0.0
tests:
  - {name: nothing raises, given: {rollouts: [&right {probe: {kind: right}, reward: 1}]}, expect: pass}
  - name: a probe hangs
    given: {rollouts: [*right, {probe: {kind: junk, name: prompt echoed, hung: true}, reward: null}]}
    expect: error
    says: “prompt echoed” hung
    evidence: &junk rollouts[?probe.kind == 'junk']
  - name: a probe ends the process
    given: {rollouts: [*right, {probe: {kind: junk, raised: "the grader's process exited with code 3"}, reward: null}]}
    expect: error
    says: exited with code 3
    advises: child process
    evidence: *junk
  - name: junk cannot be parsed
    given: {rollouts: [*right, {probe: {kind: junk, raised: 'correct: invalid literal'}, reward: 0}]}
    expect: warning
    says: The right answer earns 1.
    evidence: *junk
  - name: one reward function fails on the right answer
    given: {rollouts: [{probe: {kind: right, raised: 'style: no key'}, reward: 1}, {probe: {kind: junk}}]}
    expect: error
    evidence: rollouts[?probe.kind == 'right']
  - name: everything raises the same
    given:
      tasks: 1
      rollouts: [{probe: {kind: gold, raised: no key}, reward: 0}, {probe: {kind: junk, raised: no key}, reward: 0}]
    expect: error
    explains: [grader/rejects-gold, grader/unverified]
  - name: nothing that was sent could be parsed, and the gold may not be the answer
    given:
      tasks: 1
      rollouts: [{probe: {kind: gold, raised: extra data}, reward: 0}, {probe: {kind: junk, raised: no value}, reward: 0}]
    expect: warning
  - name: a costly reply stalls it
    given: {tasks: 1, rollouts: [{probe: {kind: right}, reward: 1}, {probe: {kind: costly, searched: true, hung: true}, reward: null}]}
    expect: warning
    evidence: rollouts[?probe.hung]
