summary: Replies hold the chat template's own tokens
topic: template tokens
help: |
  A token such as `<|im_end|>` in a reply means that the server uses the wrong template or stop tokens,
  or decodes special tokens. It breaks any check that is anchored at the end of the reply, and the model
  may go on to write the next turn itself. A token in code or in quotes is not counted, and neither is
  one in a run whose prompts keep such tokens too. One stop token on every reply, with no harm to
  the reward, is a note.
params:
  warn_frac: {default: 0.05, stricter: lower}
  min_rollouts: {default: 2, stricter: lower}
let:
  tainted: rollouts[?template_token]
  tokens: tally(tainted[].template_token)[].value
  replies: rollouts[?finished]
  harmed: rewards[?role == 'format' && highest == `0`] || rollouts[?(correct || `false`) && paid == false]
cases:
  - if: tainted and len(tainted) >= len(replies) and len(tokens) == 1 and paid_rollouts and not harmed
    severity: note
    message: Every reply holds {tokens}, and the rewards show no harm, so the producer may keep it by design.
    fix: Nothing, if the reward functions see the replies without it.
  - if: share(tainted) >= warn_frac and len(tainted) >= min_rollouts
    severity: warning
    message: "{len(tainted)} of {count(rollouts, 'rollout')} ({share(tainted):.0%}) have a template token in their reply: {tokens}."
evidence: tainted
quote: reply_end
fix: Serve the model with its own chat template and stop tokens, and skip special tokens when decoding.
may_explain: [rollout_quality/dead-reward, rollout_quality/format-missed, rollout_quality/correct-unpaid]
tests:
  - {name: a sound run, expect: pass}
