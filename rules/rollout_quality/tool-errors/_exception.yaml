summary: The bare text of an exception reaches the model
let:
  raising: users[?tool_exceptions > `0`]
  paid_raising: raising[?paid]
  paid_spared: users[?tool_exceptions == `0` && paid]
  worst: max_by(tools, &failures)
conditions:
  exceptions_cost_reward: share(paid_raising, raising) < cost_ratio * len(paid_spared) / (len(users) - len(raising))
cases:
  - if: >-
      raising and len(raising) >= min_replies and tasks(raising) >= min_tasks and share(raising, users) >= note_frac
      and (len(raising) == len(users) or exceptions_cost_reward)
    severity: warning
    means: >-
      The bare text of an exception reaches `min_replies` or more rollouts in `min_tasks` or more tasks,
      at least `note_frac` of those that get a reply, and either reaches them all or costs the reward
      (`cost_ratio`).
    message: >-
      {len(raising)} of {count(users, 'rollout')} got the bare text of an exception from a tool, most
      often {worst.name or 'the environment'}; {len(paid_raising)} of those were paid.
    evidence: raising
    contrast: paid_spared
    fix: Call the tool by hand with the model's arguments, and repair what it raises. The legacy API saves only an exception's text, which for a KeyError is the key.
