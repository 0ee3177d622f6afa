summary: The grader gives one reward, whatever the answer
params:
  fail_steps: {default: 20, stricter: lower, description: "In training, a model may take this long to earn anything"}
  fail_frac: {default: 0.99, stricter: lower}
let:
  # Answers that a working grader would have scored otherwise.
  misgraded: >-
    same[?paid && surely_wrong && answer_as_asked || !paid && (correct || `false`) && meets_format != false && !penalised]
cases:
  - if: >-
      pay.highest >= level and share(same, scored) >= fail_frac and tasks(scored) >= fail_tasks
      and (not recorded('step') or len(steps) >= fail_steps)
      and (recorded('correct') and right and tasks(misgraded) > 2 and len(distinct_in_prompts) <= len(samples) / 2
      or grader != null and grader.sound < grader.tasks / 2)
    severity: error
    means: >-
      At least `fail_frac` of the scored rollouts get the same reward, over at least `fail_tasks` tasks
      and, in training, `fail_steps` steps; and in three tasks it is not what the answer deserves, unless
      the golds may be the tasks' input, or
      probes find the grader unsound on most tasks.
    message: >-
      {'All' if len(same) == len(scored) else 'Nearly all'} {count(scored, 'scored rollout')}, over
      {count(tasks(scored), 'task')}, got a reward of {level}.
