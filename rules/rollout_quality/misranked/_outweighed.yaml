summary: Other parts of the reward count for more than being right
let:
  form: rewards[?role == 'format' && share >= `0.5`] | [0]
conditions:
  correctness_worth_little: correctness.swing_frac != null and 0 < correctness.swing_frac < min_swing_frac
  correctness_teaches_little: not excused and correctness.share != null and correctness.share < min_swing_frac
cases:
  - if: correctness_worth_little and (above_right or correctness_teaches_little) and enough_pairs
    severity: warning
    means: >-
      Correctness is under `min_swing_frac` of all that the parts can move the reward, it differs within
      at least `warn_tasks` groups, and it is either outranked somewhere or, with no penalty to
      account for that, under that share of the variance within groups.
    message: >-
      Being right is worth {correctness.weight * (correctness.highest - correctness.lowest)}, which is only
      {correctness.swing_frac:.0%} of all that the reward's parts can move it. A wrong answer can make that up.
    fix: Give {correctness.name} the largest weight, and check that the weights are in the order of the functions.
  - if: >-
      graded and form and not correctness and form.weight > graded.weight and form.swing_frac > 1 - min_swing_frac
      and tasks(scored) >= warn_tasks
    severity: warning
    means: >-
      With no sub-reward for correctness, the one for format has more weight than the one for partial
      credit, leaves the rest under `min_swing_frac` of the reward's range and has half its variance, in a run
      of `warn_tasks` or more tasks.
    message: "{form.name} has a weight of {form.weight}, and {graded.name} of only {graded.weight}, so form counts for more than being right."
    evidence: scored[?advantage > `0`]
    contrast: scored[?advantage < `0`]
    fix: Give {graded.name} the largest weight, and check that the weights are in the order of the functions.
