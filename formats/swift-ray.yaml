# The Ray trainer of ms-swift: `OUTPUT_DIR/completions.jsonl`, with one rollout a line.

recognise: [gen_step, prompt, completion, reward]
fields:
  prompt: prompt
  completion: completion
  reward: reward
  gold: [solution, gold, ground_truth, answer]
  step: gen_step
