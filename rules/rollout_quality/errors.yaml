summary: Rollouts end in an error
topic: errors
help: |
  An errored rollout usually scores like a wrong answer, so the model is punished for something it did
  not do. A stray provider error is normal. A legacy reward function that raises leaves no error behind,
  so this rule cannot see one.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.50, stricter: lower}
  sandbox_pattern: {default: 'sandbox|container|docker|tunnel|toolerror|toolcall', description: For the advice only}
  grader_pattern: {default: 'judge|rubric|reward|grader|scoring', description: For the advice only}
  endpoint_pattern:
    default: '^(?:model|provider|api|auth|ratelimit).*(?:connect|authent|rate.?limit|\b(?:40[1-4]|429|503)\b)'
    description: For the advice only
let:
  usual: errored[?error_message == words]
  words: tally(errored[].error_message)[0].value
  kind: lower(join(' ', [usual[0].error || '', words || '']))
cases:
  - if: share(errored) > fail_frac
    severity: error
    means: More than `fail_frac` of the rollouts end in an error, however small the run.
    message: &rate "{len(errored)} of {count(rollouts, 'rollout')} ({share(errored):.0%}) ended in an error: {error_classes}."
  - if: share(errored) > warn_frac
    severity: warning
    means: More than `warn_frac` of the rollouts end in an error.
    message: *rate
details:
  - if: &of_model not matches(kind, sandbox_pattern) and not matches(kind, grader_pattern) and matches(kind, endpoint_pattern)
    message: The commonest is about reaching the model, so suspect the run's endpoint, key or quota before the environment.
evidence: "[usual, errored[?error_message != words]][]"
fix: Remove the cause that the error names, and run again.
fix_if:
  - {if: "matches(kind, sandbox_pattern)", message: "The commonest error is the sandbox's or a tool's. Check that service's quota, credentials and health."}
  - {if: "matches(kind, grader_pattern)", message: "The commonest error is the grader's. Repair it, or the judge that it calls."}
  - {if: *of_model, message: "Check the endpoint's address, key and quota, or lower the concurrency, and run again."}
examples:
  bad: |
    move = json.loads(reply)["move"]  # a malformed move ends the rollout in an error
  good: |
    move = parse_move(reply)
    if move is None:
        return 'Send a move such as {"move": "e4"}.'
tests:
  - name: just over half fail
    given: {rollouts: [{error: ToolError, repeat: 81}, {repeat: 79}]}
    expect: error
    evidence: rollouts[?error]
    advises: the sandbox's or a tool's
  - name: half fail, on a refused key
    given: {rollouts: [{error: "ModelError: Error code: 401", repeat: 80}, {repeat: 80}]}
    expect: warning
    says: endpoint, key or quota
    evidence: rollouts[?error]
    advises: the endpoint's address
  - name: the judge's key is refused
    given: {rollouts: [{error: "APIError: the judge returned 401", repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: the grader's
  - name: they are new since the baseline
    given: {rollouts: [{error: ValueError, repeat: 40}, {repeat: 120}]}
    baseline: {}
    expect: warning
    advises: Remove the cause
    explains: [rollout_quality/regression]
  - name: just over 5% fail
    given: {rollouts: [{error: ToolError, repeat: 9}, {repeat: 151}]}
    expect: warning
  - name: 5% fail
    given: {rollouts: [{error: ToolError, repeat: 8}, {repeat: 152}]}
    expect: pass
  - {name: the format has no errors, given: {unrecorded: [error]}, expect: not_checked}
