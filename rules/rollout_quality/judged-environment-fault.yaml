summary: A judge finds that the environment makes rollouts fail
topic: the judge's count of failures that the environment caused
help: |
  Needs a judge. It reads a sample of the rollouts that were not paid, and asks of each whose doing that was.
  Where another rollout of the task was paid, the failure could be avoided, so that counts only for a note.
extends: [judged/_count]
let:
  says: "'blames the environment'"
  noun: "'unpaid rollout'"
  population: rollouts[?!paid && !unscored]
  never_paid: samples[?paid == `0`].sample
  telling: faulty[?contains(never_paid, sample)]
among: population
ask_each: |
  This rollout was not paid. Did the environment, rather than the model, cause that?
  Say yes only if an able model could not have avoided it: a tool or the harness broke, the prompt is garbled or has lost
  a part, or a limit stopped sound work.
  Say no if the model made a mistake, misused a tool, wasted its turns, gave up, or did not know or find enough. If the only fault is that a right reply
  was graded as wrong, say no too: that is asked elsewhere.
fix: Mend what the quotes show. Until then, mask such rollouts, and do not give them 0.
examples:
  bad: |
    "Sum up the attached report." No report is attached.
  good: |
    The report follows the request.
tests:
  - {name: others of their tasks were paid, answers: {answered_yes: rollouts}, expect: note}
  - name: in tasks that nobody is paid for
    given: {rollouts: [{reward: 1, repeat: 8}, {reward: 0, sample: 30}, {reward: 0, sample: 31}, {reward: 0, sample: 32}]}
    answers: {answered_yes: rollouts}
    expect: warning
    says: in 3 of 3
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
