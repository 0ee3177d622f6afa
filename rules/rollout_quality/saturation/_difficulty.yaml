summary: The grader is sound, and the tasks are too hard or too easy
let:
  interactive: same[?(tool_replies || `0`) > `0`]
conditions:
  grader_is_sound: grader != null and grader.sound >= 0.95 * grader.tasks
cases:
  - if: grader_is_sound and one_reward and not same[0].paid and len(right) <= 0.05 * len(same)
    severity: warning
    means: >-
      At least `warn_frac` of `min_rollouts` or more scored rollouts get one unpaid reward and hardly any
      is right, while probes show the grader to be sound: the tasks are too hard.
    message: >-
      {len(same)} of {count(scored, 'scored rollout')} got a reward of {level}. The grader pays the gold
      when it is probed, so these tasks are too hard for this model.
    details:
      - if: interactive
        message: Or else what the tools and the environment reply does not lead to the gold, which probes cannot show.
    fix: Add easier tasks or partial credit, or train a stronger model on these.
  - if: grader_is_sound and one_reward and same[0].paid and len(right) >= 0.95 * len(same)
    severity: warning
    means: >-
      At least `warn_frac` of `min_rollouts` or more scored rollouts get one paid reward and nearly all
      are right, while probes show the grader to be sound: the tasks are too easy.
    message: >-
      {len(same)} of {count(scored, 'scored rollout')} got a reward of {level}. The grader rejects a wrong
      answer when it is probed, so these tasks are too easy for this model.
    details: []
    fix: Add harder tasks, or use a weaker model on these.
