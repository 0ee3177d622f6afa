summary: A whole group agrees on an answer that is not the gold
topic: suspect golds
help: |
  Wrong answers usually scatter, so when they agree, the gold may be wrong. It may as well be a
  misconception that the model always has. Option letters and yes or no are left out, since they agree
  by chance.
params:
  agree_frac: {default: 0.85, stricter: lower}
  min_rollouts: {default: 4, stricter: lower}
let:
  doubtful: >-
    samples[?consensus_frac >= agree_frac && size >= min_rollouts && paid == `0`
    && (gold_kind == 'number' || gold_kind == 'text')]
  answers: distinct(scored[].final_answer)
  solved: samples[?paid > `0`]
  first: doubtful[0].sample
  theirs: doubtful[0].consensus
  agreeing: rollouts[?sample == first && final_answer == theirs]
when: recorded('gold_kind')
cases:
  - if: doubtful and solved and len(answers) > 2  # With two labels, wrong answers cannot but agree.
    severity: note
    means: >-
      In a task of `min_rollouts` or more rollouts, none is paid and at least `agree_frac` give one wrong
      answer, while other tasks are solved and the run has more than two different answers.
    message: >-
      In {count(doubtful, 'task')}, nearly every rollout gave one unpaid answer. In task {first},
      {len(agreeing)} say {theirs} and the gold is {doubtful[0].gold}.
evidence: agreeing
fix: Work those tasks out yourself, and correct the gold or the question if the model is right.
examples:
  bad: |
    {"question": "What is 17 * 3?", "answer": "41"}  # all 8 rollouts say 51, and earn 0
  good: |
    {"question": "What is 17 * 3?", "answer": "51"}
tests:
  - name: seven of eight agree
    given: {rollouts: [{sample: 50, text: '\boxed{7}', reward: 0, repeat: 7}, {sample: 50, reward: 0}, {repeat: 80}]}
    expect: note
    says: 7 say 7
    evidence: rollouts[?final_answer == '7']
  - name: six of eight
    given: {rollouts: [{sample: 50, text: '\boxed{7}', reward: 0, repeat: 6}, {sample: 50, reward: 0, repeat: 2}, {repeat: 80}]}
    expect: pass
  - name: three of three
    given: {rollouts: [{sample: 50, text: '\boxed{7}', reward: 0, repeat: 3}, {repeat: 80}]}
    expect: pass
