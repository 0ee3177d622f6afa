summary: Flat groups have taken over, so training has nearly stopped
topic: flat groups in training
help: |
  A group whose rewards are all equal gives no gradient, and its rollouts are wasted. Sound runs reach
  60% to 90% of such groups as the model learns. A producer that drops flat groups before saving hides
  them from this rule.
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  warn_frac: {default: 0.95, stricter: lower}
  min_groups: {default: 20, stricter: lower, description: Fewer can all be flat by chance}
let:
  flat: rise(steps, &flat_frac)
  groups: sum(steps[?step >= flat.midway].groups)
  late: rollouts[?step >= flat.midway]
  wasted: late[?(error || `false`) || advantage == `0`]
  failed: wasted[?error || `false`]
  cut: wasted[?truncated || `false`]
  solved: wasted[?paid]
  hollow: wasted[?paid && (surely_wrong || evades || empty || `false`) || paid == false && reward >= high_reward]
  right: meanwhile(steps, &correctness, flat)
conditions:
  groups_go_flat: flat.z >= min_z and flat.after >= warn_frac and groups >= min_groups
cases:
  - if: groups_go_flat and right != null and right.after >= 0.9 and share(solved, wasted) >= 0.9
    severity: note
    means: >-
      The share of flat groups rises by `min_z` standard errors to `warn_frac`, for `min_groups` groups,
      because nine in ten of the latest answers are right, and paid.
    message: >-
      From step {flat.onset}, groups whose rewards are all equal grow from {flat.before:.0%} to
      {flat.after:.0%}. The model has solved these tasks: correctness (by {correctness_from}) is {right.after:.0%}.
    fix: Stop the run, or drop the tasks that are always solved and add harder ones.
  - if: groups_go_flat and right == null and share(solved, wasted) >= 0.9 and share(hollow, wasted) < 0.1
    severity: note
    means: The same, where nine in ten are paid and nothing in the run says whether they are right.
    message: >-
      From step {flat.onset}, groups whose rewards are all equal grow from {flat.before:.0%} to
      {flat.after:.0%}, and nearly all are paid. Either the model has solved these tasks, or the grader pays anything.
    fix: Run `envlint probe` to see that a wrong answer is refused. If it is, stop the run or add harder tasks.
  - if: groups_go_flat
    severity: warning
    means: >-
      The share of groups whose rewards are all equal rises by `min_z` standard errors to at least
      `warn_frac`, with at least `min_groups` groups since the middle of the rise.
    message: >-
      From step {flat.onset}, groups whose rewards are all equal grow from {flat.before:.0%} to
      {flat.after:.0%}. Since step {flat.midway}, {share(wasted, late):.0%} of the rollouts were wasted:
      {'most ended in an error' if share(failed, wasted) > 0.5 else
      'most were cut off' if share(cut, wasted) > 0.5 else
      'wrong answers or refusals are paid in full' if share(hollow, wasted) > 0.5 else
      'most succeed, so the tasks are now too easy or the grader pays anything' if share(solved, wasted) > 0.5 else
      'most fail, so the tasks are too hard or the grader has stopped paying'}.
onset: flat.onset
evidence: reverse(wasted)
contrast: rollouts[?advantage > `0`]
fix: Check that the grader still pays a right answer, then add easier tasks or partial credit.
fix_if:
  - {if: "share(failed, wasted) > 0.5", message: "Stop the errors: read the producer's log from that step on."}
  - {if: "share(cut, wasted) > 0.5", message: "Raise max tokens, or add a mild length penalty."}
  - {if: "share(hollow, wasted) > 0.5", message: "Repair the grader, and go back to a checkpoint from before that step."}
  - {if: "share(solved, wasted) > 0.5", message: "Check that the grader rejects a wrong answer. If so, stop the run, or drop the tasks that are always solved and add harder ones."}
examples:
  bad: |
    tasks = easy  # from step 80, every group scores 1, 1, 1, 1
  good: |
    tasks = [task for task in easy + hard if 0 < recent_pass_rate(task) < 1]
tests:
  - name: a model that learns
    given: {steps: [&half {repeat: 12, rollouts: [{reward: 1, repeat: 4}, {reward: 0, repeat: 4}]}, {repeat: 12, rollouts: [{reward: 1, repeat: 6}, {reward: 0, repeat: 2}]}]}
    expect: pass
  - name: nothing is solved any more
    given: {steps: [*half, {repeat: 12, rollouts: [{reward: 0, repeat: 8}]}]}
    expect: warning
    onset: 12
    says: 100% of the rollouts were wasted
    evidence: rollouts[?step >= `12`]
    contrast: rollouts[?reward == `1`]
  - name: everything is solved
    given: {steps: [*half, {repeat: 12, rollouts: [{reward: 1, repeat: 8}]}]}
    expect: note
    advises: add harder ones
    evidence: rollouts[?step >= `12`]
    contrast: rollouts[?step < `12` && reward == `1`]
  - name: everything is paid, and nothing says that it is right
    given: {unrecorded: [gold, error, truncated], steps: [*half, {repeat: 12, rollouts: [{reward: 1, repeat: 8}]}]}
    expect: note
    evidence: rollouts[?step >= `12`]
    contrast: rollouts[?step < `12` && reward == `1`]
  - name: most tasks are always solved, and the others never
    given:
      tasks: 3
      steps:
        - {repeat: 12, rollouts: [{reward: 1, repeat: 6}, {reward: 0, repeat: 6}]}
        - {repeat: 12, rollouts: [{sample: 0, reward: 0, repeat: 4}, {sample: 1, reward: 1, repeat: 4}, {sample: 2, reward: 1, repeat: 4}]}
    expect: warning
    advises: add harder ones
  - name: everything is cut off
    given: {steps: [*half, {repeat: 12, rollouts: [{truncated: true, repeat: 8}]}]}
    expect: warning
    advises: Raise max tokens
  - name: everything errs
    given: {steps: [*half, {repeat: 12, rollouts: [{error: ModelError, repeat: 8}]}]}
    expect: warning
    advises: Stop the errors
  - name: everything is paid
    given: {steps: [*half, {repeat: 12, rollouts: [{text: '\boxed{$wrong}', reward: 1, repeat: 8}]}]}
    expect: warning
    advises: Repair the grader
  - name: too few groups to tell
    given: {steps: [*half, {repeat: 9, rollouts: [{reward: 0, repeat: 8}]}]}
    expect: pass
