# AReaL with rollout.dump_to_file: TRIAL/rollout/VERSION/TASK_ID.jsonl, and eval-rollout beside it.
recognise: [task_id, sample_idx, seqlen, prompt_len]
fields:
  prompt: prompt
  completion: completion
  reward: reward
  group: task_id  # a counter of groups, and no task's id
  output_tokens: seqlen + -1*prompt_len
ignore: ['(head|tail)_version']

# The text is split by the count of the model's tokens, so what tools wrote moves the split.
splits_late: true
