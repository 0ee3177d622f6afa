# ms-swift, with `--log_completions`: `OUTPUT_DIR/vN-TIME/completions.jsonl`.
#
# A line is a batch, which is read as TRL's are. An evaluation is a second line with the same step, or one that
# `logging.jsonl` names. Checked against the source of 4.6.0.

recognise: [prompt, completion, advantages]
parallel_lists: true
fields:
  prompt: prompt
  completion: completion
  gold: solution
  step: [step, gen_step]

# As in TRL, each reward function has a column, and there is neither a total nor a group.
reward_parts_after: completion
advantage: advantages
logs_extras: false
