summary: A tool or the environment is down
let:
  replies: sum(users[].tool_replies)
  outages: sum(users[].tool_outages)
  paid_stranded: stranded[?paid]
  paid_unstranded: users[?tool_outages == `0` && paid]
conditions:
  mostly_outages: outages >= min_replies and replies and outages / replies >= warn_frac
  outages_cost_reward: share(paid_stranded, stranded) < cost_ratio * len(paid_unstranded) / max(len(users) - len(stranded), 1)
cases:
  - if: mostly_outages
    severity: warning
    means: >-
      At least `warn_frac` of the replies from tools or the environment, and `min_replies` or more, are
      outages.
    message: >-
      {outages} of {count(replies, 'reply', 'replies')} from tools or the environment
      ({outages / replies:.0%}) were outages, in {count(stranded, 'rollout')}; {len(paid_stranded)} of those were paid.
  - if: >-
      outages >= min_replies and len(stranded) > 1 and (share(stranded, users) >= warn_frac
      or share(stranded, users) >= note_frac and outages_cost_reward)
    severity: warning
    means: >-
      There are `min_replies` or more outages, and they hit at least `warn_frac` of the rollouts that get
      a reply, or hit `note_frac` and cost the reward (`cost_ratio`).
    message: &met >-
      {len(stranded)} of {count(users, 'rollout')} met an outage in a tool or the environment;
      {len(paid_stranded)} of those were paid.
  # A stuck tool comes first: see tool-errors/_stuck.
  - if: not stuck and len(stranded) > 1 and share(stranded, users) >= note_frac
    severity: note
    means: Outages hit at least `note_frac` of the rollouts that get a reply, and two or more.
    message: *met
