# The same words as an author would use them: for lists, and beside fields that have their names.
summary: Selections named like later facts
let:
  rewards: rollouts[].reward
  steps: rollouts[].metrics.steps
  calls: stats.timing.calls
  success: rollouts[?reward == max(rewards)]
  advantage: avg(rewards)
  above: rollouts[?reward > advantage]
  gold: samples[0].gold
  like_first: rollouts[?final_answer == gold]
  # A sample has had a `gold` from the start, and a row's field comes before a `let`.
  second: samples[?gold == '101']
  longest: max(steps)
cases:
  - if: share(success) < 0.5
    severity: warning
    message: >-
      {len(rewards)} rewards in {calls} calls; {len(success)} best, {len(above)} above
      {advantage:.2f}; {len(like_first)} say {gold}; {len(second)} second; {longest:.0f} steps.
evidence: success
tests:
  - given:
      rollouts:
        - {reward: 0, text: '\boxed{100}', metrics: {steps: 2}, repeat: 2}
        - {reward: 1, text: '\boxed{102}', metrics: {steps: 5}}
        - {reward: 0.6, text: '\boxed{100}', metrics: {steps: 3}}
    expect: warning
    says: 4 rewards in 4 calls; 1 best, 2 above 0.40; 3 say 100; 1 second; 5 steps.
