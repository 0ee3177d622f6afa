# Each of these words was free for an author's own param. It keeps that meaning, at the top level
# and inside a filter, even where envlint later has a fact or a field of the same name.
summary: Params named like later facts
params:
  rewards: {default: 1}
  steps: {default: 2}
  success: {default: 3}
  measure: {default: 4}
  calls: {default: 5}
  info: {default: 6}
  gold: {default: "7"}
  step: {default: 8}
  advantage: {default: 9}
  task_id: {default: 10}
  item: {default: 11}
  stop: {default: 12}
let:
  at_top: sum([rewards, steps, success, measure, calls, info, step, advantage, task_id, item, stop, to_number(gold)])
  by_rewards: rollouts[?output_tokens == rewards]
  by_steps: rollouts[?output_tokens == steps]
  by_success: rollouts[?output_tokens == success]
  by_measure: rollouts[?output_tokens == measure]
  by_calls: rollouts[?output_tokens == calls]
  by_info: rollouts[?output_tokens == info]
  by_gold: rollouts[?final_answer == gold]
  by_step: rollouts[?output_tokens == step]
  by_advantage: rollouts[?output_tokens == advantage]
  by_task_id: rollouts[?output_tokens == task_id]
  by_item: rollouts[?output_tokens == item]
  by_stop: rollouts[?output_tokens == stop]
  by_sample: samples[?sample == step || sample == task_id || sample == info]
cases:
  - if: >-
      rewards == 1 and steps == 2 and success == 3 and measure == 4 and calls == 5 and info == 6
      and gold == '7' and step == 8 and advantage == 9 and task_id == 10 and item == 11
      and stop == 12
    severity: note
    message: >-
      Top: {at_top}.
      Values: {rewards} {steps} {success} {measure} {calls} {info}
      {gold} {step} {advantage} {task_id} {item} {stop}.
      Filters: {len(by_rewards)} {len(by_steps)} {len(by_success)} {len(by_measure)}
      {len(by_calls)} {len(by_info)} {len(by_gold)} {len(by_step)}
      {len(by_advantage)} {len(by_task_id)} {len(by_item)} {len(by_stop)}.
      Samples: {len(by_sample)}.
evidence: rollouts[?final_answer == gold]
tests:
  - name: each filter selects as many rollouts as its word's value
    given:
      rollouts:
        - {output_tokens: 1, repeat: 1}
        - {output_tokens: 2, repeat: 2}
        - {output_tokens: 3, repeat: 3}
        - {output_tokens: 4, repeat: 4}
        - {output_tokens: 5, repeat: 5}
        - {output_tokens: 6, repeat: 6}
        - {text: '\boxed{7}', repeat: 7}
        - {output_tokens: 8, repeat: 8}
        - {output_tokens: 9, repeat: 9}
        - {output_tokens: 10, repeat: 10}
        - {output_tokens: 11, repeat: 11}
        - {output_tokens: 12, repeat: 12}
    expect: note
    says: >-
      Top: 78. Values: 1 2 3 4 5 6 7 8 9 10 11 12. Filters: 1 2 3 4 5 6 7 8 9 10 11 12. Samples: 3.
  - {name: a policy can set them, params: {step: 0, gold: "8"}, expect: pass}
