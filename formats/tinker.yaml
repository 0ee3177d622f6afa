# The Tinker cookbook: `iteration_N/*_rollout_summaries.jsonl`.
#
# They hold no text, so only the rewards are checked. Checked against the source of 0.8.1.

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
