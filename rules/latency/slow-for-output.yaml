summary: Rollouts are slow for how little the model writes
topic: speed for the output
help: |
  Any served model writes more than 5 tokens a second, so a slower rollout is waiting for something
  else: a grader, a tool, a queue, or reasoning that the count leaves out. This works on files that do not split time by phase.
params:
  min_p50_s: {default: 30, stricter: lower}
  warn_tokens_per_s: {default: 5, stricter: higher}
let:
  counted: rollouts[?!interrupted && output_tokens != null && latency_s != null]
  tokens: percentile(counted[].output_tokens, `0.5`)
  typical_s: percentile(counted[].latency_s, `0.5`)
cases:
  - if: stats.timing.p50_s > min_p50_s and counted and tokens / typical_s < warn_tokens_per_s
    severity: warning
    means: >-
      The median rollout takes over `min_p50_s` seconds, and writes fewer than `warn_tokens_per_s` tokens
      for each of them.
    message: >-
      A typical rollout takes {seconds(typical_s)} to write {tokens:,.0f} tokens, which is
      {tokens / typical_s:.1f} a second. The recorded output does not explain the time.
evidence: counted[?latency_s >= typical_s]
fix: Time the reward functions and the tools, and check whether requests queue at the server or its count leaves out reasoning.
explains: [latency/slow-mean]
examples:
  bad: |
    async def lookup(key):
        return requests.get(URL + key).text  # blocks every other rollout too
  good: |
    async def lookup(key):
        return (await client.get(URL + key)).text
tests:
  - name: under 5 tokens a second
    given: {rollouts: [{latency_s: 31, output_tokens: 150, repeat: 20}, {repeat: 4}]}
    expect: warning
    evidence: rollouts[?latency_s == `31`]
    explains: [latency/slow-mean]
  - name: 5 tokens a second
    given: {rollouts: [{latency_s: 31, output_tokens: 155, repeat: 20}]}
    expect: pass
  - name: no more than 30 s
    given: {rollouts: [{latency_s: 30, output_tokens: 10, repeat: 20}]}
    expect: pass
  - name: slow, with no token counts
    given: {rollouts: [{latency_s: 60, repeat: 20}], unrecorded: [output_tokens]}
    expect: not_checked
