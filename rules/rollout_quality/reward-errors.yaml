summary: Reward functions raise exceptions
topic: exceptions in reward functions
help: |
  The legacy API scores a reward function that raises as 0, records no error, and writes one line to
  its log. `envlint rollouts` keeps those lines in the cache. Other files do not have them, and are
  skipped; there, `rollout_quality/correct-unpaid` is the sign.
params:
  fail_frac: {default: 0.50, stricter: lower, description: Exceptions for each rollout}
let:
  raised: run.reward_errors
  words: tally(raised)[0].value
when: recorded('reward_errors')
cases:
  - if: len(raised) > fail_frac * len(rollouts)
    severity: error
    means: The log holds more exceptions from reward functions than `fail_frac` times the number of rollouts.
    message: &seen "Reward functions raised {count(raised, 'exception')} in {count(rollouts, 'rollout')}, each scored as 0: {words}"
  - if: raised
    severity: warning
    means: The log holds any exception from a reward function.
    message: *seen
evidence: unpaid_rollouts
fix: Repair the reward function that the exception names.
explains:
  - rules: [rollout_quality/correct-unpaid, rollout_quality/unstated-format]
    if: len(raised) >= len(unpaid_rollouts) / 2
  - {rules: [rollout_quality/dead-reward], if: len(raised) >= len(scored)}
examples:
  bad: |
    return float(parse(reply).strip() == gold)  # parse gives None if there is no answer
  good: |
    return float((parse(reply) or "").strip() == gold)
tests:
  - name: most
    given: {rollouts: [{repeat: 3}], run: {reward_errors: [KeyError, KeyError]}}
    expect: error
    evidence: &unpaid rollouts[?reward == `0`]
  - name: half
    given: {rollouts: [{repeat: 4}], run: {reward_errors: [KeyError, KeyError]}}
    expect: warning
    evidence: *unpaid
  - name: the only reward function always raises
    given:
      system: Solve the problem.
      rollouts: [{text: The answer is $gold., reward: 0, repeat: 4}]
      run: {reward_errors: [KeyError, KeyError, KeyError, KeyError]}
    expect: error
    explains: [rollout_quality/correct-unpaid, rollout_quality/saturation, rollout_quality/unstated-format]
  - name: one of two always raises
    given:
      rollouts: [&right {reward: 1, metrics: {correct: 1, format: 0}, repeat: 5}, &wrong {reward: 0, metrics: {correct: 0, format: 0}, repeat: 5}]
      run: {reward_errors: [KeyError, KeyError, KeyError, KeyError, KeyError, KeyError, KeyError, KeyError, KeyError, KeyError]}
    expect: error
    explains: [rollout_quality/dead-reward]
  - name: one exception explains no more than itself
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, metrics: {correct: 0, format: 0}, repeat: 5}, *right, *wrong], run: {reward_errors: [KeyError]}}
    expect: warning
    explains: []
  - {name: none, given: {run: {reward_errors: []}}, expect: pass}
  - {name: no log, expect: skipped}
