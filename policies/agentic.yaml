# For long multi-turn episodes, where minutes a rollout are normal, lengths vary widely, and much of
# the time rightly goes to tools and sandboxes.
version: 1
rules:
  latency/heavy-tail: {params: {warn_ratio: 6, min_p90_s: 120}}
  latency/slow-environment: {params: {warn_frac: 0.80, min_median_s: 60}}
  latency/slow-for-output: {params: {min_p50_s: 300, warn_tokens_per_s: 1}}
  latency/slow-mean: {params: {note_s: 120, warn_s: 300, fail_s: 3600}}
  latency/slow-scoring: {params: {min_median_s: 30}}
  latency/stragglers: {params: {min_s: 300}}
  rollout_quality/turn-limit: {params: {warn_frac: 0.50}}
