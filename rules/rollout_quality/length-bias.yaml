summary: Among equally right rollouts, the reward pays for length
topic: a bias towards length
help: |
  If padding or extra tool calls earn more, training inflates them until the cap cuts the answer off.
  Usually a length penalty has the wrong sign, a judge likes long replies, or each call earns a bonus.
  Careful replies are often both longer and more often right, so only rollouts of one task that are
  equally right and alike in form are compared. It is a false alarm where more really is better, as in
  a game that pays for each step of progress.
params:
  warn_frac: {default: 0.85, stricter: lower, description: Of the pairs in which the longer one ranks higher}
  min_z: {default: 2.5, stricter: lower, description: Standard errors with tasks as the unit}
  min_explained: {default: 0.5, stricter: lower, description: Of the pairs of equally right rollouts}
let:
  bias: >-
    ranking_among_equals[?contains(['tool_calls', 'length'], trait) && more_frac >= warn_frac
    && z >= min_z && explains_frac >= min_explained] | [0]
  part: ranking_among_equals[?trait == 'sub_reward' && explains_frac >= min_explained] | [0]
  ahead: scored[?advantage > `0`]
when: ranking
cases:
  - if: bias and bias.trait == 'tool_calls'
    severity: warning
    message: >-
      Among equally right rollouts of a task, the one with more tool calls earned more in
      {bias.more_frac:.0%} of {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
    evidence: reverse(sort_by(ahead, &tool_calls))
    contrast: sort_by(scored, &tool_calls)
    fix: Pay for using a tool at most once a rollout, or not at all.
  - if: bias
    severity: warning
    message: >-
      Among equally right rollouts of a task, the longer one earned more in {bias.more_frac:.0%} of
      {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
details:
  - {if: part, message: "The sub-reward {part.name} makes the difference."}
evidence: reverse(sort_by(ahead, &output_chars))
contrast: sort_by(scored, &output_chars)
fix: Tell the judge to ignore length, or score what a reply gets right and not how much it says.
fix_if:
  - {if: part, message: "Check the sign of {part.name} and what it counts, or cap it."}
explains: [rollout_quality/misranked]
tests:
  - {name: a sound run, expect: pass}
