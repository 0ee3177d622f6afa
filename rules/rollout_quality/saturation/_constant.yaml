summary: Nearly every rollout gets one reward, and no probe shows why
cases:
  - if: one_reward
    severity: warning
    means: At least `warn_frac` of `min_rollouts` or more scored rollouts get the same reward.
    message: &most "{len(same)} of {count(scored, 'scored rollout')} got a reward of {level}."
  - if: share(same, scored) >= warn_frac and len(scored) > 1
    severity: note
    means: At least `warn_frac` get the same reward, in a smaller run of two or more.
    message: *most
