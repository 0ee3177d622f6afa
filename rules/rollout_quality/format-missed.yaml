summary: Finished replies often miss the stated format
help: |
  If the model often finishes without the marker that the prompt asks for, and is not paid, the reward
  mostly measures formatting. The instruction may be buried or unclear; a very small model may also
  just be unable to follow it. Replies that were cut short are left out. The rule stays quiet if most
  paid replies lack the marker too, since the reward then does not need it.
params:
  warn_frac: {default: 0.30, stricter: lower, description: Of the finished rollouts}
  min_rollouts: {default: 3, stricter: lower}
let:
  asked: distinct([samples[].system_formats[], samples[].user_formats[]][])
  replies: rollouts[?finished && paid != null]
  judged: replies[?meets_format != null]
  missed: replies[?meets_format == false && !paid && !ends_abruptly && !unparsed_call]
  paid_with: replies[?paid && meets_format != false]
  paid_without: replies[?paid && meets_format == false]
  unpaid_in_format: replies[?correct && meets_format != false && !paid]
when: judged
cases:
  - if: len(missed) >= min_rollouts and share(missed, replies) >= warn_frac and len(paid_without) <= len(paid_with)
    severity: warning
    message: >-
      {len(missed)} of {count(replies, 'finished rollout')} ({share(missed, replies):.0%}) lack the
      format that the prompt asks for, and went unpaid.
details:
  - {if: asked, message: "It asks for {asked}."}
evidence: missed
contrast: paid_with
fix: Put the format last in the prompt with an example, or let the parser accept what the model writes.
explains_if:
  rollout_quality/saturation: &mostly share(missed, replies) > 0.5
  rollout_quality/flat-groups: *mostly
  rollout_quality/correct-unpaid: not unpaid_in_format
tests:
  - name: 30% miss it
    given: {rollouts: [{text: It is $wrong., reward: 0, repeat: 48}, {repeat: 112}]}
    expect: warning
  - name: just under 30%
    given: {rollouts: [{text: It is $wrong., reward: 0, repeat: 47}, {repeat: 113}]}
    expect: pass
  - name: two rollouts
    given: {rollouts: [{text: It is $wrong., reward: 0, repeat: 2}, {repeat: 2}]}
    expect: pass
  - name: a bare number is asked for, and only that is paid
    given:
      system: Reply with only the number.
      rollouts: [{text: The answer is $gold., reward: 0, repeat: 80}, {text: $gold, reward: 1, repeat: 80}]
    expect: warning
  - name: the reward does not need it
    given: {rollouts: [{text: $wrong, reward: 0, repeat: 80}, {text: $gold, reward: 1, repeat: 80}]}
    expect: pass
  - name: they were cut off
    given: {rollouts: [{truncated: true, repeat: 80}, {repeat: 80}]}
    expect: pass
  - {name: no format is stated, given: {system: Solve the problem.}, expect: skipped}
