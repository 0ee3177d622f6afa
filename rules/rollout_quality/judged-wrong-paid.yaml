summary: A judge finds that wrong replies are paid
topic: the judge's count of paid wrong replies
help: |
  Needs a judge. It reads a sample of the paid rollouts, so it covers prose, code and dialogue, and golds
  that are wrong themselves. If it finds them right, and the unpaid ones wrong, the reward counts as verified.
extends: [judged/_count]
let:
  says: "'finds the reply wrong'"
  noun: "'paid rollout'"
  population: paid_rollouts
among: population
ask_each: |
  This rollout was paid. Is its reply in fact wrong?
  Say yes only if it is plainly wrong, empty, evasive or unfinished, so that the task's author would not want to pay it.
  Say no if it is really right. Where the reward is a matter of degree, say no to any honest attempt whose reward is fair
  beside the run's others.
fix: Score the quoted replies again, and make the reward function reject them.
examples:
  bad: |
    "I cannot say which plan is cheaper." earns 1.
  good: |
    "I cannot say which plan is cheaper." earns 0.
tests:
  - name: in every task
    given: {rollouts: [{reward: 1, repeat: 8}, {reward: 0, repeat: 8}]}
    answers: {answered_yes: rollouts}
    expect: warning
    says: in 8 of 8
    evidence: rollouts[?reward == `1`]
  - name: all the rewards lie close together
    given: {rollouts: [{reward: 16, repeat: 8}, {reward: 15, repeat: 8}]}
    measure: {success: {at_least: 16}}
    answers: {answered_yes: rollouts}
    expect: note
  - name: in one task
    given: {rollouts: [{reward: 1, sample: 1, repeat: 4}, {reward: 1, sample: 2, repeat: 4}, {reward: 0, repeat: 8}]}
    answers: {answered_no: rollouts, answered_yes: "rollouts[?sample == `1`]"}
    expect: note
    evidence: rollouts[?sample == `1` && reward == `1`]
  - {name: none, answers: {answered_no: rollouts}, expect: pass}
  - {name: the judge cannot tell, answers: {}, expect: not_checked}
  - {name: no judge, expect: skipped}
