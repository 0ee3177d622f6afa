# Every key of a version 1 policy.
version: 1
extends: [base/org.yaml]
files: ["runs/**"]
rule_dirs: [./rules]

define:
  size/too-few-tasks:
    summary: The run has few tasks
    params:
      min_tasks: {default: 1, stricter: higher}
    cases:
      - {if: len(samples) < min_tasks, severity: error, message: "Under {min_tasks} tasks."}

rules:
  size/too-few-tasks: {severity: warning, params: {min_tasks: 5}, locked: false}
  size/too-small: {params: {min_rollouts: 4}}
  latency/slow-mean: {params: {warn_s: 30}}

overrides:
  - files: ["runs/overridden/**"]
    rules:
      size/too-few-tasks: {severity: note, params: {min_tasks: 7}}
      size/too-small: {params: {min_rollouts: 9}}
  - files: ["runs/ignored"]
    rules:
      size/too-few-tasks: {severity: ignore}

waivers:
  - rule: size/too-few-tasks
    files: ["runs/waived/**"]
    reason: More tasks are being written
    owner: "@data"
    expires: 2999-12-31
    params: {min_tasks: 2}
  - rule: size/too-few-tasks
    files: ["runs/past-the-cap/**"]
    reason: Three tasks would do
    owner: "@data"
    expires: 2999-12-31
    params: {min_tasks: 3}
