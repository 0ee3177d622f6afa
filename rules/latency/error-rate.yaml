summary: Many rollouts end in an error
help: |
  A failed rollout costs its time, retries included, and trains nothing. A stray provider error is
  normal, so the warning starts above 5%. Errors on most rollouts always fail, however small the run.
  A refused key, an empty quota or a dead endpoint is a fault of the run, not of the environment.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.50, stricter: lower}
  quick_s: {default: 20, stricter: lower, description: Errors explain a slow mean only if the rest take less}
let:
  failed: rollouts[?error]
  classes: tally(failed[].error)[:3].join(' ', [to_string(count), value])
  failed_s: sum(failed[].latency_s)
  total_s: sum(rollouts[].latency_s)
  others_s: avg(rollouts[?!error].latency_s) || `0`
  late: rollouts[?timed_out]
  failed_late: failed[?timed_out]
cases:
  - if: share(failed) > fail_frac
    severity: error
    message: &rate "{len(failed)} of {count(rollouts, 'rollout')} ({share(failed):.0%}) ended in an error: {classes}."
  - if: share(failed) > warn_frac
    severity: warning
    message: *rate
details:
  - message: They took {failed_s / total_s:.0%} of the time, and the latency figures include them.
evidence: failed
fix: Remove the cause that the error names and run again; until then the latency figures mean little.
explains_if:
  latency/slow-mean: others_s <= quick_s
  latency/heavy-tail: &most_of_the_time failed_s > total_s / 2
  latency/stragglers: *most_of_the_time
  latency/timeouts: share(failed_late, late) > 0.5
tests:
  - name: just over half fail
    given: {rollouts: [{error: ModelError, repeat: 81}, {repeat: 79}]}
    expect: error
    says: 81 ModelError
  - name: half fail
    given: {rollouts: [{error: ModelError, repeat: 80}, {repeat: 80}]}
    expect: warning
  - name: just over 5% fail
    given: {rollouts: [{error: ModelError, repeat: 9}, {repeat: 151}]}
    expect: warning
  - name: 5% fail
    given: {rollouts: [{error: ModelError, repeat: 8}, {repeat: 152}]}
    expect: pass
  - name: the format has no errors
    given: {unrecorded: [error]}
    expect: not_checked
