summary: Right answers go unpaid
help: |
  A final answer that equals the gold and earns no more than a wrong one teaches the model to avoid
  being right. Usually the parser cannot find the answer, the comparison is too literal, or the reward
  function raises, which the legacy API records as 0 with no error.

  Only the committed final answer is compared, never the working. The gold must be the reward's target:
  half of the best-paid rollouts match it or, if nothing is paid, three tasks show the fault and the
  gold is not copied from the prompt. Otherwise this is a note, as it is for an answer that ignores the
  format which the prompt asks for. Rewards from a judge stop at a warning, and so does a run that
  pays only answers other than the gold.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower, description: Of the right answers}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
  target_frac: {default: 0.5, stricter: lower, description: Of the best-paid rollouts that must match the gold}
  unpaid_run_tasks: {default: 3, stricter: lower, description: Needed when nothing at all is paid}
let:
  right: rollouts[?correct && paid != null]
  unpaid: right[?!paid]
  missed: unpaid[?meets_format != false]
  worded: rollouts[?states_gold && paid == false]
  any_paid: rollouts[?paid]
  best: rollouts[?best_paid && (correct != null || states_gold)]
  best_right: best[?correct || states_gold]
  copied: samples[?gold_in_prompt]
  by_judge: run.metrics[?contains(lower(@), 'judge')]
cases:
  - if: >-
      any_paid and tasks(missed) >= fail_tasks and len(missed) == len(right) and best and not best_right
      and share(copied) < 0.5
    severity: warning
    message: >-
      All {count(right, 'rollout')} whose final answer matches the gold went unpaid, while other
      answers were paid. The reward may be inverted, or compare with another task's gold.
    details: []
    contrast: best
  - if: >-
      missed and not (
        best and share(best_right, best) >= target_frac
        if any_paid else tasks(missed) >= unpaid_run_tasks and share(copied) < 0.5
      )
    severity: note
    message: >-
      {count(missed, 'unpaid rollout')} gave the gold answer, but this run does not show that the
      reward aims at the gold.
    details: []
  - if: >-
      tasks(missed) >= fail_tasks and not by_judge
      and share_at_least(missed, right, confidence) > fail_frac
    severity: error
    message: &seen >-
      {len(missed)} of {count(right, 'rollout')} whose final answer matches the gold went unpaid,
      in {count(tasks(missed), 'task')}.
  - if: tasks(missed) >= warn_tasks
    severity: warning
    message: *seen
  - if: missed
    severity: note
    message: *seen
  - if: unpaid
    severity: note
    message: "{count(unpaid, 'rollout')} gave the gold answer outside the format that the prompt asks for, and went unpaid."
    details: []
    evidence: unpaid
    fix: Nothing, if the format is meant to be strict. Otherwise let the parser accept this form.
  - if: worded
    severity: note
    message: "{count(worded, 'unpaid rollout')} stated the gold answer in a sentence, in {count(tasks(worded), 'task')}."
    details: []
    evidence: worded
    fix: Read them. If they are right, ask for a bare answer in a fixed format, or make the comparison more tolerant.
details:
  - {if: not any_paid, message: "Nothing in this run was paid, as happens when the parser finds no answer or the reward function raises."}
  - {if: worded, message: "{len(worded)} more stated the gold in a sentence."}
  - {if: by_judge, message: A judge scores this run.}
  - if: >-
      tasks(missed) >= fail_tasks and not by_judge and share(missed, right) > fail_frac
      and share_at_least(missed, right, confidence) <= fail_frac
    message: Only the small sample keeps this from failing.
evidence: missed
contrast: right[?paid]
fix: Call the reward function on the quoted reply, and check what its parser extracts and how it compares that with the gold.
explains: [rollout_quality/inconsistent-reward]
explains_if:
  rollout_quality/saturation: &never_paid not any_paid
  rollout_quality/flat-groups: *never_paid
tests:
  - name: nothing is paid
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: error
  - name: right answers earn only the format bonus
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0.2, repeat: 80}, {reward: 0.2, repeat: 80}]}
    expect: error
  - name: half of the right answers, by a judge
    given:
      rollouts:
        - {text: '\boxed{$gold}', reward: 0, metrics: {judge_reward: 0}, repeat: 60}
        - {reward: 1, repeat: 60}
    expect: warning
  - name: every right answer of three tasks
    given: {tasks: 3, rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 12}]}
    expect: error
  - name: under a quarter of the right answers
    given: {rollouts: [{text: '\boxed{$gold.0}', reward: 0, repeat: 20}, {reward: 1, repeat: 61}]}
    params: {confidence: 0.5}
    expect: warning
  - name: two tasks
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
  - name: one task
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0}, {repeat: 159}]}
    expect: note
  - name: nothing is paid, in two tasks
    given: {tasks: 2, rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 8}]}
    expect: note
  - name: only wrong answers are paid
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 40}, {text: '\boxed{7}', reward: 1, repeat: 40}]}
    expect: warning
  - name: the gold is the task's input
    given: {rollouts: [{prompt: Halve $gold., text: '\boxed{$gold}', reward: 0, repeat: 40}, {text: '\boxed{7}', reward: 1, repeat: 40}]}
    expect: note
  - name: the stated format is ignored
    given: {rollouts: [{text: The answer is $gold., reward: 0, repeat: 40}, {repeat: 120}]}
    expect: note
    says: outside the format
  - name: the thinking that the prompt requires is left out
    given:
      system: Think in <think></think> and answer in <answer></answer>.
      rollouts:
        - {text: <answer>$gold</answer>, reward: 0, repeat: 80}
        - {text: <think>Hm.</think><answer>$gold</answer>, reward: 1, repeat: 80}
    expect: note
  - name: letter case is the task
    given:
      system: Write the word in upper case.
      rollouts: [{gold: WORD, text: word, reward: 0, repeat: 80}, {text: WORD, reward: 1, repeat: 80}]
    expect: pass
  - name: the gold is only in the working
    given: {rollouts: [{text: 'First I got $gold, but it is \boxed{7}.', reward: 0, repeat: 40}, {repeat: 120}]}
    expect: pass
  - {name: no gold, given: {unrecorded: [gold]}, expect: not_checked}
