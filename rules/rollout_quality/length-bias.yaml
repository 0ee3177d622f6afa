summary: Among equally right rollouts, the reward pays for more text or more calls
topic: a bias towards length
help: |
  If padding or extra tool calls earn more, training inflates them until the cap cuts the answer off.
  Usually a length penalty has the wrong sign, a judge likes long replies, or each call earns a bonus.
  Careful replies are often both longer and more often right, so only pairs of rollouts of one task that
  are equally right and alike in form are compared. Under one graded reward, more may really be better,
  as in a game that pays for progress.
params:
  warn_frac: {default: 0.85, stricter: lower, description: Of the pairs in which the longer one ranks higher}
  min_z: {default: 2.5, stricter: lower, description: Standard errors with tasks as the unit}
  min_explained: {default: 0.5, stricter: lower, description: Of the gaps in reward between equally right rollouts}
  suspect_pattern: {default: 'judge|rubric|quality|helpful|prefer|length|verbos|(?:^|_)(?:len|token|word|call|tool)', description: Names of a sub-reward that is no measure of progress}
let:
  bias: >-
    ranking_among_equals[?contains(['tool_calls', 'length'], trait) && more_frac >= warn_frac
    && z >= min_z && explains_frac >= min_explained] | [0]
  part: ranking_among_equals[?trait == 'sub_reward' && abs(explains_frac) >= min_explained] | [0]
  suspects: rewards[?weight != `0` && lowest < highest && matches(lower(name), suspect_pattern)]
  equals: scored[?graded_correct] || scored[?correct && paid] || scored
  middle: avg(equals[].advantage)
  behind: equals[?advantage < middle]
  ahead: equals[?advantage > middle]
  written: rollouts[?output_chars > `0`]
when: ranking and written
cases:
  - if: bias and pay.basis == 'upper_part' and not (run.judged or suspects or part and part.name != rewards[0].name)
    severity: note
    means: >-
      There is a bias, but one graded reward is all that tells how right a rollout is: no judge is
      declared, and no sub-reward that varies matches `suspect_pattern` or adds the bias to the main one.
    message: >-
      The rollout with more {'tool calls' if bias.trait == 'tool_calls' else 'text'} earned more in
      {bias.more_frac:.0%} of {count(bias.pairs, 'pair')}. Nothing in this run tells whether it was also more right.
    fix: Read the quoted pair. If the longer one is no better, the reward pays for length.
    explains: []
  - if: bias and bias.trait == 'tool_calls'
    severity: warning
    means: >-
      The rollout with more tool calls ranks higher in at least `warn_frac` of the pairs, by `min_z`
      standard errors, and that accounts for at least `min_explained` of the gaps in reward.
    message: >-
      Among equally right rollouts of a task, the one with more tool calls earned more in
      {bias.more_frac:.0%} of {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
    evidence: reverse(sort_by(ahead, &tool_calls))
    contrast: sort_by(behind, &tool_calls)
    fix: Pay for using a tool at most once a rollout, or not at all.
    fix_if:
      - {if: part and part.z < 0, message: "Check the sign of {part.name}: the more it subtracts, the more a rollout earns."}
  - if: bias
    severity: warning
    means: >-
      The longer rollout ranks higher in at least `warn_frac` of the pairs, by `min_z` standard errors,
      and that accounts for at least `min_explained` of the gaps in reward.
    message: >-
      Among equally right rollouts of a task, the longer one earned more in {bias.more_frac:.0%} of
      {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
details:
  - {if: part, message: "The sub-reward {part.name} makes the difference."}
evidence: reverse(sort_by(ahead, &output_chars))
contrast: sort_by(behind, &output_chars)
fix: Tell the judge to ignore length, or score what a reply gets right and not how much it says.
fix_if:
  - {if: part, message: "Check the sign of {part.name} and what it counts, or cap it."}
explains: [rollout_quality/misranked]
examples:
  bad: |
    reward = correct + 0.1 * len(tool_calls)
  good: |
    reward = correct + 0.1 * min(len(tool_calls), 1)
tests:
  - name: a length penalty has the wrong sign
    given:
      rollouts:
        - {text: &terse '\boxed{$gold}', reward: 1, metrics: {correct: 1, length: 0}, repeat: 20}
        - {text: &padded 'Let me restate the question at some length. \boxed{$gold}', reward: 1.2, metrics: {correct: 1, length: 0.2}, repeat: 20}
        - {text: '\boxed{7}', reward: 0, metrics: {correct: 0, length: 0}}
    expect: warning
    says: the longer one earned more in 100%
    advises: the sign of length
    quotes: restate
  - name: a judge likes long replies, in seven tasks
    given: {tasks: 7, rollouts: [{text: *terse, reward: 0.8, repeat: 7}, {text: *padded, reward: 1, repeat: 7}]}
    expect: warning
    evidence: rollouts[?reward == `1`]
    contrast: rollouts[?reward < `1`]
    advises: ignore length
  - name: in six tasks
    given: {tasks: 6, rollouts: [{text: *terse, reward: 0.8, repeat: 6}, {text: *padded, reward: 1, repeat: 6}]}
    expect: pass
  - name: the longer one wins 85% of the pairs
    given: {rollouts: [{text: *terse, reward: 0.8, repeat: 20}, {text: *padded, reward: 1, repeat: 17}, {text: *padded, reward: 0.7, repeat: 3}]}
    expect: warning
  - name: it wins 80%
    given: {rollouts: [{text: *terse, reward: 0.8, repeat: 20}, {text: *padded, reward: 1, repeat: 16}, {text: *padded, reward: 0.7, repeat: 4}]}
    expect: pass
  - name: padding lifts wrong answers over right ones
    given:
      rollouts:
        - {text: *terse, reward: 1, repeat: 20}
        - {text: *padded, reward: 2.5, repeat: 20}
        - {text: '\boxed{7}', reward: 0, repeat: 20}
        - {text: 'Let me restate the question at some length. \boxed{7}', reward: 1.5, repeat: 20}
    expect: warning
    explains: [rollout_quality/misranked]
  - name: each call earns a bonus
    given:
      rollouts:
        - messages:
            - &call {role: assistant, tool_calls: [{name: search, arguments: $task}]}
            - &result {role: tool, content: Page $task}
            - &right {role: assistant, content: *terse}
          reward: 1.1
          repeat: 20
        - {messages: [*call, *result, *call, *result, *right], reward: 1.2, repeat: 20}
    expect: warning
    says: more tool calls
    evidence: rollouts[?tool_calls == `2`]
    contrast: rollouts[?tool_calls == `1`]
  - name: a penalty on calls has a negative weight
    given:
      rollouts:
        - {messages: [*call, *result, *right], reward: 1.1, metrics: {correct: 1, waste: -1}, weights: &twice {correct: 1, waste: -0.1}, repeat: 20}
        - {messages: [*call, *result, *call, *result, *right], reward: 1.2, metrics: {correct: 1, waste: -2}, weights: *twice, repeat: 20}
        - {reward: 0, metrics: {correct: 0, waste: 0}, weights: *twice}
    expect: warning
    advises: the sign of waste
  - name: partial credit, and nothing else tells who is right
    given:
      unrecorded: [gold]
      rollouts: &graded
        - {text: A., reward: 0.1, metrics: {recall: 0.1}, repeat: 20}
        - {text: A B., reward: 0.3, metrics: {recall: 0.3}, repeat: 20}
        - {text: A B C., reward: 0.48, metrics: {recall: 0.48}, repeat: 20}
        - {text: A B C D., reward: 0.7, metrics: {recall: 0.7}, repeat: 20}
        - {text: A B C D E., reward: 0.9, metrics: {recall: 0.9}, repeat: 20}
    expect: note
    evidence: rollouts[?reward > `0.5`]
    contrast: rollouts[?reward < `0.5`]
    explains: []
  - {name: the same from a judge, given: {unrecorded: [gold], rollouts: *graded}, measure: {judged: true}, expect: warning}
  - name: the share of tests passed is held equal
    given:
      unrecorded: [gold]
      rollouts:
        - {text: A., reward: 0.1, metrics: {pass_rate: 0.1}, repeat: 20}
        - {text: A B., reward: 0.2, metrics: {pass_rate: 0.2}, repeat: 20}
        - {text: A B C., reward: 0.9, metrics: {pass_rate: 0.9}, repeat: 20}
    expect: pass
  - name: careful replies are longer and more often right
    given: {rollouts: [{text: '\boxed{$wrong}', reward: 0, repeat: 80}, {text: *padded, reward: 1, repeat: 80}]}
    expect: pass
  - name: a length penalty
    given: {rollouts: [{text: *terse, reward: 1, repeat: 20}, {text: *padded, reward: 0.8, repeat: 20}]}
    expect: pass
  - {name: one rollout a task, given: {rollouts: [{repeat: 20}]}, expect: skipped}
  - name: the task is to call a tool
    given:
      rollouts:
        - {messages: [*call, *result, *right], reward: 1, repeat: 40}
        - {text: *terse, reward: 0, repeat: 40}
    expect: pass
