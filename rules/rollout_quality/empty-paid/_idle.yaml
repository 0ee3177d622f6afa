summary: An agent that does nothing is paid
params:
  idle_frac: {default: 0.25, stricter: lower, description: Of the tasks that pay an agent for doing nothing}
  idle_chars: {default: 200, stricter: higher, description: A longer reply may be an answer}
let:
  actors: scored[?(tool_calls || `0`) > `0`]
  talkers: scored[?!has_gold && !markers && (tool_calls || `0`) == `0`]
  idle: talkers[?chars <= idle_chars]
  paid_idle: idle[?best_paid]
  paid_actors: actors[?paid]
cases:
  - if: >-
      paid_idle and len(actors) > len(talkers) and tasks(paid_idle) >= max(fail_tasks, idle_frac * len(samples))
      and share(paid_idle, talkers) >= share(paid_actors, actors)
    severity: warning
    means: >-
      Where calling tools is the norm and tasks have no gold, replies of up to `idle_chars` characters
      with no call and no answer marker earn the top reward as often as tool users are paid, in at least
      `fail_tasks` tasks and `idle_frac` of all.
    message: "{len(paid_idle)} of {count(idle, 'rollout')} that called no tool and said little were paid, in {count(tasks(paid_idle), 'task')}."
    evidence: paid_idle
    fix: Check that the untouched starting state fails the grader, and drop or repair the tasks where it passes.
