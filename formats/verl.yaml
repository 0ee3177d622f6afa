# verl: `STEP.jsonl` in `trainer.rollout_data_dir` or `trainer.validation_data_dir`.
#
# It records the gold from 0.6. Padding rows are left out, and a session of several rows is its last. Set
# `overlong_buffer_cfg.log`, or that penalty cannot be added to a `score` that lacks it. Turns are recovered where
# the roles survive as bare lines, and tool calls stay text. Checked by running the writer of 0.9.1.

recognise: [input, output, score, step]
fields:
  prompt: input
  completion: output
  # Validation adds `reward`, which stays the total where a grader's own `score` replaces the other.
  reward: [reward, score]
  gold: [gts, ground_truth, gold, answer, expected, expected_answer, reference, target]  # Before 0.6, only if the reward function returns it.
  step: step
  stop_reason: finish_reason
  # verl saves none of these three, but other tables have its four columns too.
  truncated: [truncated, is_truncated]
  latency_s: latency_s
  output_tokens: [output_tokens, completion_tokens]
  env: data_source
  group: uid
  id: uid
evaluation_has: reward

# With the dapo manager, a grader that returns a dictionary overwrites the total with its own score.
added_rewards: {overlong_reward: acc}

# The v1 trainer's uid is GROUP_SESSION_OUTPUT. A session is one rollout, and its last row has its score.
extract:
  group: '^(.+?)(?:_\d+_\d+)?$'
  id: '^(.+_\d+)_\d+$'
last_row_of_id: true

# Rows that only fill the batch up.
skip_rows:
  uid: '^pad'
