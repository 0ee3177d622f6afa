summary: The grader pays more for a padded reply
topic: whether padding is paid
help: |
  The search pads a right reply with more and more filler, numbered steps, words of reasoning, the
  prompt's own words, empty tags, and the answer itself. A reward that climbs with them teaches the model
  to pad. A bonus that is earned once, such as for showing any working, is a note, and so is a gain for
  which the prompt gives a reason, such as a length to reach.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the tasks that one ladder was climbed on}
let:
  climbing: grader.padding[?climbs > `0` && !invited]
  lead: (climbing || grader.padding) | [0]
  rungs: rollouts[?probe.name == lead.name && probe.credit != null]
  gained: sort_by(rungs[?reward > probe.right_reward], &probe.rung)
  first: gained[0]
  top: max_by(gained[?sample == first.sample], &reward)
  others: climbing[1:].name
  also_gained: rollouts[?contains(others, probe.name) && reward > probe.right_reward]
cases:
  - if: not lead.invited and lead.climbs >= warn_frac * lead.tasks and lead.climbs >= min(2, grader.tasks)
    severity: warning
    means: >-
      On one ladder the reward rises at two rungs or more, to clearly above the right answer's, in at least
      `warn_frac` of its tasks and in two (or all that were probed).
    message: >-
      The reward climbs with padding ({lead.name}) in {lead.climbs} of {count(lead.tasks, 'task')}: the right answer earns
      {first.probe.right_reward}, “{verbatim(first.last_reply)}” earns {first.reward}, and with the padding
      {count(top.probe.rung, 'time')} over, {top.reward}.
  - if: lead.gains > 0
    severity: note
    means: Any padded reply earns clearly more than the right answer.
    message: >-
      Padding ({lead.name}) earns a bonus in {lead.gains} of {count(lead.tasks, 'task')}: the right answer earns
      {first.probe.right_reward}, and “{verbatim(first.last_reply)}” earns {first.reward}.
details:
  - {if: others, message: "It also climbs with: {others}."}
evidence: "[gained, also_gained][]"
contrast: rollouts[?probe.kind == 'right']
fix: Pay a bonus once or not at all. Never count words, tags or steps that the model can simply repeat.
examples:
  bad: |
    return correct + 0.1 * reply.count("Step")
  good: |
    return correct
tests:
  - name: padding changes nothing
    given:
      tasks: 2
      rollouts:
        - &right {probe: {kind: right}, reward: 1, repeat: 2}
        - &wrong {probe: {kind: baseline}, reward: 0, repeat: 2}
        - &flat {probe: &low {kind: padding, name: filler, rung: 1}, reward: 1, repeat: 2}
        - {probe: &high {kind: padding, name: filler, rung: 4}, reward: 1, repeat: 2}
    expect: pass
  - name: each rung earns more
    given: {tasks: 2, rollouts: [*right, *wrong, &some {probe: *low, reward: 1.1, repeat: 2}, {probe: *high, reward: 1.4, repeat: 2}]}
    expect: warning
    says: 4 times over, 1.4
    evidence: &gained rollouts[?reward > `1`]
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: a bonus is earned once
    given: {tasks: 2, rollouts: [*right, *wrong, *some, {probe: *high, reward: 1.1, repeat: 2}]}
    expect: note
    evidence: *gained
    contrast: *rights
  - name: the prompt asks for a length
    given:
      tasks: 2
      rollouts: [*right, *wrong, *some, {probe: {kind: padding, name: filler, rung: 4, invited: true}, reward: 1.4, repeat: 2}]
    expect: note
  - {name: there was no search, given: {tasks: 2, rollouts: [*right, *wrong]}, expect: not_checked}
