# NeMo RL: LOG_DIR/exp_001/train_data_stepN.jsonl and val_data_stepN.jsonl.
recognise: [content, rewards]
parallel_lists: true  # of one item each
fields:
  messages: content
  reward: [filtered_rewards, rewards]  # With dynamic sampling, `rewards` is another row's.
ignore: ['rewards|input_lengths|.*_mask']
