# For a gate before a long training run. Rules fail on the observed share instead of its lower
# confidence bound, and warn earlier. Small runs will flap: use 20 tasks by 8 rollouts or more.
version: 1
rules:
  grader/unverified: {severity: error}
  latency/error-rate: {params: {warn_frac: 0.01, fail_frac: 0.10}}
  latency/slow-mean: {params: {note_s: 5, warn_s: 10, fail_s: 120}}
  latency/timeouts: {params: {warn_frac: 0.01}}
  rollout_quality/correct-unpaid: {params: {confidence: 0.5}}
  rollout_quality/empty-reply: {params: {warn_frac: 0.01, confidence: 0.5}}
  rollout_quality/errors: {params: {warn_frac: 0.01, fail_frac: 0.10}}
  rollout_quality/incomplete-run: {severity: error}
  rollout_quality/invalid-reward: {severity: error}
  rollout_quality/truncation: {params: {warn_frac: 0.05, confidence: 0.5}}
  rollout_quality/turn-limit: {params: {confidence: 0.5}}
  rollout_quality/unparsed-tool-call: {params: {confidence: 0.5}}
  rollout_quality/unverified: {params: {required: 1}}
  rollout_quality/wrong-paid: {params: {confidence: 0.5}}
