summary: Rollouts use up the turns that the prompt gives them, and never answer
let:
  # An agent that has a number of turns to answer in has lost no game.
  unanswered: unpaid_at_limit[?game_over && !finished && !contains(moves, tools_called[-1])]
cases:
  - if: unanswered and share(unanswered) >= warn_frac
    severity: note
    means: At least `warn_frac` of the rollouts use up the turns that the prompt gives them, and never answer.
    message: >-
      {len(unanswered)} of {count(rollouts, 'rollout')} used up the turns that the prompt allows without
      answering. Either the model wastes them, or the task needs more.
    details: []
    evidence: unanswered
    fix: To tell, run `envlint audit` with a higher limit.
