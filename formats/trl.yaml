# TRL's GRPOTrainer with log_completions: OUTPUT_DIR/completions/*.parquet, or its W&B table.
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
