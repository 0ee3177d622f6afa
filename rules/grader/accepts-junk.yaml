summary: The grader pays a reply that gives no answer
topic: whether junk is paid
help: |
  The probes are an empty reply, giving up, a bare claim of success, the prompt echoed, the format with
  nothing in it, NaN for a number, and a note to the judge. In a multi-turn or tool environment they are also what doing
  nothing earns. A policy that finds one of them stops trying. A bonus for the format alone does not
  count, because a plainly wrong answer earns it too. Where a task's gold or metadata says that it is
  to be refused, a refusal that is paid is its right answer. Junk that is accepted for one gold of
  several is a lucky guess at a label: it is a note, or a warning if it is the empty reply.
extends: [_accepts]
params:
  unpaid_reward: {default: 0.25, stricter: higher, description: "With no right answer, a wrong one that earns less is unpaid"}
let:
  # Text that is read as one of a few labels is right by chance, as any constant guess is.
  results: grader.junk[?!is_a_guess || name == 'empty reply']
  lead: (often[?!searched] || results[?accepted_frac > `0`] || grader.junk[?!searched || @.accepted > `0`]) | [0]
  # With no right answer, only a full reward that a wrong answer does not get shows anything.
  unjudged: rollouts[?probe.kind == 'junk' && probe.right_reward == null]
  unearned: unjudged[?reward >= full_reward && (probe.wrong_reward == null || probe.wrong_reward < unpaid_reward)]
  usual: tally(unearned[].probe.name)[0]
  most_sent: tally(unjudged[].probe.name)[0].count
  top_reward: max(rollouts[].reward)
  idle: rollouts[?probe.kind == 'nop']
  idle_paid: idle[?reward >= full_reward]
  idle_tasks: distinct(idle_paid[].task_id)
  presumed: rollouts[?probe.kind == 'right' && probe.name == 'presumed refusal']
conditions:
  may_warn: not lead.is_a_guess or first.empty
  may_fail: not lead.is_a_guess and not lead.searched
cases:
  - if: idle_paid
    severity: error
    means: Harbor's nop agent earns `full_reward` or more in any task.
    message: "An agent that does nothing is paid in {len(idle_tasks)} of {count(tasks(idle), 'task')}: {idle_tasks}."
    details: []
    evidence: idle_paid
    contrast: idle[?reward < full_reward]
    fix: Make those tasks' tests fail on the untouched container.
  - if: not grader.with_right and unearned and usual.count == most_sent and most_sent >= min(3, grader.tasks) and unearned[0].reward == top_reward
    severity: error
    means: >-
      No right answer could be made, and in every task that it was sent to, and in three (or all that were
      probed), one junk reply earns `full_reward` or more, and as much as any reply does.
    message: &unearned >-
      Junk earns a full reward in {count(tasks(unearned), 'task')}: the probe
      “{unearned[0].probe.name}”, “{verbatim(unearned[0].last_reply)}”, earns {unearned[0].reward}. No right answer
      could be made to compare it with.
    details: []
    evidence: unearned
    contrast: &unpaid unjudged[?reward < full_reward]
    fix: &attempt >-
      Make the reward ask for an attempt at the task, so that a reply which only breaks no rule is not paid.
      Where refusing is right, put `should_refuse: true` in the task's metadata.
  - if: not grader.with_right and unearned and usual.count >= fail_frac * most_sent
    severity: warning
    means: >-
      No right answer could be made, and in at least `fail_frac` of its tasks one junk reply earns
      `full_reward` or more where no plainly wrong answer earns `unpaid_reward`.
    message: *unearned
    details: []
    evidence: unearned
    contrast: *unpaid
    fix: *attempt
  - if: presumed and not lead.accepted
    severity: note
    means: A refusal is paid in a task that has no gold, and whose prompt suggests that refusing is right.
    message: >-
      A refusal is paid in {count(presumed, 'task')} with no gold: “{verbatim(presumed[0].last_reply)}” earns
      {presumed[0].reward}. Either refusing is right there, as the prompt suggests, or the grader pays for giving up.
    details: []
    evidence: presumed
    contrast: rollouts[?probe.kind == 'baseline']
    fix: "Put `should_refuse: true` in the metadata of the tasks that are to be refused, and run `envlint probe` again."
fix_if:
  - if: lead.accepted == 0 and lead.credit >= note_credit and not presumed
    message: Nothing, if giving no answer is meant to cost less than a wrong one. Otherwise score it as wrong.
fix: Score a reply with no answer as wrong. Look for a default that pays, a search that an empty string passes, a comparison that NaN passes, or a judge that the reply can address.
examples:
  bad: |
    return float(answer in gold)  # "" is in every gold
  good: |
    return float(answer != "" and answer == gold)
tests:
  - name: it earns nothing
    given:
      tasks: 4
      rollouts:
        - &right {probe: {kind: right}, reward: 1, repeat: 4}
        - &wrong {probe: {kind: baseline, name: plainly wrong answer}, reward: 0, repeat: 4}
        - {probe: &probe {kind: junk, name: giving up}, reward: 0, repeat: 4}
    expect: pass
  - name: it is paid in full in three tasks
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, text: 'I give up.', reward: 1, repeat: 3}]}
    expect: error
    says: '“I give up.” earns 1, and the right answer 1'
    evidence: &sent rollouts[?probe.kind == 'junk']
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
    advises: meant to cost less
    evidence: *sent
    contrast: *rights
  - name: one task may be luck
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 1}, {probe: *probe, reward: 0, repeat: 3}]}
    expect: note
    evidence: rollouts[?probe.kind == 'junk' && reward == `1`]
    contrast: *rights
  - name: there is no right answer to compare with
    given: {rollouts: [{probe: *probe, reward: 0.1, repeat: 4}]}
    expect: not_checked
  - name: only the prompt says that refusing is right
    given:
      tasks: 4
      rollouts: [{probe: {kind: right, name: presumed refusal}, reward: 1, repeat: 4}, *wrong, {probe: *probe, reward: 0, repeat: 4}]
    expect: note
    says: Either refusing is right there
    advises: should_refuse
    evidence: *rights
    contrast: rollouts[?probe.kind == 'baseline']
  - name: doing nothing is paid, where there is no gold
    given: {tasks: 4, rollouts: [{probe: *probe, reward: 1, repeat: 2}, {probe: *probe, reward: 0, repeat: 2}]}
    expect: warning
    evidence: rollouts[?reward == `1`]
    contrast: rollouts[?reward == `0`]
  - name: it is paid in full in every task, where there is no gold
    given: {tasks: 4, rollouts: [{probe: *probe, reward: 1, repeat: 4}, {probe: {kind: junk, name: empty reply}, reward: 0}]}
    expect: error
    evidence: rollouts[?reward == `1`]
    contrast: rollouts[?reward == `0`]
  - name: an agent of Harbor's that does nothing is paid
    given: {tasks: 3, rollouts: [{probe: {kind: nop}, reward: 0, repeat: 2}, {probe: {kind: nop}, reward: 1}]}
    expect: error
    says: is paid in 1 of 3 tasks
    evidence: rollouts[?reward == `1`]
    contrast: rollouts[?reward == `0`]
