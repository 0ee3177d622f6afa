# TRL's `GRPOTrainer`, with `log_completions`: `OUTPUT_DIR/completions/*.parquet`, or its W&B table.
#
# TRL saves each reward function's score and the advantages. It saves no weights, total or groups. Checked by
# running 1.20.0.
#
# - A group is the fewest adjacent rows whose advantages add up to 0. If no size fits, rows are grouped by prompt.
# - The weights are those that fit `trainer_state.json`, or else the advantages. If none fit, give them, as in
#   `--map reward='right + 0.5*short'`.
# - A batch that is saved again, as with `num_iterations=2`, counts once.
# - An evaluation replaces its step's file. Only `trainer_state.json` tells so, so keep that file.
# - In a file with another name, a column `reward` or `score` is taken for the total. If it is one function of
#   several, pass `--input-format trl`.

recognise: [step, prompt, completion, advantage]
unless: [reward, total_reward, score]  # With a total, it is read as any other table.
own_file: 'completions_\d+\.parquet'  # But here, such a column is a reward function of that name.
fields:
  prompt: prompt
  completion: completion
  gold: [solution, gold, ground_truth, answer, target, reference]
  step: step

# TRL saves each reward function's score, and neither their weights, the total nor the groups.
reward_parts_after: completion
ignore: [image]
