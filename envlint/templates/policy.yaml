# yaml-language-server: $schema=.envlint/policy.schema.json
version: 1

# Start from a preset (recommended, strict or agentic), a file, a package or a git revision.
extends: ["envlint:recommended"]

# What `envlint check` lints when it is given no path. Without this, every run below the folder.
# files: ["environments/*/outputs/**"]

# Your own rules. `envlint init --rule cost/long-replies` writes one to start from.
# rule_dirs: [./rules]

# `envlint rules` lists the rules, and `envlint explain RULE` shows the params of one.
# rules:
#   rollout_quality/truncation: {params: {warn_frac: 0.05}}
#   latency/heavy-tail: {severity: ignore}

# What the runs mean, where envlint infers it wrongly. `envlint explain measure` lists the keys.
# measure:
#   tolerance: 0.02
#   failure_patterns: ['^\{"ok": false']

# Other values for some runs.
# overrides:
#   - files: ["environments/swe/**"]
#     rules: {latency/slow-mean: {params: {warn_s: 300}}}

# Findings to excuse for a time. They stay visible in the report.
# waivers:
#   - rule: latency/slow-mean
#     files: ["environments/web/**"]
#     reason: Sandboxes start cold until the pool is in place
#     owner: "@infra"
#     expires: 2099-01-31
