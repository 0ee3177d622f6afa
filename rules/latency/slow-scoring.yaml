summary: Scoring takes much of the time
topic: time in scoring
help: |
  The GPUs idle while a reward function waits for a judge, a sandbox or a lock. In 95% of public runs
  scoring is under 12% of the time. A large share of a quick rollout is harmless.
params:
  warn_frac: {default: 0.30, stricter: lower}
  min_median_s: {default: 1, stricter: lower}
let:
  scoring_s: sum(rollouts[].scoring_s)
  median_s: percentile(rollouts[].scoring_s, `0.5`)
cases:
  - if: scoring_s / total_s >= warn_frac and median_s >= min_median_s
    severity: warning
    means: >-
      Scoring takes at least `warn_frac` of all the time, and at least `min_median_s` seconds of the
      median rollout.
    message: Scoring takes {scoring_s / total_s:.0%} of the time, typically {seconds(median_s)} a rollout.
evidence: rollouts[?scoring_s >= median_s]
fix: Make the reward functions asynchronous, cache their results, or use a quicker judge.
explains:
  - {rules: [latency/slow-mean, latency/slow-for-output], if: scoring_s > total_s / 2}
examples:
  bad: |
    verdicts = [await judge(reply, each) for each in criteria]
  good: |
    verdicts = await asyncio.gather(*(judge(reply, each) for each in criteria))
tests:
  - {name: 30% and 3 s, given: {rollouts: [{latency_s: 10, scoring_s: 3, repeat: 20}]}, expect: warning}
  - {name: 29%, given: {rollouts: [{latency_s: 10, scoring_s: 2.9, repeat: 20}]}, expect: pass}
  - {name: one second, given: {rollouts: [{latency_s: 2, scoring_s: 1, repeat: 20}]}, expect: warning}
  - {name: under a second, given: {rollouts: [{latency_s: 1, scoring_s: 0.9, repeat: 20}]}, expect: pass}
  - {name: no phases, given: {unrecorded: [phases]}, expect: not_checked}
  - name: a judge takes most of a minute
    given: {rollouts: [{latency_s: 60, scoring_s: 50, repeat: 15}, {repeat: 5}]}
    expect: warning
    evidence: rollouts[?scoring_s == `50`]
    explains: [latency/slow-for-output, latency/slow-mean]
  - name: a third of a minute does not explain the whole
    given: {rollouts: [{latency_s: 60, scoring_s: 20, repeat: 20}]}
    expect: warning
    explains: []
