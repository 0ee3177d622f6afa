# A worked example for a platform group to copy. Teams can tighten what is locked, and no more.
version: 1
extends: ["envlint:recommended"]

# Under a lock, a team cannot narrow this, and every folder that the * stands for must hold a run.
files: ["environments/*/outputs/**"]

define:
  coverage/too-few-rollouts:
    summary: The run is too small to trust
    help: A handful of rollouts can pass any check by luck.
    params:
      min_tasks: {default: 20, stricter: higher}
      min_rollouts: {default: 80, stricter: higher}
    cases:
      - if: len(samples) < min_tasks or len(rollouts) < min_rollouts
        severity: error
        means: The run has fewer than `min_tasks` tasks, or fewer than `min_rollouts` rollouts.
        message: >-
          The run has {count(rollouts, 'rollout')} of {count(samples, 'task')};
          {min_rollouts} of {min_tasks} are required.
    fix: Generate a larger run.
    examples: {bad: 5 tasks by 3 rollouts, good: 20 tasks by 4 rollouts}
    tests:
      - {name: 20 tasks by 4, given: {rollouts: [{repeat: 80}]}, expect: pass}
      - {name: too few rollouts, given: {rollouts: [{repeat: 79}]}, expect: error}
      - {name: too few tasks, given: {tasks: 19}, expect: error}

rules:
  coverage/too-few-rollouts: {locked: true}
  latency/slow-mean: {params: {warn_s: 30, fail_s: 120}, locked: true}
  rollout_quality/empty-paid: {locked: true}
  rollout_quality/errors: {params: {fail_frac: 0.20}, locked: true}
  rollout_quality/truncation: {params: {warn_frac: 0.05}, locked: true}

# Only the file that sets a lock may make exceptions to it.
overrides:
  - files: ["environments/swe/**"]
    rules:
      latency/slow-mean: {params: {note_s: 120, warn_s: 300, fail_s: 1800}}
