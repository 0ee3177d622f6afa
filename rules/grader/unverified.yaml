summary: No right answer was paid more than a wrong one
topic: whether the grader tells right from wrong
help: |
  A grader that pays nothing, and one for which no right answer could be made, refuse every probe. That
  does not show them to be sound. `envlint:strict` makes this an error.
let:
  told_apart: rollouts[?probe.kind == 'baseline' && probe.accepted == false]
  trials: rollouts[?probe.kind == 'oracle' || probe.kind == 'nop']
  agents: distinct(trials[].probe.kind)
  solved: trials[?probe.kind == 'nop' && probe.accepted == false]
  rewards_seen: distinct(rollouts[].reward)
cases:
  - if: trials and not solved
    severity: warning
    means: In no task of Harbor's does the oracle agent earn more than the nop agent.
    message: >-
      Nothing shows that the tests tell a solution from doing nothing:
      {'no solution earned more' if len(agents) > 1 else 'only one of the two was run'}.
    evidence: trials[?probe.kind == 'nop']
    fix: Run the tasks with `--agent oracle` and with `--agent nop`, and give both jobs to one `envlint check`.
  - if: not trials and not told_apart
    severity: warning
    means: In no task is a right answer paid, and a plainly wrong one paid less.
    message: >-
      Nothing shows that the grader tells right from wrong:
      {'no gold earned more than a plainly wrong answer' if grader.golds != null else 'no right answer could be made'}.
    details:
      - {if: len(rewards_seen) == 1, message: "Every reply earns {rewards_seen[0]}."}
      - {if: not rewards_seen, message: No reply got a reward.}
evidence: rollouts[?probe.kind == 'gold' || probe.kind == 'baseline' && probe.accepted]
explains:
  - symptom: true
fix: >-
  Give it a right answer: a column of whole right replies with `--right COLUMN`, a saved run with
  `--replies RUN`, or the gold's column with `--map gold=COLUMN`.
policy_fix:
  - message: Or say in the policy's `measure` where the answer is (`gold`) and what form it has (`answer`).
examples:
  bad: |
    return float(answer == gold)  # 12 is never "12", so every reply earns 0
  good: |
    return float(str(answer) == gold)
tests:
  - name: the right answer earns more
    given: {tasks: 1, rollouts: [{probe: {kind: right}, reward: 1}, &wrong {probe: {kind: baseline}, reward: 0}]}
    expect: pass
  - name: nothing is paid
    given: {tasks: 1, rollouts: [{probe: {kind: gold}, reward: 0}, *wrong]}
    expect: warning
    says: no gold earned more
    advises: --right COLUMN
    evidence: rollouts[?probe.kind == 'gold']
  - name: both are paid
    given: {tasks: 1, rollouts: [{probe: {kind: right}, reward: 1}, {probe: {kind: baseline}, reward: 1}]}
    expect: warning
  - name: there is no gold
    given: {rollouts: [{probe: {kind: junk}, reward: 0}]}
    expect: warning
    says: no right answer could be made
  - name: Harbor's solution is paid, and doing nothing is not
    given: {tasks: 1, rollouts: [&oracle {probe: {kind: oracle}, reward: 1}, {probe: {kind: nop}, reward: 0}]}
    expect: pass
  - name: only the solutions were run
    given: {tasks: 1, rollouts: [*oracle]}
    expect: warning
    says: only one of the two
  - name: doing nothing earns as much
    given: {tasks: 1, rollouts: [*oracle, {probe: {kind: nop}, reward: 1}]}
    expect: warning
    evidence: rollouts[?probe.kind == 'nop']
