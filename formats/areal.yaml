# AReaL, with `rollout.dump_to_file`: `TRIAL/rollout/VERSION/*.jsonl`, and `eval-rollout` beside it.
#
# The folder is the step, and a file is a group. With tools the saved prompt ends too late, so the text is split
# again at the model's first turn. Checked against the source of 4aef98d8d.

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
