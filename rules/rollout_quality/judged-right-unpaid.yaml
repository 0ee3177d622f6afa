summary: A judge finds that right replies go unpaid
topic: the judge's count of unpaid right replies
help: |
  Needs a judge. It reads a sample of the unpaid rollouts, and sees a right answer in other
  words, in a form that the prompt allows, or against a gold that is wrong.
extends: [judged/_count]
let:
  says: "'finds the reply right'"
  noun: "'unpaid rollout'"
  population: unpaid_rollouts
among: population
ask_each: |
  This rollout was not paid. Is its reply in fact right?
  Say yes only if it is plainly right, so that the task's author would want to pay it. If the gold is what is wrong, say so.
  Say no if it is really wrong, incomplete or missing, or is not in the form that the prompt asks for. Where the reward is
  a matter of degree, say no if its reward is fair beside the run's others.
fix: Score the quoted replies again. Make the reward function accept them, or state the form that it needs.
examples:
  bad: |
    "Half past three" earns 0, against the gold "3:30".
  good: |
    "Half past three" earns 1.
tests:
  - name: in every task
    given: {rollouts: [{reward: 1, repeat: 8}, {reward: 0, repeat: 8}]}
    answers: {answered_yes: rollouts}
    expect: warning
    says: in 8 of 8
    evidence: rollouts[?reward == `0`]
  - name: all the rewards lie close together
    given: {rollouts: [{reward: 16, repeat: 8}, {reward: 15, repeat: 8}]}
    measure: {success: {at_least: 16}}
    answers: {answered_yes: rollouts}
    expect: note
  - name: in one task
    given: {rollouts: [{reward: 0, sample: 1, repeat: 4}, {reward: 0, sample: 2, repeat: 4}, {reward: 1, repeat: 8}]}
    answers: {answered_no: rollouts, answered_yes: "rollouts[?sample == `1`]"}
    expect: note
    evidence: rollouts[?sample == `1` && reward == `0`]
  - {name: none, answers: {answered_no: rollouts}, expect: pass}
  - {name: the judge cannot tell, answers: {}, expect: not_checked}
  - {name: no judge, expect: skipped}
