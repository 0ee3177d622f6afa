# SkyRL: `dumped_evals/global_step_N_evals/*.jsonl`.
#
# A row whose prompt extends the one before is that rollout's next turn. Only the last turn's score counts.
# Checked against the source of 0.5.0.

recognise: [input_prompt, output_response, score]
fields:
  prompt: input_prompt
  completion: output_response
  reward: score  # a number, or one for each token
  gold: [env_extras.reward_spec.ground_truth, env_extras.reward_model.ground_truth]
  stop_reason: stop_reason
  env: [data_source, env_class]
  info: env_extras

# With generator.step_wise_trajectories, each turn has a row.
turns_share: [env_extras, env_class]
