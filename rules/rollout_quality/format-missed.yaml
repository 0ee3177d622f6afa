summary: Finished replies often miss the stated format
topic: missed formats
help: |
  If the model often finishes without the marker that the prompt asks for, and is not paid, the reward
  mostly measures formatting. The instruction may be buried or unclear; a very small model may also just
  be unable to follow it. Replies that were cut short are left out.
params:
  warn_frac: {default: 0.30, stricter: lower, description: Of the finished rollouts}
  min_rollouts: {default: 3, stricter: lower}
let:
  with_format: scored_replies[?meets_format != null]
  missed: scored_replies[?meets_format == false && !paid && !ends_abruptly && !unparsed_call]
  paid_with: paid_replies[?meets_format != false]
  unclosed: missed[?open_thinking]
  unpaid_in_format: scored_replies[?correct && meets_format != false && !paid]
when: with_format
cases:
  - if: len(missed) >= min_rollouts and share(missed, scored_replies) >= warn_frac and len(paid_with) >= len(paid_replies) / 2
    severity: warning
    means: >-
      At least `warn_frac` of the finished replies, and `min_rollouts` or more, lack the stated format and
      go unpaid, while at least half of the paid replies keep to it.
    message: >-
      {len(missed)} of {count(scored_replies, 'finished rollout')} ({share(missed, scored_replies):.0%}) lack the
      format that the prompt asks for, and went unpaid.
details:
  - {if: unclosed, message: "{len(unclosed)} never close their thinking tag."}
  - {if: asked_formats and len(unclosed) < len(missed), message: "It asks for {asked_formats}."}
evidence: missed
contrast: paid_with
fix: Put the format last in the prompt with an example, or let the parser accept what the model writes.
fix_if:
  - {if: "share(unclosed, missed) > 0.5", message: "Show the closing tag in the prompt's example, or let the parser accept an answer without it."}
explains:
  - {rules: [rollout_quality/correct-unpaid], if: not unpaid_in_format}
outgrown: true
examples:
  bad: |
    Use answer tags. [two pages of rules] How many moves are left?
  good: |
    [two pages of rules] How many moves are left? End like this: <answer>3</answer>
tests:
  - name: 30% miss it
    given: {rollouts: [{text: It is $wrong., reward: 0, repeat: 48}, {repeat: 112}]}
    expect: warning
    evidence: rollouts[?starts_with(text, 'It is')]
    contrast: rollouts[?reward == `1`]
    advises: Put the format last
  - name: right answers miss it
    given: {rollouts: [&unboxed {text: The answer is $gold., reward: 0, repeat: 60}, {repeat: 100}]}
    expect: warning
    explains: [rollout_quality/correct-unpaid]
  - name: right answers that keep to it are unpaid too
    given: {rollouts: [*unboxed, {text: '\boxed{$gold}', reward: 0, repeat: 4}, {repeat: 96}]}
    expect: warning
    explains: []
  - name: the thinking is never closed
    given: {rollouts: [{text: '<think>Adding gives \boxed{$wrong}', reward: 0, repeat: 60}, {repeat: 100}]}
    expect: warning
    advises: the closing tag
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
