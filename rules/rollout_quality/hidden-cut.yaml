summary: Replies look cut off, though no flag says so
topic: hidden cuts
help: |
  Old files have no truncation flag, and a stop sequence or a proxy can cut a reply without setting it.
  A reply ends abruptly if it has no final answer and stops mid-sentence, at a colon or in open markup.
  The count is of suspects; it is not `truncated_frac`. If the best-paid replies end the same way half
  as often, that is the task's style and the first two cases do not hold.
params:
  warn_frac: {default: 0.10, stricter: lower}
  note_frac: {default: 0.05, stricter: lower}
  min_rollouts: {default: 2, stricter: lower}
  min_cap: {default: 32, stricter: lower, description: A pile at fewer tokens is just terse replies}
let:
  # Without a recorded cap, a pile at the longest length stands for it.
  cap: max([run.max_tokens || max(rollouts[].output_tokens) || `0`, min_cap]) || `0`
  suspects: >-
    unpaid_replies[?ends_abruptly || final_answer == null && (turns || `1`) == `1`
    && (output_tokens || `0`) >= (max_tokens || cap || `0`)]
  abrupt: rollouts[?ends_abruptly && !best_paid]
  all_abrupt: rollouts[?ends_abruptly]
  styled: rollouts[?ends_abruptly && best_paid]
  best: rollouts[?finished && best_paid]
  lesser: rollouts[?finished && !best_paid]
  known_cap: run.max_tokens
  short_of_cap: suspects[?output_tokens < known_cap]
cases:
  - if: len(suspects) >= min_rollouts and share(suspects) >= warn_frac and (not styled or share(styled, best) < share(suspects, unpaid_replies) / 2)
    severity: warning
    means: >-
      At least `warn_frac` of the rollouts, and `min_rollouts` or more, are unflagged and unpaid, and end
      abruptly or sit at the token cap (of `min_cap` or more) with no answer.
    message: >-
      {len(suspects)} of {count(rollouts, 'rollout')} are not flagged as truncated, but stop short
      of an answer and went unpaid.
  - if: share(abrupt) >= note_frac and (not styled or share(styled, best) < share(abrupt, lesser) / 2)
    severity: note
    means: At least `note_frac` of the rollouts end abruptly with no flag, and earn less than the top reward.
    message: "{len(abrupt)} of {count(rollouts, 'rollout')} ended as if cut off, with no truncation flag, and earned less than the top reward."
    evidence: abrupt
  - if: not recorded('truncated') and known_cap != null and len(all_abrupt) >= min_rollouts and share(all_abrupt) > 0.9
    severity: note
    means: >-
      The file records a token cap but no truncation flag, and over 90% of the rollouts, and
      `min_rollouts` or more, end abruptly, whatever they earn.
    message: "{len(all_abrupt)} of {count(rollouts, 'rollout')} end as if cut off, the best paid too, and the file has no truncation flag."
    evidence: all_abrupt
details:
  - {if: run.max_tokens, message: "The token cap is {run.max_tokens}."}
evidence: suspects
contrast: paid_replies
fix: Raise max tokens, and check the stop sequences.
fix_if:
  - if: share(short_of_cap, suspects) > 0.5
    message: They stop below the token cap, so check the stop sequences, and any proxy that may end a reply.
outgrown: true
examples:
  bad: |
    stop = ["\n\n"]  # replies end at "Here is my working:"
  good: |
    stop = []
tests:
  - name: a tenth end at a colon
    given: {rollouts: [{text: "Adding them up gives:", reward: 0, repeat: 16}, {repeat: 144}]}
    expect: warning
    evidence: &at_a_colon rollouts[?ends_with(text, ':')]
    contrast: &paid rollouts[?reward == `1`]
  - name: just under a tenth
    given: {rollouts: [{text: "Adding them up gives:", reward: 0, repeat: 15}, {repeat: 145}]}
    expect: note
    evidence: *at_a_colon
    contrast: *paid
  - name: just under 5%
    given: {rollouts: [{text: "Adding them up gives:", reward: 0, repeat: 7}, {repeat: 153}]}
    expect: pass
  - name: the best-paid end that way too
    given: {rollouts: [{text: "Dear reader:", repeat: 160}]}
    expect: pass
  - name: one of five
    given: {rollouts: [{text: <answer>It is, reward: 0}, {repeat: 4}]}
    expect: note
  - name: piled at the cap
    given: {run: {max_tokens: 256}, rollouts: [{text: "One.\nTwo.", output_tokens: 256, reward: 0, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: Raise max tokens
  - name: they end at a colon, far below the cap
    given: {run: {max_tokens: 4096}, rollouts: [{text: "Adding them up gives:", reward: 0, repeat: 20}, {repeat: 140}]}
    expect: warning
    advises: any proxy
  - name: below the cap
    given: {run: {max_tokens: 256}, rollouts: [{text: "One.\nTwo.", output_tokens: 255, reward: 0, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: they are flagged
    given: {rollouts: [{text: "Adding them up gives:", truncated: true, repeat: 80}, {repeat: 80}]}
    expect: pass
  - name: nearly all end that way, in a file with no flag
    given: {unrecorded: [truncated], run: {max_tokens: 256}, rollouts: [{text: "Dear reader:", repeat: 145}, {repeat: 15}]}
    expect: note
    says: the best paid too
    evidence: *at_a_colon
    contrast: *paid
  - name: nine in ten do
    given: {unrecorded: [truncated], run: {max_tokens: 256}, rollouts: [{text: "Dear reader:", repeat: 144}, {repeat: 16}]}
    expect: pass
