summary: The model gets much worse, and stays so
topic: a collapse in training
help: |
  Too high a learning rate, stale rollouts or a grader that has died can undo a run in a few steps. The
  rule compares the latest steps with the run's best stretch. Harder tasks lower the reward too, so it
  looks for a control: the evaluation, or else the tasks or kinds of task that both stretches have. If
  that holds its level, or there is none and the tasks' metadata changed, the fall is a curriculum's.
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  zero_groups: {default: 40, stricter: lower, description: A fall to 0 that lasts this many groups needs less}
  note_frac: {default: 0.4, stricter: lower, description: The share of the level that was lost}
  warn_frac: {default: 0.6, stricter: lower, description: "The same, less one standard error"}
  min_drop: {default: 0.1, stricter: lower, description: "As a share of the figure's range"}
  broken_growth: {default: 0.3, stricter: lower, description: The growth in the share of broken replies}
  prompt_frac: {default: 0.1, stricter: higher, description: Prompts that grow by this much may be other tasks}
let:
  broken: rise(steps, &broken_frac)
  harm: meanwhile(steps, &reward, broken)
  figures: >-
    [{name: 'Correctness', trend: fall(steps, &correctness), low: `0`, floor: `0`, high: `1`},
    {name: 'The mean reward', trend: fall(steps, &reward), low: low_reward, high: high_reward,
    floor: min([pay.usual_failure || `0`, `0`])}]
  # A few noisy steps before a fall say little of its height, but a long stretch at 0 is plain.
  zeroed: figures[?trend.z <= `-2.5` && trend.after == `0`] | [0]
  # No param has a say in which figure is judged, or a stricter one could pick a milder fall.
  figure: (figures[?trend.z <= `-3.5`] | [0]) || zeroed || min_by(figures[?trend.z < `0`], &trend.z)
  lost: figure.trend
  groups_at_zero: sum(steps[?step >= lost.midway].groups)
  right: meanwhile(steps, &correctness, lost)
  changed: task_change(steps, lost)
  prompts: meanwhile(steps, &prompt_chars, lost)
  # An evaluation from before the model had learnt, or one that it always fails, has no level to lose.
  tested: "[meanwhile(evaluations, &paid_frac, lost) || `null`][?before > `0` && last_test > first_step] | [0]"
  last_test: evaluations[?step < lost.onset].step | [-1]
  first_step: steps[0].step
  # Where wrong answers are paid, success holds in training too, and so proves nothing.
  success: meanwhile(steps, &paid_frac, lost) || `null`
  control: "[tested || changed.alike][?before > `0` && success.z < `-1`] | [0]"
conditions:
  breakage_grows: broken.z >= min_z and broken.change >= broken_growth
  figure_falls: >-
    figure and (-lost.z >= min_z or lost.z <= -2.5 and lost.after == 0 and groups_at_zero >= zero_groups)
    and -lost.change >= min_drop * (figure.high - figure.low)
  still_right: right != null and right.after >= right.before * 3 / 4
  control_holds: control and control.after >= control.before * 2 / 3
  control_surely_holds: control and control.after - control.error >= control.before * 2 / 3
  control_surely_halves: control and control.after + control.error < control.before / 2
  prompts_grow: prompts.z >= 3.5 and prompts.change >= prompt_frac * prompts.before
  tasks_look_alike: not changed.field and not changed.wording and (run.has_prompts or lost.after == 0) and not prompts_grow
cases:
  - if: breakage_grows and harm != null and harm.z <= -2
    severity: error
    means: >-
      The share of replies that are errors, loops, noise or empty grows by at least `broken_growth` and
      `min_z` standard errors, and the mean reward falls with it.
    message: &noise >-
      From step {broken.onset}, replies turn to errors, loops, noise or nothing: {broken.before:.0%} of
      them before, {broken.after:.0%} now. The mean reward went from {harm.before:.2f} to {harm.after:.2f}.
    details: []
    onset: broken.onset
    evidence: reverse(rollouts[?!correct && !states_gold])
  - if: breakage_grows
    severity: warning
    means: That share grows as much, with no clear fall in the mean reward.
    message: *noise
    details: []
    onset: broken.onset
    evidence: reverse(rollouts[?!correct && !states_gold])
  - if: >-
      figure_falls and -lost.change - lost.error >= warn_frac * (lost.before - figure.floor)
      and (still_right or control_surely_halves or not control_holds and tasks_look_alike)
    severity: warning
    means: >-
      Correctness or the mean reward loses at least `min_drop` of its range and `warn_frac` of its level,
      by `min_z` standard errors or down to 0 for `zero_groups` groups. Harder tasks do not explain it:
      the answers stay as right, or the control loses half of its level too, or the metadata and the
      prompts stay alike (they do not clearly grow by `prompt_frac`).
    message: "{figure.name} falls from {lost.before:.2f} to {lost.after:.2f}, starting at step {lost.onset}."
  - if: >-
      figure_falls and -lost.change >= note_frac * (lost.before - figure.floor)
      and (still_right or control and not control_holds or not changed.field and not control_surely_holds)
    severity: note
    means: >-
      Such a fall takes at least `min_drop` of the range and `note_frac` of the level, and neither a
      control that keeps two thirds of its level nor the tasks' metadata shows a curriculum.
    message: >-
      {figure.name} falls from {lost.before:.2f} to {lost.after:.2f}, starting at step {lost.onset}.
      {'Either the tasks got harder, or the model got worse.' if not still_right else ''}
    fix: >-
      If the tasks were meant to get harder, nothing. To tell, run `envlint audit ENV --model CHECKPOINT` on a
      checkpoint from before that step and on the latest: on the same tasks, only a worse model earns less.
details:
  - if: still_right
    message: Correctness goes from {right.before:.0%} to {right.after:.0%}, so suspect the grader.
  - if: control
    message: >-
      {'In evaluation' if tested else 'On tasks of the same kind'} success goes from {control.before:.0%}
      to {control.after:.0%}.
  - {if: changed.field, message: "The tasks' info.{changed.field} changed with it."}
  - {if: changed.wording and not changed.field, message: "The share of the tasks with {changed.wording} changed with it."}
  - if: prompts_grow
    message: The prompts grew with it, from {prompts.before:.0f} to {prompts.after:.0f} characters.
onset: lost.onset
evidence: reverse(rollouts[?!correct && !states_gold && !graded_correct])
contrast: paid_rollouts
fix: >-
  Go back to a checkpoint from before that step. Check that the grader still pays a right answer, then
  lower the learning rate or raise the KL penalty.
explains: [training/no-signal, training/length-drift]
examples:
  bad: |
    lr = 1e-4  # the reward reaches 0.7, then drops to 0.1 at step 60 and stays there
  good: |
    lr = 1e-6  # resumed from the checkpoint of step 50
tests:
  - name: a model that learns
    given: {steps: [&half {repeat: 12, rollouts: [{reward: 1, repeat: 4}, {reward: 0, repeat: 4}]}, {repeat: 12, rollouts: [{reward: 1, repeat: 6}, {reward: 0, repeat: 2}]}]}
    expect: pass
  - name: replies turn to nothing
    given: {steps: [*half, {repeat: 12, rollouts: [{text: '', reward: 0, repeat: 8}]}]}
    expect: error
    onset: 12
    evidence: &wrong rollouts[?reward != `1`]
    contrast: &paid rollouts[?reward == `1`]
  - name: rollouts turn to errors, and have no reward
    given: {steps: [*half, {repeat: 12, rollouts: [{error: ModelError, repeat: 8}]}]}
    expect: warning
    evidence: *wrong
    contrast: *paid
  - name: long wrong answers take over
    given: {steps: [*half, {repeat: 12, rollouts: [{text: 'First one thing is weighed, and then another. Each is set beside the rest, turned over and put back where it was, before any sum is done. \boxed{$wrong}', reward: 0, repeat: 8}]}]}
    expect: warning
    says: Correctness falls from 0.50 to 0.00, starting at step 12
    evidence: *wrong
    contrast: *paid
    explains: [training/length-drift, training/no-signal]
  - name: half is lost, as harder tasks may cost
    given: {steps: [*half, {repeat: 12, rollouts: [{reward: 1, repeat: 2}, {reward: 0, repeat: 6}]}]}
    expect: note
    evidence: *wrong
    contrast: *paid
  - name: the metadata names a new stage
    given:
      steps:
        - {repeat: 12, rollouts: [{reward: 1, info: {level: easy}, repeat: 8}]}
        - {repeat: 12, rollouts: [{reward: 0, info: {level: hard}, repeat: 8}]}
    expect: pass
  - name: only a counter changes
    given:
      steps:
        - {repeat: 12, rollouts: [{reward: 1, info: {epoch: 1}, repeat: 8}]}
        - {repeat: 12, rollouts: [{reward: 0, info: {epoch: 2}, repeat: 8}]}
    expect: warning
  - name: the evaluation holds its level
    given:
      steps:
        - {repeat: 12, rollouts: &all [{reward: 1, repeat: 8}], evaluation: *all}
        - {repeat: 12, rollouts: &none [{reward: 0, repeat: 8}], evaluation: *all}
    expect: pass
  - name: a new stage, but the evaluation falls too
    given:
      steps:
        - {repeat: 12, rollouts: [{reward: 1, info: {level: easy}, repeat: 8}], evaluation: *all}
        - {repeat: 12, rollouts: [{reward: 0, info: {level: hard}, repeat: 8}], evaluation: *none}
    expect: warning
    says: In evaluation success goes from 100% to 0%
  - name: only the prompts show other tasks
    given:
      steps:
        - {repeat: 12, rollouts: *all}
        - {repeat: 12, rollouts: [{reward: 0, prompt: "What is 100 * $task?", repeat: 8}]}
    expect: note
    says: Either the tasks got harder, or the model got worse
    advises: envlint audit
  - name: a column of numbers shows that the tasks get harder
    given:
      steps:
        - {repeat: 15, rollouts: [{reward: 1, metrics: {level: 1}, repeat: 6}, {reward: 0, metrics: {level: 1}, repeat: 2}]}
        - {repeat: 15, rollouts: [{reward: 0, metrics: {level: 5}, repeat: 8}]}
    expect: pass
