summary: Correctness or the mean reward falls, and harder tasks do not explain it
params:
  zero_groups: {default: 40, stricter: lower, description: A fall to 0 that lasts this many groups needs less}
  note_frac: {default: 0.4, stricter: lower, description: The share of the level that was lost}
  warn_frac: {default: 0.6, stricter: lower, description: "The same, less one standard error"}
  min_drop: {default: 0.1, stricter: lower, description: "As a share of the figure's range"}
let:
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
conditions:
  figure_falls: >-
    figure and (-lost.z >= min_z or lost.z <= -2.5 and lost.after == 0 and groups_at_zero >= zero_groups)
    and -lost.change >= min_drop * (figure.high - figure.low)
cases:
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
