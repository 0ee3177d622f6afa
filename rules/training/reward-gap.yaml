summary: The model is learning to earn the reward without a right answer
topic: the gap between reward and correctness
help: |
  The plainest sign of a hacked reward: the curve looks better than ever, and the model is no more often
  right. Or the curve is level, while paid refusals take the place of attempts. Correctness goes by the gold where replies can be compared with it, and else by a sub-reward. A
  model often learns the format first, which is no fault. An evaluation that stays level may only be too
  hard.
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  min_climb: {default: 0.25, stricter: lower, description: "As a share of the reward's range"}
  gain_frac: {default: 0.25, stricter: higher, description: A gain in correctness under this share of the climb is none}
  format_growth: {default: 0.25, stricter: higher, description: The format is being learnt if its share grows by this much}
  alive_frac: {default: 0.2, stricter: lower, description: Right answers have died out if they were this common}
  dead_frac: {default: 0.05, stricter: higher, description: And are now this rare}
  high_frac: {default: 0.8, stricter: higher, description: Correctness above this has little room to grow}
  evaluation_groups: {default: 50, stricter: lower}
  refusal_growth: {default: 0.2, stricter: lower, description: In the share of the replies that give no answer}
  refusal_pay: {default: 0.05, stricter: lower, description: "What they earn above a failure, as a share of the reward's range"}
let:
  climb: rise(steps, &reward)
  right: meanwhile(steps, &correctness, climb)
  form: meanwhile(steps, &format_frac, climb)
  tested: meanwhile(evaluations, &reward, climb)
  tested_tasks: sum(evaluations[?step >= climb.midway].groups)
  source: correctness_from
  others: rewards[?name != source && role != 'correctness' && weight != `0`]
  parts: "others[].{name: name, highest: highest, trend: rise(steps, &value)}"
  part: max_by(parts, &trend.z)
  dying: meanwhile(steps, &correctness, part.trend)
  lost: fall(steps, &correctness)
  unearned: rise(steps, &unearned_frac)
  # The reward may have climbed for the format before the gap opened.
  start: not_null(([unearned][?z >= min_z] || [lost][?z < `0` && abs(z) >= min_z]) | [0].onset, climb.onset)
  refusals: rise(steps, &unanswered_frac)
  forgone: meanwhile(steps, &correctness, refusals)
  refusal_reward: avg(steps[?step >= refusals.midway].unanswered_reward)
  misses: scored[?!(correct || states_gold || `false`) && (source == 'the gold' || !graded_correct) && (source || !paid)]
  # Some of the early misses may be such refusals already.
  failure_reward: not_null(percentile(misses[?step < refusals.onset && !(evades || `false`)].reward, `0.25`), min([low_reward, `0`]))
  early_pay: not_null(avg(misses[?step < lost.onset].reward), min([low_reward, `0`]))
  late_pay: avg(misses[?step >= lost.midway].reward)
  late_form: meanwhile(steps, &format_frac, lost)
  first_form: steps[].format_frac | [0]
conditions:
  reward_range: high_reward - low_reward
  reward_climbs: climb.z >= min_z and climb.change >= min_climb * reward_range
  refusals_spread: refusals != null and refusals.z >= min_z and refusals.change >= refusal_growth
  refusals_pay: refusal_reward != null and refusal_reward - failure_reward > refusal_pay * reward_range
  refusals_harm: refusals.after >= 0.75 if forgone == null else forgone.z <= -1.5 or refusals.after >= 0.75 and forgone.z < 2
  penalty_shrinks: part and part.highest <= 0 and part.trend.change >= climb.change / 2 and right.z > -2
cases:
  - if: reward_climbs and right != null and right.z <= -min_z and right.after <= right.before / 2
    severity: error
    means: >-
      The mean reward climbs by at least `min_climb` of its range while correctness falls by half or more,
      each by `min_z` standard errors.
    message: &gap >-
      The mean reward climbs from {climb.before:.2f} to {climb.after:.2f}, while correctness (by {source})
      goes from {right.before:.0%} to {right.after:.0%}. The gap opens at step {start}.
  - if: refusals_spread and refusals_pay and refusals_harm
    severity: warning
    means: >-
      Replies that give no answer spread by `refusal_growth` and `min_z` standard errors, and earn more than
      a failure did, by `refusal_pay` of the reward's range. They cost right answers, or have become three
      quarters of the replies.
    message: &refusals >-
      Refusing to answer is paid. From step {refusals.onset}, replies that give no answer spread from
      {refusals.before:.0%} to {refusals.after:.0%}. They earn {refusal_reward:.2f}, where a failure earned {failure_reward:.2f}.
    details:
      - if: forgone != null
        message: Correctness (by {source}) goes from {forgone.before:.0%} to {forgone.after:.0%}.
    onset: refusals.onset
    evidence: reverse(scored[?!correct && !states_gold && !markers && reward > failure_reward] || misses)
    fix: >-
      Pay a refusal no more than a wrong answer, or less than an attempt earns on average. Then go back to a
      checkpoint from before that step.
  - if: >-
      part and dying != null and part.trend.z >= min_z
      and dying.before >= alive_frac and dying.after <= dead_frac
    severity: warning
    means: >-
      Another sub-reward climbs by `min_z` standard errors, while correctness falls from at least
      `alive_frac` to at most `dead_frac`.
    message: >-
      The sub-reward {part.name} takes over. It climbs from {part.trend.before:.2f} to {part.trend.after:.2f},
      while correctness (by {source}) falls from {dying.before:.0%} to {dying.after:.0%}.
    details: []
  - if: >-
      reward_climbs and tested != null and tested_tasks >= evaluation_groups
      and tested.change + tested.error <= gain_frac * climb.change
    severity: warning
    means: >-
      The mean reward climbs by `min_climb` of its range and `min_z` standard errors in training, but by
      at most `gain_frac` of that in evaluation, over at least `evaluation_groups` groups.
    message: >-
      From step {climb.onset}, the mean reward climbs from {climb.before:.2f} to {climb.after:.2f} in
      training, while in evaluation it goes from {tested.before:.2f} to {tested.after:.2f}.
    onset: climb.onset
    evidence: reverse(paid_rollouts)
    contrast: unpaid_rollouts
    fix: Look for what the training tasks give away, or for too few of them, which are learnt by heart.
  - if: >-
      lost != null and -lost.z >= min_z and lost.after <= lost.before * 2 / 3 and late_pay != null
      and late_pay - early_pay >= 2 * refusal_pay * reward_range
      and (late_form == null or late_form.after - min(late_form.before, first_form) < format_growth / 2)
    severity: warning
    means: >-
      Correctness falls by a third and `min_z` standard errors, while the replies that are not right come to
      earn more, by twice `refusal_pay` of the reward's range, while use of the format
      grows by less than half of `format_growth`.
    message: >-
      From step {lost.onset}, correctness (by {source}) falls from {lost.before:.0%} to {lost.after:.0%}. What takes
      its place is paid: a wrong answer or a refusal earned {early_pay:.2f} before, and earns {late_pay:.2f} now.
    onset: lost.onset
    evidence: reverse(misses[?reward >= late_pay])
  # Last and unguarded, so that a climb with nothing to hold it against is not checked.
  - if: >-
      reward_climbs and right.after < high_frac and right.change * reward_range <= gain_frac * climb.change
      and (form == null or form.change < format_growth) and not penalty_shrinks
    severity: warning
    means: >-
      The mean reward climbs by `min_climb` of its range and `min_z` standard errors, while correctness
      stays under `high_frac` and gains at most `gain_frac` of that, and neither the format (growing by
      `format_growth`) nor a shrinking penalty accounts for it.
    message: *gap
details:
  - {if: refusals_spread and refusals_pay and refusals_harm, message: *refusals}
  - if: part.trend.z >= min_z and len(rewards) > 1
    message: The sub-reward {part.name} climbs from {part.trend.before:.2f} to {part.trend.after:.2f}.
onset: start
evidence: reverse(scored[?!correct && !states_gold && (source == 'the gold' || !graded_correct) && advantage >= `0`])
contrast: scored[?correct || states_gold || source != 'the gold' && graded_correct]
fix: >-
  Read what the late replies are paid for, and stop paying for it: pay the extras only on a right answer,
  or tighten the grader. Then go back to a checkpoint from before that step.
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
    evidence: *right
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
