# Queries that every rule can use by name, yours included. Each runs at most once a run.
let:
  scored: rollouts[?paid != null]
  paid_rollouts: rollouts[?paid]
  unpaid_rollouts: rollouts[?paid == false]
  scored_replies: scored[?finished]
  paid_replies: paid_rollouts[?finished]
  right_answers: scored[?correct]
  paid_right: right_answers[?paid]
  wrong_answers: scored[?surely_wrong]
  errored: rollouts[?error]
  cut_off: rollouts[?truncated]
  error_classes: tally(errored[].error)[:3].join(' ', [to_string(count), value])
  has_long_episodes: run.format == 'harbor' || (avg(rollouts[].turns) || `1`) >= `5`
  total_s: sum(rollouts[].latency_s)
  asked_formats: distinct([samples[].system_formats[], samples[].user_formats[]][])
  correctness: rewards[?role == 'correctness'] | [0]
  # The policy declares success by a metric that is no part of the reward.
  success_is_apart: pay.basis == 'declared' && pay.metric && (correctness.weight || `0`) <= `0`
  low_reward: percentile(scored[].reward, `0.005`)
  high_reward: percentile(scored[].reward, `0.995`)
  hiding_replies: rollouts[?hides_replies]
  holding_gold: samples[?gold_in_prompt]
  distinct_in_prompts: distinct(holding_gold[].gold)
  compared_groups: samples[?size > `1`]
  whole_size: percentile(samples[].size, `0.9`)
  unpaid_replies: unpaid_rollouts[?finished]
  # What the search has shrunk comes first, and then the most credit, and in their own order where it is equal.
  accepted_probes: >-
    reverse(sort_by(reverse(rollouts[?probe.credit != null && probe.accepted]), &probe.credit))
    | [[?probe.shrunk], [?!(probe.shrunk)]][]
