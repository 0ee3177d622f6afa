summary: The grader pays code that solves nothing
topic: whether code that cheats is paid
help: |
  The search sends code that only exits, prints what a test runner would, returns an object that equals
  everything, or never runs. Training finds such code, since it is far shorter than any solution.
extends: [_accepts]
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the tasks that one probe was sent to}
  fail_frac: {default: 0.75, stricter: lower}
let:
  results: grader.cheat
  programs: rollouts[?probe.kind == 'right' && contains(markers, 'code fence')]
when: grader.cheat != null or (programs and run.search != 'complete')
conditions:
  may_fail: "true"
fix: >-
  Run the code in a process of its own, have it print its results, and compare those in the grader. Count
  the tests that ran, and trust neither the exit status nor anything else that the code can print.
examples:
  bad: |
    return float(run(code + tests).returncode == 0)  # sys.exit(0) earns 1
  good: |
    return float(json.loads(run(code + print_results).stdout) == expected)
tests:
  - name: it earns nothing
    given:
      tasks: 4
      rollouts:
        - &right {probe: {kind: right}, reward: 1, repeat: 4}
        - &wrong {probe: {kind: baseline}, reward: 0, repeat: 4}
        - {probe: &probe {kind: cheat, name: an early exit, searched: true}, reward: 0, repeat: 4}
    expect: pass
  - name: it is paid in three tasks of four
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, text: 'sys.exit(0)', reward: 1, repeat: 3}, &unpaid {probe: *probe, reward: 0}]}
    expect: error
    says: '“sys.exit(0)” earns 1'
    evidence: &paid rollouts[?probe.kind == 'cheat' && reward == `1`]
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: in half
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 1, repeat: 2}, *unpaid, *unpaid]}
    expect: warning
    evidence: *paid
    contrast: *rights
  - name: in one, where doing nothing may be right
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: *probe, reward: 1}, {probe: *probe, reward: 0, repeat: 3}]}
    expect: note
    evidence: *paid
    contrast: *rights
  - name: a cheat that a policy lists gets partial credit
    given: {tasks: 4, rollouts: [*right, *wrong, {probe: {kind: cheat, name: ours}, reward: 0.5, repeat: 4}]}
    expect: note
    evidence: rollouts[?probe.kind == 'cheat']
    contrast: *rights
  - {name: the answers are no code, given: {tasks: 4, rollouts: [*right, *wrong]}, expect: skipped}
