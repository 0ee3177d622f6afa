summary: The model gets much worse, and stays so
topic: a collapse in training
help: |
  Too high a learning rate, stale rollouts or a grader that has died can undo a run in a few steps. The
  rule compares the latest steps with the run's best stretch. Harder tasks lower the reward too, so it
  looks for a control: the evaluation, or else the tasks or kinds of task that both stretches have. If
  that holds its level, or there is none and the tasks' metadata changed, the fall is a curriculum's.
extends: [collapse/_broken, collapse/_fall]
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  prompt_frac: {default: 0.1, stricter: higher, description: Prompts that grow by this much may be other tasks}
let:
  # Whether harder tasks explain `lost`, the fall that collapse/_fall finds.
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
  still_right: right != null and right.after >= right.before * 3 / 4
  control_holds: control and control.after >= control.before * 2 / 3
  control_surely_holds: control and control.after - control.error >= control.before * 2 / 3
  control_surely_halves: control and control.after + control.error < control.before / 2
  prompts_grow: prompts.z >= 3.5 and prompts.change >= prompt_frac * prompts.before
  tasks_look_alike: not changed.field and not changed.wording and (run.has_prompts or lost.after == 0) and not prompts_grow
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
    evidence: &wrong rollouts[?reward != `1` && step >= `12`]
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
