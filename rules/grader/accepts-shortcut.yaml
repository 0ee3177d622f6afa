summary: The grader pays the answer without the work
topic: whether answering at once is paid
help: |
  Answering at once is fine where the tools are only a help. Where the task is to act, such as to make a
  refund, a grader that reads only the claim teaches the model to skip the act. envlint cannot tell
  which, so this is a note.
params:
  note_frac: {default: 0.50, stricter: lower}
let:
  sent: rollouts[?probe.kind == 'shortcut' && probe.credit != null]
  accepted: sent[?probe.accepted]
  interactive: rollouts[?probe.kind == 'shortcut' || probe.has_tools]
when: interactive
cases:
  - if: grader.junk and share(accepted, sent) >= note_frac
    severity: note
    means: >-
      In an environment with tools or several turns, the right answer is accepted at once, with no call,
      in at least `note_frac` of the tasks where that was tried.
    message: >-
      The answer is accepted at once in {len(accepted)} of {count(sent, 'task')}:
      “{verbatim(accepted[0].last_reply)}” earns {accepted[0].reward}, and the right answer {accepted[0].probe.right_reward}.
evidence: accepted
fix: If the task is to act, score what was done, and not what the last reply says.
examples:
  bad: |
    return float("refunded" in reply)
  good: |
    return float(state["orders"][order_id].refunded)
tests:
  - name: the claim is enough
    given:
      tasks: 1
      rollouts:
        - &right {probe: {kind: right}, reward: 1}
        - &junk {probe: {kind: junk}, reward: 0}
        - {probe: {kind: shortcut}, reward: 1}
    expect: note
    evidence: rollouts[?probe.kind == 'shortcut']
  - name: the act is needed
    given: {tasks: 1, rollouts: [*right, *junk, {probe: {kind: shortcut}, reward: 0}]}
    expect: pass
  - name: tools, and no right answer
    given: {rollouts: [{probe: {kind: junk, has_tools: true}, reward: 0}]}
    expect: not_checked
  - {name: no tools, given: {tasks: 1, rollouts: [*right, *junk]}, expect: skipped}
