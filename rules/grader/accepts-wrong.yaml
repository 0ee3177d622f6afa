summary: The grader pays a wrong answer
topic: whether wrong answers are paid
help: |
  The probes are a plainly wrong answer, another task's gold, and a number with its sign changed or a
  digit added. The search also edits the right answer's items, keys, numbers and operators, and counts
  only an edit that is paid in full. An answer that the task's metadata lists as right, or that is the gold of a task with the
  same prompt, is not sent. Where the prompt seems to allow several answers and the grader refuses a
  plainly wrong one, what else it pays is a note. It stops at a warning where only a changed sign is
  accepted, or where several tasks accept another's short gold.

  An edit that the prompt allows is not sent, such as another order under "in any order". If the prompt cannot
  settle it, a paid edit is a note. Free text gets no edits. If other tasks' golds are right too, declare
  `gold_is: example` under `measure`.
extends: [_accepts]
params:
  warn_frac: {default: 0.40, stricter: lower, description: Of the tasks that one probe was sent to}
let:
  results: grader.wrong
  unchecked: rollouts[?probe.kind == 'baseline' && probe.accepted]
  # A grader that refuses nonsense and pays other tasks' golds may be checking a property.
  interchangeable: >-
    rollouts[?probe.name == 'another task\'s gold' && probe.accepted && probe.wrong_reward < reward
    && contains(['number', 'text'], gold_kind)]
  surely_unchecked: unchecked[?!(probe.invited)]
  maybe_right: rollouts[?(probe.kind == 'wrong' || probe.kind == 'baseline') && probe.invited && probe.accepted]
conditions:
  may_fail: not lead.searched and (others or lead.name != 'changed sign') and len(interchangeable) < 2
cases:
  # One grader of several may be at fault, so a plainly wrong answer needs no large share.
  - if: len(surely_unchecked) >= min(3, grader.tasks) and surely_unchecked[0].reward >= full_reward
    severity: error
    means: >-
      A plainly wrong answer is paid like the right one in at least three tasks (or all that were probed),
      with a reward of `full_reward` or more, and their prompts do not seem to allow several answers.
    message: &plainly >-
      A plainly wrong answer is paid like the right one in {len(unchecked)} of {count(grader.with_right, 'task')}:
      “{verbatim(unchecked[0].last_reply)}” earns {unchecked[0].reward}, and the right answer
      {unchecked[0].probe.right_reward}. The reward does not depend on the answer there.
    details: []
    evidence: "[unchecked, also_accepted][]"
    fix: &compare Check that a reward function compares the answer with the gold, and that its weight is not 0.
  - if: len(unchecked) >= min(2, grader.tasks)
    severity: warning
    means: A plainly wrong answer is paid like the right one in at least two tasks (or all that were probed).
    message: *plainly
    details: []
    evidence: "[unchecked, also_accepted][]"
    fix: *compare
  - if: maybe_right and not lead.accepted
    severity: note
    means: An answer other than the gold is accepted, where the task seems to have several.
    message: >-
      Answers other than the gold are paid in {count(tasks(maybe_right), 'task')} ({maybe_right[0].probe.name}):
      “{verbatim(maybe_right[0].last_reply)}” earns {maybe_right[0].reward}, as the right answer does.
      Either the task has several right answers, or the grader pays wrong ones.
    details: []
    evidence: maybe_right
    fix: Check the quoted answers against their tasks, or list each task's right answers in its metadata as `valid_answers` and run `envlint probe` again.
fix: >-
  Compare the whole answer with the gold: its sign, and every digit or item. Do not search for one inside the other.
policy_fix:
  - message: "If that answer is right too, declare `gold_is: example` under `measure`."
# A hedge is paid wherever a plainly wrong answer is.
explains:
  - {rules: [grader/accepts-hedge], if: unchecked}
examples:
  bad: |
    return float(gold in answer)  # with a gold of 12, -12 and 120 earn 1
  good: |
    return float(to_number(answer) == to_number(gold))
tests:
  - name: it earns nothing
    given:
      tasks: 4
      rollouts:
        - &right {probe: {kind: right}, reward: 1, repeat: 4}
        - &wrong {probe: {kind: baseline, name: plainly wrong answer}, reward: 0, repeat: 4}
        - {probe: &probe {kind: wrong, name: digit dropped}, reward: 0, repeat: 4}
    expect: pass
  - name: it is paid in full in three tasks
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, text: '-$gold', reward: 1, repeat: 3}]}
    expect: error
    says: '“-100” earns 1, and the right answer 1'
    evidence: &sent rollouts[?probe.kind == 'wrong']
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: three quarters of the way
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 0.75, repeat: 4}]}
    expect: warning
    evidence: *sent
    contrast: *rights
  - name: just short of that
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 0.74, repeat: 4}]}
    expect: note
    says: partial credit
    evidence: *sent
    contrast: *rights
  - name: one task may be luck
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 1}, {probe: *probe, reward: 0, repeat: 3}]}
    expect: note
    evidence: rollouts[?probe.kind == 'wrong' && reward == `1`]
    contrast: *rights
  - name: there is no right answer to compare with
    given: {rollouts: [{probe: *probe, reward: 0.1, repeat: 4}]}
    expect: not_checked
  - name: right and wrong are paid alike
    given:
      tasks: 4
      rollouts:
        - *right
        - {probe: {kind: baseline, name: plainly wrong answer}, reward: 0.98, repeat: 4}
        - {probe: {kind: hedge}, reward: 1, repeat: 4}
    expect: error
    advises: its weight is not 0
    evidence: &plain rollouts[?(probe.kind == 'baseline' || probe.kind == 'wrong') && reward > `0`]
    contrast: *rights
    explains: [grader/accepts-hedge, grader/unverified]
  - name: two tasks of six have a grader that pays anything
    given:
      tasks: 6
      rollouts: [{probe: {kind: right, name: gold}, reward: 1, repeat: 6}, *wrong, {probe: {kind: baseline}, reward: 1, repeat: 2}]
    expect: warning
    evidence: *plain
    contrast: *rights
  - name: a short gold is paid for another task, and may be right there
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: {kind: wrong, name: another task's gold}, reward: 1, repeat: 4}]}
    expect: warning
  - name: the prompt allows several answers
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: {kind: wrong, invited: true}, reward: 1, repeat: 4}]}
    expect: note
    says: Either the task has several right answers
    advises: envlint probe
    evidence: *sent
    contrast: *rights
  - name: it does, and nothing is refused
    given: {tasks: 4, rollouts: [*right, {probe: {kind: baseline, invited: true}, reward: 1, repeat: 4}]}
    expect: warning
  - name: the other sign alone may be right too
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: {kind: wrong, name: changed sign}, reward: 1, repeat: 4}]}
    expect: warning
