# Any table with one rollout a row.
#
# Names match in any letter case, with or without _, - and spaces.

# Every other mapping inherits `doubtful_golds`, `totals`, `ignore` and `templates` from this one.
fields:
  prompt: [prompt, prompts, question, input, query, instruction, problem, prompt_text, input_text, user_prompt]
  system: [system, system_prompt]
  completion: [completion, completions, response, output, generation, reply, model_output, model_response, generated_text, completion_text, response_text, output_text]
  messages: [messages, conversation, conversations, transcript, trajectory, traj, chat]
  reward: [reward, rewards, score, total_reward, final_reward, reward_total]
  gold: [gold, answer, ground_truth, gold_answer, correct_answer, expected, expected_answer, expected_output, reference, reference_answer, target, solution, label, gt, gts, reward_model.ground_truth]
  task: [task_id, example_id, problem_id, question_id, prompt_id, instance_id, doc_id, group_id, group_index, group_idx, group, task]
  step: [step, global_step, training_step, iteration, info.step]
  rank: [rank, global_rank, dp_rank, worker, worker_id, process_index]
  id: [id, rollout_id, trajectory_id, uuid]
  truncated: [truncated, is_truncated]
  stop_reason: [finish_reason, stop_reason, stop_condition, response.choices.0.finish_reason]
  error: [error, exception, error_message]
  output_tokens: [output_tokens, completion_tokens, response_tokens, num_output_tokens, usage.completion_tokens, response.usage.completion_tokens, token_usage.output_tokens]
  latency_s: [latency_s, latency_seconds, duration_s, duration_seconds, elapsed_s, seconds, latency, 0.001*latency_ms, 0.001*duration_ms]
  model: [model, model_name]
  env: [env, env_name, env_id, environment]
  split: split
  metrics: [metrics, rewards, scores, sub_rewards, reward_components]
  info: [info, metadata, extra_info]

# Of two columns that could be one of these, the one with the field's own name is taken; or else neither.
unambiguous: [prompt, completion, reward, gold]

# These may hold the model's own answer, or its grade. Then they vary within a task.
doubtful_golds: [answer, label, solution]

# This name has no unit. Whole numbers of this size or more may as well be milliseconds.
doubtful_seconds: {latency: 100}

# The label of a row of totals is made of these words, as in "Grand Total" or "Mean reward:".
totals: [total, totals, subtotal, subtotals, sum, all, overall, summary, average, averages, avg, mean,
  means, median, min, minimum, max, maximum, count, std, stdev, stddev, sd, standard, deviation, dev,
  grand, sub, of, for, reward, rewards, score, scores, rows, rollouts, tasks, result, accuracy,
  summe, gesamt, ergebnis, gesamtergebnis, mittelwert, somme, moyenne, général, general, suma, promedio,
  totale, totaal, итого, 合计, 总计, 合計, 平均, σ]

# Every other column of numbers is a sub-reward or a counter, and the rest are metadata. Not these:
ignore:
  - 'advantages?|seed|epoch|temperature|top_p|time(stamp)?|created(_at)?|rollout|repeat|attempt|sample|row|#'
  - 'kl|entropy|loss|lr|learning_rate|(.*_)?(length|len|logprob)'
  - 'unnamed: \d+|__index_level_\d+__|(.*[_ ])?(id|ids|idx|index|tokens|ms|logprobs)'
  - 'pred|prediction|(extracted|parsed|predicted|final|model)_answer|.*_parsed'

# A prompt that is one string is split into turns if it opens with a turn of one of these.
templates:
  - turn: '<\|im_start\|>(\w+)\n'
    tokens: '<\|(im_end|endoftext)\|>'
  - turn: '<\|start_header_id\|>(\w+)<\|end_header_id\|>'
    tokens: '<\|(begin_of_text|end_of_text|eot_id|eom_id)\|>'
  - turn: '<start_of_turn>(\w+)\n'
    tokens: '<(bos|eos|end_of_turn)>'
  # What is left of those once the special tokens are stripped.
  - turn: '(?m)^(system|user|assistant)\n'
