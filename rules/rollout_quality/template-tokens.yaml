summary: Replies hold the chat template's own tokens
topic: template tokens
help: |
  A token such as `<|im_end|>` in a reply means that the server uses the wrong template or stop tokens,
  or decodes special tokens. It breaks any check that is anchored at the end of the reply, and the model
  may go on to write the next turn itself. A token in code or in quotes is not counted, and neither is
  one in a run whose prompts keep such tokens too.
params:
  warn_frac: {default: 0.05, stricter: lower}
  min_rollouts: {default: 2, stricter: lower}
let:
  tainted: rollouts[?template_token]
  tokens: tally(tainted[].template_token)[].value
  run_on: tainted[?writes_next_turn]
  clean: rollouts[?finished && !template_token]
  harmed: rewards[?role == 'format' && highest == `0`] || rollouts[?(correct || `false`) && paid == false]
cases:
  - if: tainted and not clean and len(tokens) == 1 and paid_rollouts and not harmed and (share(run_on) < warn_frac or len(tainted) < min_rollouts)
    severity: note
    means: >-
      Every finished reply holds one and the same token, the rewards show no harm, and under
      `warn_frac` of the rollouts go on to write the next turn, or they are under `min_rollouts`.
    message: Every reply holds {tokens}, and the rewards show no harm, so the producer may keep it by design.
    fix: Nothing, if the reward functions see the replies without it.
  - if: share(tainted) >= warn_frac and len(tainted) >= min_rollouts
    severity: warning
    means: >-
      At least `warn_frac` of the rollouts, and `min_rollouts` or more, have a template token in their
      last reply.
    message: "{len(tainted)} of {count(rollouts, 'rollout')} ({share(tainted):.0%}) have a template token in their reply: {tokens}."
    details: [{if: run_on, message: "{len(run_on)} go on to write the user's next turn."}]
evidence: tainted
quote: reply_end
fix: Serve the model with its own chat template and stop tokens, and skip special tokens when decoding.
explains:
  - rules: [rollout_quality/dead-reward, rollout_quality/format-missed, rollout_quality/correct-unpaid]
    same_rollouts: true
outgrown: true
examples:
  bad: |
    reply = tokenizer.decode(ids)  # "<answer>51</answer><|im_end|>"
  good: |
    reply = tokenizer.decode(ids, skip_special_tokens=True)
tests:
  - name: 5%
    given: {rollouts: [{text: &runs_on '\boxed{$wrong}<|im_end|><|im_start|>user', reward: 0, repeat: 8}, {repeat: 152}]}
    expect: warning
    says: <|im_end|>
    evidence: &tainted rollouts[?contains(text, '<|im_end|>')]
  - {name: under 5%, given: {rollouts: [{text: *runs_on, reward: 0, repeat: 7}, {repeat: 153}]}, expect: pass}
  - {name: one of ten, given: {rollouts: [{text: *runs_on, reward: 0}, {repeat: 9}]}, expect: pass}
  - name: the producer keeps the stop token
    given:
      rollouts:
        - {text: &right '\boxed{$gold}<|im_end|>', reward: 1, repeat: 40}
        - {text: &wrong '\boxed{$wrong}<|im_end|>', reward: 0, repeat: 40}
        - {error: ModelError}
    expect: note
    evidence: *tainted
  - name: only the replies that were cut off hold it
    given: {rollouts: [{text: 'So<|im_end|> we', truncated: true, reward: 0, repeat: 90}, {repeat: 70}]}
    expect: warning
  - name: every reply goes on as the user, and is paid all the same
    given: {rollouts: [{text: '\boxed{$gold}<end_of_turn><start_of_turn>user Thanks', reward: 1, repeat: 40}]}
    expect: warning
    says: 40 go on to write
  - name: the stop token breaks a format check
    given:
      rollouts:
        - {text: *right, reward: 1, metrics: {correct: 1, format: 0}, repeat: 40}
        - {text: *wrong, reward: 0, metrics: {correct: 0, format: 0}, repeat: 40}
    expect: warning
    explains: [rollout_quality/dead-reward]
  - name: it breaks the parser
    given: {rollouts: [{text: *right, reward: 0, repeat: 40}, {repeat: 120}]}
    expect: warning
    explains: [rollout_quality/correct-unpaid]
  - name: the model writes the next turn in place of an answer
    given: {rollouts: [{text: Let me add them.<|im_end|><|im_start|>user Go on., reward: 0, repeat: 60}, {repeat: 100}]}
    expect: warning
    explains: [rollout_quality/format-missed]
  - {name: a token in code, given: {rollouts: [{text: 'A turn ends with `<|im_end|>`.', repeat: 160}]}, expect: pass}
  - {name: a task about such tokens, given: {rollouts: [{prompt: "Explain <|im_end|>, part $task.", text: *runs_on, repeat: 160}]}, expect: pass}
