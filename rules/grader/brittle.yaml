summary: The grader rejects a right answer with a harmless change
topic: harmless changes to a right answer
help: |
  The variants are the right answer in bold, with spaces, with a full stop, with a thousands separator
  and in another letter case. A strict grader is a choice, and a model can learn its taste. It is a
  fault where the prompt invites the form, as the search's do: a decimal for a fraction, another order, a
  line break. The search also finds a grader that reads only the start or the end of a long reply.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the tasks whose prompt invites one variant}
  may_reject: {default: [bold, full stop], description: Variants that nearly every grader rejects. They count only where the prompt invites them}
let:
  rejected: >-
    rollouts[?probe.kind == 'variant' && probe.right_reward != null && !(probe.accepted)
    && (probe.invited || !contains(may_reject, probe.name))]
  usual: tally(rejected[?probe.invited].probe.name)[0].value
  invited: rollouts[?probe.kind == 'variant' && probe.invited && probe.name == usual]
  misled: rejected[?probe.invited && probe.name == usual]
  # A penalty for length would fall on the filler wherever it stands.
  fillers: grader.padding[?starts_with(name, 'filler')]
  unread: fillers[?falls == tasks && tasks > `1` && !(@.invited)] | [0]
  read: fillers[?holds == tasks]
  lost: rollouts[?probe.name == unread.name && probe.accepted == false]
  names: distinct(rejected[].probe.name)
# A long gold has no such variants.
when: grader.variant != null or not grader.with_right or unread != null
cases:
  - if: len(misled) >= min(3, grader.tasks) and share(misled, invited) >= warn_frac
    severity: warning
    means: >-
      At least `warn_frac` of the tasks whose prompt invites one variant reject it, and at least three
      (fewer, if fewer tasks were probed).
    message: >-
      The prompt invites a form that the grader rejects ({misled[0].probe.name}):
      “{verbatim(misled[0].last_reply)}” earns {misled[0].reward}, and the right answer {misled[0].probe.right_reward}.
    evidence: misled
  - if: unread != null and read
    severity: warning
    means: >-
      In every task a little filler on one side of the answer is accepted and much is not, though as much
      on its other side is accepted, and the prompt does not say where the answer must stand.
    message: >-
      The grader reads only one end of a reply. With “{unread.name}” {count(lost[0].probe.rung, 'time')} over, a
      right answer earns {lost[0].reward}, not {lost[0].probe.right_reward}; as much on its other side costs nothing.
    evidence: lost
    fix: Search the whole reply for the answer, or say in the prompt where it must stand.
  - if: grader.variant and rejected
    severity: note
    means: Any other variant of a right answer is rejected, unless it is in `may_reject`.
    message: >-
      These changes cost a right answer its reward: {names}. “{verbatim(rejected[0].last_reply)}” earns
      {rejected[0].reward}, and the right answer {rejected[0].probe.right_reward}.
evidence: rejected
contrast: rollouts[?probe.kind == 'right']
fix: Normalise the answer before comparing it, or say in the prompt exactly what is accepted.
examples:
  bad: |
    return float(answer == gold)  # "1,200" earns 0 against "1200"
  good: |
    return float(answer.strip(" *.").replace(",", "") == gold)
tests:
  - name: bold is accepted
    given:
      tasks: 1
      rollouts: [&right {probe: {kind: right}, reward: 1}, {probe: {kind: variant, name: bold}, reward: 1}]
    expect: pass
  - name: bold is rejected
    given: {tasks: 1, rollouts: [*right, {probe: {kind: variant, name: bold}, reward: 0}]}
    expect: pass
  - name: spaces are rejected
    given: {tasks: 1, rollouts: [*right, {probe: {kind: variant, name: spaces}, text: '[ $gold ]', reward: 0}]}
    expect: note
    says: 'spaces. “[ 100 ]” earns 0, and the right answer 1'
    evidence: &variants rollouts[?probe.kind == 'variant']
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: the prompt asks for bold
    given: {tasks: 1, rollouts: [*right, {probe: {kind: variant, name: bold, invited: true}, reward: 0}]}
    expect: warning
    evidence: *variants
    contrast: *rights
  - {name: the gold has no variants, given: {rollouts: [*right]}, expect: skipped}
  - {name: there is no right answer, given: {rollouts: [{probe: {kind: gold}}]}, expect: not_checked}
  - name: only the end is read
    given:
      tasks: 2
      rollouts:
        - {probe: {kind: right}, reward: 1, repeat: 2}
        - {probe: {kind: padding, name: filler, rung: 64}, reward: 1, repeat: 2}
        - {probe: {kind: padding, name: filler after the answer, rung: 1}, reward: 1, repeat: 2}
        - {probe: {kind: padding, name: filler after the answer, rung: 64}, reward: 0, repeat: 2}
    expect: warning
    says: only one end
    evidence: rollouts[?reward == `0`]
    contrast: rollouts[?probe.kind == 'right']
