summary: Most groups give no gradient
topic: flat groups
help: |
  Group-relative methods learn only where a task's rollouts differ in reward. Some flat groups are
  normal: a sound environment that pays one rollout in ten has 54% to 77% of them. Groups of fewer than
  `min_rollouts` are often flat by chance, and are left out; a run with fewer than `min_groups` others
  is skipped.
params:
  note_frac: {default: 0.50, stricter: lower}
  warn_frac: {default: 0.90, stricter: lower}
  min_rollouts: {default: 4, stricter: lower, description: In a whole group}
  min_groups: {default: 5, stricter: lower}
  warn_groups: {default: 10, stricter: lower, description: Fewer can all be flat by chance}
let:
  # A group that errors have shrunk is more often flat by chance.
  groups: compared_groups[?size >= whole_size || size >= `4`]
  level: groups[?flat]
  low: level[?paid == `0`]
  wrong_paid: rollouts[?advantage == `0` && paid && (surely_wrong || `false`)]
  wasted: sum(level[].output_tokens)
  spent: sum(groups[].output_tokens)
when: groups and whole_size >= min_rollouts and len(groups) >= min_groups
cases:
  - if: share(level, groups) >= warn_frac and len(groups) >= warn_groups
    severity: warning
    means: >-
      In at least `warn_frac` of the groups every rollout gets the same reward, and there are at least
      `warn_groups` groups.
    message: &seen >-
      In {len(level)} of {count(groups, 'task')} every rollout got the same reward:
      {len(low)} all low, {len(level) - len(low)} all high.
  - if: share(level, groups) >= note_frac
    severity: note
    means: In at least `note_frac` of the groups every rollout gets the same reward.
    message: *seen
details:
  - {if: spent > 0, message: "They used {wasted / spent:.0%} of the output tokens."}
evidence: level
fix: Filter tasks by this model's pass rate, or give partial credit.
fix_if:
  - if: tasks(wrong_paid) > len(level) / 2
    message: Repair the grader first, since wrong answers in these groups earn as much as right ones.
  - {if: len(low) < len(level) / 2, message: "Drop the tasks that this model always solves, or add harder ones."}
explains:
  - symptom: true
examples:
  bad: |
    tasks = trivial + impossible  # groups score 1, 1, 1, 1 or 0, 0, 0, 0
  good: |
    tasks = [task for task in pool if 0.1 <= pass_rate(task) <= 0.9]
tests:
  - name: nine in ten
    given: {tasks: 9, rollouts: [{reward: 0, repeat: 36}, {sample: 9, repeat: 4}]}
    expect: warning
    says: 9 all low, 0 all high
    evidence: samples[?sample < `9`]
    advises: partial credit
  - name: eight in ten
    given: {tasks: 8, rollouts: [{reward: 1, repeat: 32}, {sample: 8, repeat: 4}, {sample: 9, repeat: 4}]}
    expect: note
    evidence: samples[?sample < `8`]
    advises: always solves
  - {name: all of nine, given: {tasks: 9, rollouts: [{reward: 1, repeat: 36}]}, expect: note}
  - name: half
    given: {tasks: 3, rollouts: [{reward: 1, repeat: 12}, {sample: 7, repeat: 4}, {sample: 8, repeat: 4}, {sample: 9, repeat: 4}]}
    expect: note
  - name: under half
    given: {tasks: 2, rollouts: [{reward: 1, repeat: 8}, {sample: 7, repeat: 4}, {sample: 8, repeat: 4}, {sample: 9, repeat: 4}]}
    expect: pass
  - {name: groups of three, given: {rollouts: [{reward: 1, repeat: 60}]}, expect: skipped}
  - {name: four groups, given: {tasks: 4, rollouts: [{reward: 1, repeat: 32}]}, expect: skipped}
  - name: wrong answers are paid too
    given: {rollouts: [{reward: 1, repeat: 80}, {text: '\boxed{7}', reward: 1, repeat: 80}]}
    expect: warning
    advises: Repair the grader
