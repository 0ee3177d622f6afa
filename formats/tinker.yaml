# The Tinker cookbook: LOG_PATH/iteration_N/*_rollout_summaries.jsonl, which hold no text.
recognise: [group_idx, traj_idx, total_reward]
fields:
  completion: []
  reward: total_reward
  group: group_idx
  step: iteration
  split: split
  env: tags.0
  metrics: [trajectory_metrics, steps.-1.metrics]
ignore: ['schema_version|tags|sampling_client_step|final_reward|steps|final_ob_len']
