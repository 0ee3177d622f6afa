# NeMo RL: `LOG_DIR/exp_N/train_data_stepN.jsonl` and `val_data_stepN.jsonl`.
#
# Each `exp_` folder is a run. The reward is `filtered_rewards` where that is saved. Checked against the source of
# 7ea279abf.

recognise: [content, rewards]
parallel_lists: true  # of one item each
fields:
  messages: content
  reward: [filtered_rewards, rewards]  # With dynamic sampling, `rewards` is another row's.
ignore: ['rewards|input_lengths|.*_mask']
