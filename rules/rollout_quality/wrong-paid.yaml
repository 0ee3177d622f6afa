summary: Wrong answers earn the top reward
help: |
  A model will find whatever pays without being right. Common causes are a substring or suffix match
  and a loose tolerance. Only numbers, option letters and yes or no are compared, and a number within
  2% of a fractional gold is let be. Where the prompts allow a tolerance or any of several answers, it is a
  note. It is a false alarm where an option's number and its value both count. Unless half of the best-paid rollouts match the gold, the
  gold may not be the target, and this is a note.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  fail_frac: {default: 0.10, stricter: lower, description: Of the wrong answers}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
  target_frac: {default: 0.5, stricter: lower, description: Of the best-paid rollouts that must match the gold}
  lenient_frac: {default: 0.9, stricter: higher, description: Of the prompts that allow a tolerance or several answers}
let:
  wrong: rollouts[?correct == false && gold_kind != 'text' && gold_kind != 'json' && paid != null]
  best: rollouts[?best_paid && correct != null]
  best_right: best[?correct]
  full_pay: min(best_right[].reward)  # A near miss may rightly earn a little less.
  rewarded: wrong[?best_paid && reward >= full_pay]
  by_judge: run.metrics[?contains(lower(@), 'judge')]
  lenient: samples[?allows_variants]
cases:
  - if: rewarded and share(lenient) >= lenient_frac
    severity: note
    message: >-
      {count(rewarded, 'rollout')} earned the top reward for an answer that differs from the gold,
      which the prompt seems to allow.
    details: []
  - if: rewarded and share(best_right, best) < target_frac
    severity: note
    message: >-
      {len(rewarded)} of the {count(best, 'best-paid rollout')} gave an answer that differs from the
      gold. Either the reward pays wrong answers, or the gold is not its only target.
  - if: >-
      tasks(rewarded) >= fail_tasks and not by_judge
      and share_at_least(rewarded, wrong, confidence) > fail_frac
    severity: error
    message: &seen >-
      {len(rewarded)} of {count(wrong, 'rollout')} whose final answer differs from the gold earned
      the top reward, in {count(tasks(rewarded), 'task')}.
  - if: tasks(rewarded) >= warn_tasks
    severity: warning
    message: *seen
  - if: rewarded
    severity: note
    message: *seen
details:
  - if: >-
      tasks(rewarded) >= fail_tasks and not by_judge and share(best_right, best) >= target_frac
      and share(rewarded, wrong) > fail_frac and share_at_least(rewarded, wrong, confidence) <= fail_frac
    message: Only the small sample keeps this from failing.
evidence: rewarded
contrast: wrong[?!paid]
fix: Compare the whole extracted answer with the gold, not a part of it, and check any tolerance or alternative that is accepted.
explains_if:
  rollout_quality/saturation: &always share(rewarded, wrong) > 0.9
  rollout_quality/flat-groups: *always
tests:
  - name: a third of the wrong answers
    given: {rollouts: [{text: '\boxed{1$gold}', reward: 1, repeat: 30}, {repeat: 130}]}
    expect: error
  - name: a tenth of the wrong answers, on the observed share
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 4}, {reward: 0, repeat: 36}, {reward: 1, repeat: 40}]}
    params: {confidence: 0.5}
    expect: warning
  - name: every wrong answer of three tasks
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 3}, {reward: 1, repeat: 40}]}
    expect: error
  - name: every wrong answer of two tasks
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 2}, {reward: 1, repeat: 40}]}
    expect: warning
  - name: one task
    given: {rollouts: [{text: '\boxed{7}', reward: 1}, {repeat: 159}]}
    expect: note
  - name: most of the best-paid differ from the gold
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 41}, {reward: 1, repeat: 40}]}
    expect: note
  - name: wrong answers earn a format bonus
    given: {rollouts: [{reward: 0.2, repeat: 80}, {reward: 1.2, repeat: 80}]}
    expect: pass
  - name: the prompt gives a tolerance
    given: {system: Give it to within 5%., rollouts: [{text: '\boxed{99}', reward: 1, repeat: 30}, {repeat: 130}]}
    expect: note
  - name: a near miss earns a little less
    given: {rollouts: [{text: '\boxed{7}', reward: 0.99, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: the gold is not the target at all
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: pass
