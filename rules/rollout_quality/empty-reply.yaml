summary: Rollouts have no reply at all
topic: empty replies
help: |
  A reasoning model may have spent the cap on thinking, a failed call may have been swallowed, or the
  writer of the file may have lost the messages. An empty last message after real turns is common, and
  counts only if it is unpaid and has reasoning beside it.
params:
  warn_frac: {default: 0.05, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  silent: rollouts[?!finished && !interrupted && (empty || chars == `0` && reasoning_chars > `0` && !paid && (ends_on || '') == 'reply')]
  lost: silent[?turns == `0`]
  cap: run.max_tokens
  capped: silent[?truncated || output_tokens >= (max_tokens || cap)] || `[]`
  misfiled: silent[?reasoning_chars > `0` && !truncated] || `[]`
cases:
  - if: share(silent) > fail_frac and share_at_least(silent, rollouts, confidence) > fail_frac
    severity: error
    means: >-
      More than `fail_frac` of the rollouts, at `confidence`, have no text and no tool call, and no error,
      time limit or full context to say why.
    message: &seen "{len(silent)} of {count(rollouts, 'rollout')} ({share(silent):.0%}) end with no text, no tool call and no error."
  - if: share(silent) > warn_frac
    severity: warning
    means: More than `warn_frac` of the rollouts are empty in that way.
    message: *seen
details:
  - {if: misfiled, message: "{len(misfiled)} are not flagged as cut off, and have all their text in the reasoning field."}
  - {if: lost, message: "{len(lost)} have no message at all, so the file may have lost the replies."}
  - {if: capped, message: "{len(capped)} used up the token cap."}
evidence: silent
fix: Look at the endpoint's raw response to one of them. A model that reasons in hiding may have used up the token cap.
fix_if:
  - {if: "share(capped, silent) >= 0.5", message: "Raise max tokens, or lower the reasoning effort."}
  - {if: "share(misfiled, silent) >= 0.5", message: "Check that the server's reasoning parser matches the model's chat template."}
  - {if: "share(lost, silent) >= 0.5", message: "Check what saves the results, and whether the environment swallows failed calls."}
outgrown: true
examples:
  bad: |
    max_tokens = 256  # the reasoning uses them all, and the reply is ""
  good: |
    max_tokens = 4096
tests:
  - name: half
    given: {rollouts: [{text: "", reward: 0, repeat: 80}, {repeat: 80}]}
    expect: error
    evidence: rollouts[?text == '']
    advises: raw response
  - name: a quarter, on the observed share
    given: {rollouts: [{text: "", reward: 0, repeat: 40}, {repeat: 120}]}
    params: {confidence: 0.5}
    expect: warning
  - name: just over 5%
    given: {rollouts: [{text: " ", reward: 0, repeat: 9}, {repeat: 151}]}
    expect: warning
    evidence: rollouts[?sample < `9` && rollout == `0`]
  - {name: 5%, given: {rollouts: [{text: "", reward: 0, repeat: 8}, {repeat: 152}]}, expect: pass}
  - {name: errors, given: {rollouts: [{error: ModelError, repeat: 80}, {repeat: 80}]}, expect: pass}
  - name: only the last message is empty
    given:
      rollouts:
        - messages: [{role: assistant, content: Hello.}, {role: user, content: Bye.}, {role: assistant, content: ""}]
          repeat: 20
    expect: pass
  - name: hidden reasoning uses up the cap
    given: {run: {max_tokens: 100}, rollouts: [{text: "", reward: 0, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: Raise max tokens
  - name: the reply is filed as reasoning
    given: {rollouts: [{messages: [{role: assistant, content: "", reasoning_content: It is $gold.}], reward: 0, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: reasoning parser
  - name: the file lost the messages
    given: {rollouts: [{messages: [], reward: 0, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: what saves the results
