summary: Among equally right rollouts, the reward pays for length
topic: a bias towards length
help: |
  If padding or extra tool calls earn more, training inflates them until the cap cuts the answer off.
  Usually a length penalty has the wrong sign, a judge likes long replies, or each call earns a bonus.
  Careful replies are often both longer and more often right, so only rollouts of one task that are
  equally right and alike in form are compared. It is a false alarm where more really is better, as in
  a game that pays for each step of progress.
params:
  warn_frac: {default: 0.85, stricter: lower, description: Of the pairs in which the longer one ranks higher}
  min_z: {default: 2.5, stricter: lower, description: Standard errors with tasks as the unit}
  min_explained: {default: 0.5, stricter: lower, description: Of the pairs of equally right rollouts}
let:
  bias: >-
    ranking_among_equals[?contains(['tool_calls', 'length'], trait) && more_frac >= warn_frac
    && z >= min_z && explains_frac >= min_explained] | [0]
  part: ranking_among_equals[?trait == 'sub_reward' && explains_frac >= min_explained] | [0]
  ahead: scored[?advantage > `0`]
when: ranking
cases:
  - if: bias and bias.trait == 'tool_calls'
    severity: warning
    message: >-
      Among equally right rollouts of a task, the one with more tool calls earned more in
      {bias.more_frac:.0%} of {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
    evidence: reverse(sort_by(ahead, &tool_calls))
    contrast: sort_by(scored, &tool_calls)
    fix: Pay for using a tool at most once a rollout, or not at all.
  - if: bias
    severity: warning
    message: >-
      Among equally right rollouts of a task, the longer one earned more in {bias.more_frac:.0%} of
      {count(bias.pairs, 'pair')}, over {count(bias.tasks, 'task')}.
details:
  - {if: part, message: "The sub-reward {part.name} makes the difference."}
evidence: reverse(sort_by(ahead, &output_chars))
contrast: sort_by(scored, &output_chars)
fix: Tell the judge to ignore length, or score what a reply gets right and not how much it says.
fix_if:
  - {if: part, message: "Check the sign of {part.name} and what it counts, or cap it."}
explains: [rollout_quality/misranked]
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
    contrast: rollouts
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
    contrast: rollouts
  - name: careful replies are longer and more often right
    given: {rollouts: [{text: '\boxed{$wrong}', reward: 0, repeat: 80}, {text: *padded, reward: 1, repeat: 80}]}
    expect: pass
  - name: a length penalty
    given: {rollouts: [{text: *terse, reward: 1, repeat: 20}, {text: *padded, reward: 0.8, repeat: 20}]}
    expect: pass
  - {name: one rollout a task, given: {rollouts: [{repeat: 20}]}, expect: skipped}
