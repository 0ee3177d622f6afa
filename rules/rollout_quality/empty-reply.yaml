summary: Rollouts have no reply at all
help: |
  These have no text and no tool call in any turn, and no error to say why. A reasoning model may have
  spent the cap on thinking, a failed call may have been swallowed, or the writer of the file may have
  lost the messages. An empty last message after real turns is common, and is not counted.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  silent: rollouts[?empty && !interrupted]
  lost: silent[?turns == `0` && paid]
  cap: run.max_tokens
cases:
  - if: share(silent) > fail_frac and share_at_least(silent, rollouts, confidence) > fail_frac
    severity: error
    message: &seen "{len(silent)} of {count(rollouts, 'rollout')} ({share(silent):.0%}) have no text, no tool call and no error."
  - if: share(silent) > warn_frac
    severity: warning
    message: *seen
details:
  - if: share(silent) > fail_frac and share_at_least(silent, rollouts, confidence) <= fail_frac
    message: Only the small sample keeps this from failing.
  - {if: lost, message: "{len(lost)} were paid with no message saved, so the file may have lost the replies."}
  - {if: cap, message: "The token cap is {cap}, which hidden reasoning can use up."}
evidence: silent
fix: Raise max tokens if the model reasons first. Otherwise check the endpoint's raw response, and what saves the results.
explains_if:
  rollout_quality/saturation: &mostly share(silent) >= 0.5
  rollout_quality/flat-groups: *mostly
tests:
  - {name: half, given: {rollouts: [{text: "", reward: 0, repeat: 80}, {repeat: 80}]}, expect: error}
  - name: a quarter, on the observed share
    given: {rollouts: [{text: "", reward: 0, repeat: 40}, {repeat: 120}]}
    params: {confidence: 0.5}
    expect: warning
  - {name: just over 5%, given: {rollouts: [{text: " ", reward: 0, repeat: 9}, {repeat: 151}]}, expect: warning}
  - {name: 5%, given: {rollouts: [{text: "", reward: 0, repeat: 8}, {repeat: 152}]}, expect: pass}
  - {name: errors, given: {rollouts: [{error: ModelError, repeat: 80}, {repeat: 80}]}, expect: pass}
  - name: only the last message is empty
    given:
      rollouts:
        - messages: [{role: assistant, content: Hello.}, {role: user, content: Bye.}, {role: assistant, content: ""}]
          repeat: 20
    expect: pass
