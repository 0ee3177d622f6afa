summary: The prompt does not ask for the format that the reward needs
topic: unstated formats
help: |
  A reward that needs a box or a tag which no message mentions pays luck, not skill. Unless right
  answers without it go unpaid, a marker is only the model's habit. A request in unusual words can be
  missed, so the rule never fails.
params:
  paid_frac_with: {default: 0.95, stricter: lower, description: Of the paid rollouts that have the marker}
  min_paid: {default: 5, stricter: lower}
  min_tasks: {default: 3, stricter: lower}
  min_unpaid: {default: 3, stricter: lower, description: Right answers that lack the marker}
let:
  hidden: >-
    formats[?!mentioned && paid_frac >= paid_frac_with && paid_with >= min_paid
    && paid_tasks >= min_tasks && right_unpaid_without >= min_unpaid] | [0]
  replies: scored[?finished && gold_kind]
  right: replies[?(correct || states_gold) && !paid]
  stated: samples[?states_format]
cases:
  - if: hidden
    severity: warning
    means: >-
      A marker that no message mentions is in at least `paid_frac_with` of the paid rollouts (`min_paid`
      or more, in `min_tasks` or more tasks), and at least `min_unpaid` right answers without it go
      unpaid.
    message: >-
      {hidden.paid_with} of {count(paid_rollouts, 'paid rollout')} use {hidden.marker}, and
      {count(hidden.right_unpaid_without, 'right answer')} without it went unpaid, yet no prompt mentions it.
    evidence: right[?!contains(markers, hidden.marker)]
    contrast: paid_rollouts[?contains(markers, hidden.marker)]
    fix: Ask for {hidden.marker} in the system prompt, or let the parser do without it.
  - if: not paid_rollouts and not stated and recorded('gold_kind') and right and len(replies) >= min_unpaid and share(replies) >= 0.5
    severity: warning
    means: >-
      Nothing is paid, right answers included, and no prompt states a format, while at least half of the
      rollouts, and `min_unpaid` or more, finish and have a gold to compare with.
    message: >-
      Nothing was paid, and the prompt states no answer format.
      {count(right, 'rollout')} gave the gold answer in a form of their own.
    evidence: right
    contrast: paid_rollouts  # None, so that they are not compared with the wrong answers.
fix: State in the system prompt the exact format that the reward's parser reads.
explains: [rollout_quality/correct-unpaid, rollout_quality/saturation, rollout_quality/flat-groups]
unchecked: [{if: not scored, message: no rollout has a reward that counts}]
examples:
  bad: |
    prompt = "What is 17 * 3?"
    answer = last_boxed(reply)  # "It is 51." earns 0
  good: |
    prompt = "What is 17 * 3? Give the result in \\boxed{}."
    answer = last_boxed(reply)
tests:
  - name: only boxed answers are paid
    given:
      system: Solve the problem.
      rollouts: [{reward: 1, repeat: 5}, {text: The answer is $gold., reward: 0, repeat: 3}]
    expect: warning
    says: use \boxed{}
    evidence: rollouts[?reward == `0`]
    contrast: rollouts[?reward == `1`]
    explains: [rollout_quality/correct-unpaid]
  - name: the prompt asks for the box
    given:
      rollouts: [{reward: 1, repeat: 5}, {text: The answer is $gold., reward: 0, repeat: 3}]
    expect: pass
  - name: four paid rollouts
    given:
      system: Solve the problem.
      rollouts: [{reward: 1, repeat: 4}, {text: The answer is $gold., reward: 0, repeat: 3}]
    expect: pass
  - name: two tasks
    given:
      system: Solve the problem.
      tasks: 2
      rollouts: [{reward: 1, repeat: 8}, {text: The answer is $gold., reward: 0, repeat: 4}]
    expect: pass
  - name: two unpaid right answers
    given:
      system: Solve the problem.
      rollouts: [{reward: 1, repeat: 20}, {text: The answer is $gold., reward: 0, repeat: 2}]
    expect: pass
  - name: a tenth of the paid do without it
    given:
      system: Solve the problem.
      rollouts: [{reward: 1, repeat: 18}, {text: $gold, reward: 1, repeat: 2}, {text: The answer is $gold., reward: 0, repeat: 5}]
    expect: pass
  - name: nothing is paid and nothing is stated
    given: {system: You are a patient tutor., rollouts: [{text: The answer is $gold., reward: 0, repeat: 20}]}
    expect: warning
    says: states no answer format
  - name: nothing is paid, and a quarter are right
    given:
      system: You are a patient tutor.
      rollouts: [{text: The answer is $gold., reward: 0, repeat: 40}, {text: The answer is $wrong., reward: 0, repeat: 120}]
    expect: warning
    evidence: rollouts[?rollout < `2`]
    explains: [rollout_quality/correct-unpaid, rollout_quality/flat-groups, rollout_quality/saturation]
  - {name: no rewards, given: {rollouts: [{reward: null, repeat: 20}]}, expect: not_checked}
