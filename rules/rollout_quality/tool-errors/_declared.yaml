summary: A tool gives a reply that the policy declares a failure
let:
  paid_declared: declared[?paid]
  paid_undeclared: users[?declared_failures == `0` && paid]
conditions:
  declared_cost_reward: share(paid_declared, declared) < cost_ratio * len(paid_undeclared) / max(len(users) - len(declared), 1)
cases:
  - if: >-
      declared and len(declared) >= min_replies and share(declared, users) >= note_frac
      and (share(declared, users) >= warn_frac or declared_cost_reward)
    severity: warning
    means: >-
      Failures that the policy declares hit `min_replies` or more rollouts, and at least `warn_frac` of
      those that get a reply, or hit `note_frac` and cost the reward (`cost_ratio`).
    message: &declared >-
      {len(declared)} of {count(users, 'rollout')} got a reply that the policy declares a failure;
      {len(paid_declared)} of those were paid.
    evidence: declared
    contrast: paid_undeclared
  # A stuck tool comes first: see tool-errors/_stuck.
  - if: not stuck and len(declared) > 1 and share(declared, users) >= note_frac
    severity: note
    means: >-
      Failures that the policy declares hit at least `note_frac` of the rollouts that get a reply, and two
      or more.
    message: *declared
    evidence: declared
