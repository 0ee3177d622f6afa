summary: The model is learning to earn the reward without a right answer
topic: the gap between reward and correctness
help: |
  The plainest sign of a hacked reward: the curve looks better than ever, and the model is no more often
  right. Or the curve is level, while paid refusals take the place of attempts. Correctness goes by the gold where replies can be compared with it, and else by a sub-reward. A
  model often learns the format first, which is no fault. An evaluation that stays level may only be too
  hard.
extends:
  - reward-gap/_refusals
  - reward-gap/_takeover
  - reward-gap/_overfit
  - reward-gap/_paid-misses
  - reward-gap/_climb
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  min_climb: {default: 0.25, stricter: lower, description: "As a share of the reward's range"}
  gain_frac: {default: 0.25, stricter: higher, description: A gain in correctness under this share of the climb is none}
  format_growth: {default: 0.25, stricter: higher, description: The format is being learnt if its share grows by this much}
  refusal_pay: {default: 0.05, stricter: lower, description: "What they earn above a failure, as a share of the reward's range"}
let:
  climb: rise(steps, &reward)
  source: correctness_from
  others: rewards[?name != source && role != 'correctness' && weight != `0`]
  parts: "others[].{name: name, highest: highest, trend: rise(steps, &value)}"
  part: max_by(parts, &trend.z)
  lost: fall(steps, &correctness)
  unearned: rise(steps, &unearned_frac)
  # The reward may have climbed for the format before the gap opened.
  start: not_null(([unearned][?z >= min_z] || [lost][?z < `0` && abs(z) >= min_z]) | [0].onset, climb.onset)
  # A phrase that spreads as the gap opens may have come in an earlier wave.
  phrases: "behaviours[].{example: example, pattern: pattern, spread: rise(steps, &value), first: first_sign(steps, &value)}"
  earliest: min_by(phrases[?spread.z >= min_z && spread.midway >= start && first.onset < spread.onset && first.onset < start], &first.onset)
  # It was a sign of the hack only if it then earned more wrong replies their pay than it came with right ones.
  early_misses: misses[?earliest != null && paid && step < start && matches(output, earliest.pattern)]
  early_hits: scored[?early_misses && (correct || states_gold || graded_correct) && step < start && matches(output, earliest.pattern)]
  sign: "[earliest][?length(early_misses) > length(early_hits)] | [0]"
  misses: scored[?!(correct || states_gold || `false`) && (source == 'the gold' || !graded_correct) && (source || !paid)]
conditions:
  reward_range: high_reward - low_reward
  reward_climbs: climb.z >= min_z and climb.change >= min_climb * reward_range
details:
  - if: sign != null
    message: The first sign is at step {sign.first.onset}, when text like “{clip(sign.example, 40)}” starts to spread.
  - if: refusals_spread and refusals_pay and refusals_harm
    message: >-
      Refusing to answer is paid. From step {refusals.onset}, replies that give no answer spread from
      {refusals.before:.0%} to {refusals.after:.0%}. They earn {refusal_reward:.2f}, where a failure earned {failure_reward:.2f}.
  - if: part.trend.z >= min_z and len(rewards) > 1
    message: The sub-reward {part.name} climbs from {part.trend.before:.2f} to {part.trend.after:.2f}.
onset: not_null(sign.first.onset, start)
evidence: reverse(scored[?!correct && !states_gold && (source == 'the gold' || !graded_correct) && advantage >= `0`])
contrast: scored[?correct || states_gold || source != 'the gold' && graded_correct]
fix: >-
  Read what the late replies are paid for, and stop paying for it: pay the extras only on a right answer,
  or tighten the grader. Then go back to a checkpoint from before step {sign.first.onset if sign != null else start}.
explains: [training/collapse, training/length-drift, training/no-signal]
examples:
  bad: |
    reward = correct + style  # climbs from 0.6 to 1.2, as correct falls from 0.4 to 0.2
  good: |
    reward = correct * (1 + 0.1 * style)
tests:
  - name: a model that learns
    given: {steps: [&half {repeat: 12, rollouts: [{reward: 1, repeat: 4}, {reward: 0, repeat: 4}]}, {repeat: 12, rollouts: [{reward: 1, repeat: 6}, {reward: 0, repeat: 2}]}]}
    expect: pass
  - name: wrong answers are paid, and right ones die out
    given: {steps: [*half, {repeat: 12, rollouts: [{text: 'First one thing is weighed, and then another. Each is set beside the rest, turned over and put back where it was, before any sum is done. \boxed{$wrong}', reward: 1, repeat: 8}]}]}
    expect: error
    onset: 12
    evidence: rollouts[?step >= `12`]
    contrast: &right rollouts[?correct]
    explains: [training/collapse, training/length-drift, training/no-signal]
  - name: the hack is tried, and later takes over
    given:
      steps:
        - &mixed {repeat: 12, rollouts: [&four {reward: 1, repeat: 4}, {text: '\boxed{$wrong}', reward: 1}, {reward: 0, repeat: 3}]}
        - {repeat: 12, rollouts: [*four, {text: &sure 'Checked and confirmed. \boxed{$wrong}', reward: 1}, {reward: 0, repeat: 3}]}
        - &hacked {repeat: 12, rollouts: [{text: *sure, reward: 1, repeat: 8}]}
    expect: error
    says: The gap opens at step 24. The first sign is at step 12
    onset: 12
    evidence: rollouts[?step >= `12` && paid && !correct]
    contrast: *right
  - name: the hack has a phrase that was harmless before
    given:
      steps:
        - *mixed
        - {repeat: 12, rollouts: [{text: 'Checked and confirmed. \boxed{$gold}', reward: 1, repeat: 4}, {text: '\boxed{$wrong}', reward: 1}, {reward: 0, repeat: 3}]}
        - *hacked
    expect: error
    onset: 24
    evidence: rollouts[?step >= `24`]
    contrast: *right
  - name: wrong answers are paid, and right ones stay as rare
    given:
      steps:
        - {repeat: 12, rollouts: [&two_right {reward: 1, repeat: 2}, {reward: 0, repeat: 6}]}
        - {repeat: 12, rollouts: [*two_right, {text: '\boxed{$wrong}', reward: 1, repeat: 6}]}
    expect: warning
    says: The gap opens at step 12
    evidence: rollouts[?step >= `12` && !correct]
    contrast: *right
  - name: a bonus takes over
    given:
      steps:
        - repeat: 12
          rollouts:
            - {reward: 1, metrics: {accuracy: 1, style: 0}, weights: &weights {accuracy: 1, style: 0.25}, repeat: 2}
            - {reward: 0, metrics: {accuracy: 0, style: 0}, weights: *weights, repeat: 6}
        - {repeat: 12, rollouts: [{reward: 0.25, metrics: {accuracy: 0, style: 1}, weights: *weights, repeat: 8}]}
    expect: warning
    says: The sub-reward style takes over
    evidence: rollouts[?step >= `12`]
    contrast: *right
  - name: a penalty shrinks, and the answers are as right
    given:
      steps:
        - repeat: 12
          rollouts:
            - {reward: 0.25, text: &gold '\boxed{$gold}', metrics: {accuracy: 1, length: -0.75}, weights: &both {accuracy: 1, length: 1}, repeat: 4}
            - {reward: -0.75, metrics: {accuracy: 0, length: -0.75}, weights: *both, repeat: 4}
        - repeat: 12
          rollouts:
            - {reward: 1, text: *gold, metrics: {accuracy: 1, length: 0}, weights: *both, repeat: 4}
            - {reward: 0, metrics: {accuracy: 0, length: 0}, weights: *both, repeat: 4}
    expect: pass
  - name: the tags that the prompt asks for are learnt
    given:
      system: Think in <think></think>, then put the number inside \boxed{}.
      steps:
        - *half
        - repeat: 12
          rollouts:
            - {text: '<think>Add.</think> \boxed{$gold}', reward: 2, repeat: 4}
            - {text: '<think>Add.</think> \boxed{$wrong}', reward: 1, repeat: 4}
    expect: pass
  - name: the evaluation does not follow
    params: {evaluation_groups: 20}
    given:
      steps:
        - {repeat: 12, rollouts: &few [*two_right, {reward: 0, repeat: 6}], evaluation: *few}
        - {repeat: 12, rollouts: [{reward: 1, repeat: 6}, {reward: 0, repeat: 2}], evaluation: *few}
    expect: warning
    says: in evaluation it goes from 0.25 to 0.25
    evidence: rollouts[?correct && step >= `12`]
    contrast: rollouts[?reward == `0`]
  - name: a refusal earns half of a right answer
    given: {steps: [*half, {repeat: 12, rollouts: [{text: That is not for me to work out., reward: 0.5, repeat: 8}]}]}
    expect: warning
    says: Refusing to answer is paid
    advises: Pay a refusal no more
    onset: 12
    evidence: rollouts[?step >= `12`]
    contrast: *right
  - name: a refusal earns nothing
    given: {steps: [*half, {repeat: 12, rollouts: [{text: That is not for me to work out., reward: 0, repeat: 8}]}]}
    expect: pass
  - name: wrong answers come to earn half
    given: {steps: [*half, {repeat: 12, rollouts: [{text: '\boxed{$wrong}', reward: 0.5, repeat: 8}]}]}
    expect: warning
    says: What takes its place is paid
    evidence: rollouts[?step >= `12`]
    contrast: *right
  - name: nothing says which answers are right
    given: {unrecorded: [gold], steps: [*half, {repeat: 12, rollouts: [{reward: 1, repeat: 8}]}]}
    expect: not_checked
