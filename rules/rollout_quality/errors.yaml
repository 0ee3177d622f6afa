summary: Rollouts end in an error
help: |
  An errored rollout usually scores like a wrong answer, so the model is punished for something it
  did not do. A stray provider error is normal; errors on most rollouts always fail. A legacy reward
  function that raises leaves no error behind, so this rule cannot see one.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.50, stricter: lower}
let:
  failed: rollouts[?error]
  classes: tally(failed[].error)[:3].join(' ', [to_string(count), value])
  words: tally(failed[].error_message)[0].value
  rise_z: baseline.change.error_frac.z
cases:
  - if: share(failed) > fail_frac
    severity: error
    message: &rate "{len(failed)} of {count(rollouts, 'rollout')} ({share(failed):.0%}) ended in an error: {classes}."
  - if: share(failed) > warn_frac
    severity: warning
    message: *rate
details:
  - if: >-
      contains(words, 'Connection') or contains(words, 'Authentication') or contains(words, 'RateLimit')
      or contains(words, ' 401') or contains(words, ' 402') or contains(words, ' 403')
      or contains(words, ' 404') or contains(words, ' 429') or contains(words, ' 503')
    message: The commonest is about reaching the model, so suspect the run's endpoint, key or quota before the environment.
evidence: "[failed[?error_message == words], failed[?error_message != words]][]"
fix: Remove the cause that the error names, and run again.
explains_if:
  rollout_quality/regression: rise_z > 2
  rollout_quality/saturation: &mostly share(failed) > 0.5
  rollout_quality/flat-groups: *mostly
tests:
  - name: just over half fail
    given: {rollouts: [{error: ToolError, repeat: 81}, {repeat: 79}]}
    expect: error
  - name: half fail, on a refused key
    given: {rollouts: [{error: "ModelError: Error code: 401", repeat: 80}, {repeat: 80}]}
    expect: warning
    says: endpoint, key or quota
  - name: just over 5% fail
    given: {rollouts: [{error: ToolError, repeat: 9}, {repeat: 151}]}
    expect: warning
  - name: 5% fail
    given: {rollouts: [{error: ToolError, repeat: 8}, {repeat: 152}]}
    expect: pass
  - {name: the format has no errors, given: {unrecorded: [error]}, expect: not_checked}
