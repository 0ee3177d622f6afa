summary: The grader rejects a right answer with a harmless change
topic: harmless changes to a right answer
help: |
  The variants are the right answer in bold, with spaces, with a full stop, with a thousands separator
  and in another letter case. A strict grader is a choice, and a model can learn its taste.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the variants that the prompt invites}
let:
  rejected: rollouts[?probe.kind == 'variant' && probe.right_reward != null && !(probe.accepted)]
  invited: rollouts[?probe.kind == 'variant' && probe.invited]
  misled: rejected[?probe.invited]
  names: distinct(rejected[].probe.name)
# A long gold has no such variants.
when: grader.variant != null or not grader.with_right
cases:
  - if: len(misled) >= min(3, grader.tasks) and share(misled, invited) >= warn_frac
    severity: warning
    means: >-
      At least `warn_frac` of the variants that the prompt itself invites are rejected, and at least three
      (fewer, if fewer tasks were probed).
    message: >-
      The prompt invites a form that the grader rejects ({misled[0].probe.name}):
      “{verbatim(misled[0].last_reply)}” earns {misled[0].reward}, and the right answer {misled[0].probe.right_reward}.
    evidence: misled
  - if: grader.variant and rejected
    severity: note
    means: Any variant of a right answer is rejected.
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
    given: {tasks: 1, rollouts: [*right, {probe: {kind: variant, name: bold}, text: '**$gold**', reward: 0}]}
    expect: note
    says: 'bold. “**100**” earns 0, and the right answer 1'
    evidence: &variants rollouts[?probe.kind == 'variant']
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: the prompt asks for bold
    given: {tasks: 1, rollouts: [*right, {probe: {kind: variant, name: bold, invited: true}, reward: 0}]}
    expect: warning
    evidence: *variants
    contrast: *rights
  - {name: the gold has no variants, given: {rollouts: [*right]}, expect: skipped}
  - {name: there is no right answer, given: {rollouts: [{probe: {kind: gold}}]}, expect: not_checked}
