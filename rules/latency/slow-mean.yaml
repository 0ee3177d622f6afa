summary: Rollouts are slow
topic: the mean time
help: |
  Training needs many thousands of rollouts, so their mean time sets the cost of a run. A few seconds
  is normal and tens of seconds deserves a look. Ten minutes is past what a single-turn task can need.
  A job of Harbor, and a run with five turns or more on average, is slow by nature and has wider bands,
  unless a policy sets them or locks the rule. Times are measured under load, so they also depend on the server and the concurrency.
params:
  note_s: {default: 10, for_agents: 60, stricter: lower, plot: latency}
  warn_s: {default: 20, for_agents: 300, stricter: lower, plot: latency}
  fail_s: {default: 600, for_agents: 3600, stricter: lower, plot: latency}
let:
  mean: stats.timing.mean_s
  generation_s: sum(rollouts[].generation_s)
  setup_s: sum(rollouts[].setup_s)
  scoring_s: sum(rollouts[].scoring_s)
  model_s: sum(rollouts[].model_s)
  env_s: sum(rollouts[].env_s)
  phases_s: sum([generation_s, scoring_s, setup_s]) || `0`
  tokens: avg(rollouts[].output_tokens)
  p90: percentile(rollouts[].latency_s, `0.9`)
cases:
  - if: mean > fail_s
    severity: error
    means: A rollout takes more than `fail_s` seconds on average.
    message: A rollout takes {seconds(mean)} on average, over the limit of {seconds(fail_s)}.
  - if: mean > warn_s
    severity: warning
    means: A rollout takes more than `warn_s` seconds on average.
    message: A rollout takes {seconds(mean)} on average, over the limit of {seconds(warn_s)}.
  - if: mean > note_s
    severity: note
    means: A rollout takes more than `note_s` seconds on average.
    message: A rollout takes {seconds(mean)} on average.
details:
  - if: model_s > 0
    message: >-
      Model calls are {model_s / total_s:.0%} of that, set-up {setup_s / total_s:.0%},
      the environment {env_s / total_s:.0%} and scoring {scoring_s / total_s:.0%}.
  - if: model_s > 0 and model_s + setup_s + env_s + scoring_s < 0.8 * total_s
    message: The rest is failed calls and overhead.
  - if: not recorded('model_s') and generation_s > 0
    message: Generation is {generation_s / total_s:.0%} of that and scoring {scoring_s / total_s:.0%}.
  - if: &outside 0 < phases_s < total_s / 2
    message: Most of the time lies outside the phases that the file records.
  - if: tokens > 0
    message: The model writes {tokens:,.0f} tokens a rollout.
  - if: run.includes_group_wait
    message: A cache's times include the wait for each task's slowest rollout.
evidence: reverse(sort_by(rollouts[?latency_s >= p90], &latency_s))
fix: Shorten the largest part.
policy_fix:
  - message: If long episodes are intended, extend envlint:agentic or raise the limit.
fix_if:
  - {if: *outside, message: "Find what the quoted rollouts wait for before or after their turns, such as a sandbox that starts or stops."}
examples:
  bad: |
    reasoning_effort = "high"  # 45 s a rollout, for sums of two numbers
  good: |
    reasoning_effort = "low"  # 4 s
tests:
  - {name: over ten minutes, given: {rollouts: [{latency_s: 601, repeat: 20}]}, expect: error}
  - {name: ten minutes, given: {rollouts: [{latency_s: 600, repeat: 20}]}, expect: warning}
  - name: over 20 s, mostly scoring
    given: {rollouts: [{latency_s: 21, model_s: 2.1, scoring_s: 18.9, repeat: 20}]}
    expect: warning
    says: scoring 90%
  - {name: an agent takes two minutes, given: {rollouts: [{latency_s: 120, turns: 5, repeat: 20}]}, expect: note}
  - {name: an agent takes ten, given: {rollouts: [{latency_s: 601, turns: 5, repeat: 20}]}, expect: warning}
  - {name: a policy's value holds for agents too, params: {warn_s: 20}, given: {rollouts: [{latency_s: 21, turns: 5, repeat: 20}]}, expect: warning}
  - {name: 20 s, given: {rollouts: [{latency_s: 20, repeat: 20}]}, expect: note}
  - {name: over 10 s, given: {rollouts: [{latency_s: 10.5, repeat: 20}]}, expect: note}
  - {name: 10 s, given: {rollouts: [{latency_s: 10, repeat: 20}]}, expect: pass}
  - name: a few take hours
    given: {rollouts: [{latency_s: 7200, repeat: 4}, {repeat: 16}]}
    expect: error
    evidence: &slowest rollouts[?latency_s > `1`]
  - name: a few wait outside the recorded phases
    given: {rollouts: [{latency_s: 200, generation_s: 5, model_s: 5, repeat: 4}, {repeat: 16}]}
    expect: warning
    evidence: *slowest
    advises: before or after their turns
  - name: a few take a minute
    given: {rollouts: [{latency_s: 60, repeat: 4}, {repeat: 16}]}
    expect: note
    evidence: *slowest
    advises: Shorten the largest part
