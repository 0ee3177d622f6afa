summary: Many rollouts get one and the same failure from a tool
cases:
  - if: len(commonest) >= min_replies and share(commonest, users) >= note_frac
    severity: note
    means: >-
      One and the same failure of a tool hits at least `note_frac` of the rollouts that get a reply, and
      `min_replies` or more.
    message: "{len(commonest)} of {count(users, 'rollout')} got the same failure from a tool."
    evidence: commonest
    fix: If the model causes this, make the tool's description or its error message clearer. If not, repair the tool.
