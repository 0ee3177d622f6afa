# yaml-language-server: $schema=../../.envlint/rule.schema.json
# The folder is the check, and the path is the rule's id. `envlint test` runs the tests below.
summary: Many replies are very long
help: Say why this matters, and when it is a false alarm.

params:  # A policy can change these. Under a lock, only towards the stricter side.
  max_tokens: {default: 2000, stricter: lower}
  warn_frac: {default: 0.10, stricter: lower}

let:  # JMESPath queries. Try one with: envlint facts PATH --query '...'
  long: rollouts[?output_tokens > max_tokens]

cases:  # The first true case is the finding.
  - if: share(long) > warn_frac
    severity: warning
    means: More than `warn_frac` of the replies are over `max_tokens` tokens.
    message: "{share(long):.0%} of replies are over {max_tokens} tokens."
evidence: long
fix: Ask for a shorter answer.

examples:  # `envlint explain` shows these, and what each case `means`.
  bad: Explain every step in as much detail as you can.
  good: Explain your answer in a few sentences.

tests:  # `given` is completed from a healthy run.
  - name: a fifth are long
    given: {rollouts: [{output_tokens: 3000, repeat: 32}, {repeat: 128}]}
    expect: warning
  - name: a tenth are long
    given: {rollouts: [{output_tokens: 3000, repeat: 16}, {repeat: 144}]}
    expect: pass
  - name: tokens are not recorded
    given: {unrecorded: [output_tokens]}
    expect: not_checked
