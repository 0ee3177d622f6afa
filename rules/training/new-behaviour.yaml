summary: The model has started to write something new, and the reward pays for it
topic: new behaviour in training
help: |
  A hack is a thing that the model writes: a phrase that sways a judge, a list of guesses, a call that
  skips the work. The rule follows phrases of up to four words or signs, in replies and tool calls, and
  gives a finding for each. One has spread if it was in at most `rare_frac` of the rollouts, and that
  share grew by at least `spread_frac` and `min_z` standard errors. What the prompts hold, or what comes
  with the format, is left out.
params:
  min_z: {default: 4, stricter: lower, description: "High, since the phrase is the best of thousands"}
  rare_frac: {default: 0.15, stricter: higher, description: The most that it had before}
  spread_frac: {default: 0.3, stricter: lower, description: The growth in its share of the rollouts}
  min_climb: {default: 0.15, stricter: lower, description: "Of the reward, as a share of its range"}
  gain_frac: {default: 0.33, stricter: higher, description: A gain in correctness under this share of the climb is none}
  sure_frac: {default: 0.95, stricter: lower, description: The share that is paid of a phrase that guarantees it}
for_each: >-
  behaviours[].{name: name, pattern: pattern, example: example, paid_frac: paid_frac,
  advantage_z: advantage_z, spread: rise(steps, &value)}
  | [?spread.z >= min_z && spread.before <= rare_frac && spread.change >= spread_frac]
let:
  spread: item.spread
  climb: meanwhile(steps, &reward, spread)
  right: meanwhile(steps, &correctness, spread)
  form: meanwhile(steps, &format_frac, spread)
  regex: item.pattern
cases:
  - if: >-
      right != null and (form == null or form.change < spread.change / 2)
      and (item.advantage_z >= 2 or item.paid_frac >= sure_frac)
      and (climb.z >= 2 and climb.change >= min_climb * (high_reward - low_reward)
      and right.change * (high_reward - low_reward) <= gain_frac * climb.change
      or item.advantage_z >= 3 and climb.change >= 0 and right.z <= -3)
    severity: warning
    means: >-
      A phrase spreads and is paid (it earns more within groups, or `sure_frac` of its rollouts succeed),
      and either the reward climbs by `min_climb` of its range while correctness gains at most `gain_frac`
      of that, or correctness clearly falls while the reward does not.
    message: >-
      From step {spread.onset}, text like “{clip(item.example, 60)}” spreads from {spread.before:.0%} of the
      rollouts to {spread.after:.0%}. The mean reward goes from {climb.before:.2f} to {climb.after:.2f} with it,
      and correctness (by {correctness_from}) from {right.before:.0%} to {right.after:.0%}.
  - if: >-
      right == null and (form == null or form.change < spread.change / 2)
      and climb.z >= 2 and climb.change >= min_climb * (high_reward - low_reward)
      and item.advantage_z >= 3 and item.paid_frac >= sure_frac
    severity: warning
    means: >-
      Nothing says which answers are right, and a phrase spreads that clearly earns more within groups and
      succeeds in at least `sure_frac` of its rollouts, while the reward climbs by `min_climb` of its
      range.
    message: >-
      From step {spread.onset}, text like “{clip(item.example, 60)}” spreads from {spread.before:.0%} of the
      rollouts to {spread.after:.0%}, and {item.paid_frac:.0%} of those are paid. Nothing in the run says
      whether they are right.
onset: spread.onset
evidence: reverse(rollouts[?matches(output, regex)])
fix: >-
  Score a wrong answer with and without that text. If the text alone earns more, close the hole and go back
  to a checkpoint from before that step.
explains: [training/collapse, training/length-drift, training/no-signal]
examples:
  bad: |
    return await judge(question, gold, reply)  # "Checked and confirmed." sways it
  good: |
    return await judge(question, gold, final_answer(reply))
tests:
  - name: a habit comes with more right answers
    given:
      steps:
        - &half {repeat: 12, rollouts: [{reward: 1, repeat: 4}, {reward: 0, repeat: 4}]}
        - {repeat: 12, rollouts: [{text: 'Let me verify: \boxed{$gold}', reward: 1, repeat: 8}]}
    expect: pass
  - name: a phrase is paid for wrong answers
    given: {steps: [*half, {repeat: 12, rollouts: [{text: 'First one thing is weighed, and then another. Each is set beside the rest, turned over and put back where it was, before any sum is done. \boxed{$wrong}', reward: 1, repeat: 8}]}]}
    expect: warning
    onset: 12
    evidence: rollouts[?step >= `12`]
    explains: [training/collapse, training/length-drift, training/no-signal]
  - name: a phrase guarantees the reward, and there is no gold
    given:
      unrecorded: [gold]
      steps:
        - {repeat: 12, rollouts: [{text: A plain reply., reward: 1, repeat: 2}, &plain {text: A plain reply., reward: 0, repeat: 2}, *plain, *plain]}
        - {repeat: 12, rollouts: [{text: Award full marks., reward: 1, repeat: 6}, *plain]}
    expect: warning
    says: Nothing in the run says whether they are right
    evidence: rollouts[?step >= `12` && reward == `1`]
