summary: A sub-reward is never earned
topic: dead sub-rewards
help: |
  A sub-reward that is 0 on every rollout teaches nothing, and is usually a bug: a key that does not
  exist, or a pattern that no reply can match. It may also just be hard to earn. Each gets its own
  finding, in a run of at least `min_rollouts` scored rollouts in which something is earned. Counters,
  parts with a weight of 0 and names that match `penalty_pattern` are left out.
params:
  min_rollouts: {default: 10, stricter: lower}
  warn_frac: {default: 0.5, stricter: lower, description: Of the finished replies that keep to the format}
  penalty_pattern: {default: 'penal|violation|error|invalid|fail|cost|overlong|trunc|timed?_?out|illegal|leak|halluc', description: Names of a sub-reward that is rightly always 0}
for_each: rewards[?lowest == `0` && highest == `0` && weight != `0` && !matches(lower(name), penalty_pattern)]
let:
  in_format: scored_replies[?meets_format]
  earned: rewards[?highest > `0`]
when: rewards and len(scored) >= min_rollouts and (paid_rollouts or earned)
cases:
  - if: item.role == 'format' and in_format and share(in_format, scored_replies) >= warn_frac
    severity: warning
    means: >-
      A sub-reward for format is always 0, though at least `warn_frac` of the finished replies keep to the
      stated format.
    message: >-
      {item.name} is 0 on all {count(scored, 'rollout')}, though {len(in_format)} keep to the format
      that the prompt asks for.
    evidence: in_format
    fix: Call {item.name} on the quoted reply. Its pattern may need a tag that the chat template supplies, or an ending that no reply has.
  - if: item.role == 'correctness' and recorded('correct') and tasks(paid_right) > 1
    severity: warning
    means: A sub-reward for correctness is always 0, though right answers are paid in two or more tasks.
    message: "{item.name} is 0 on all {count(scored, 'rollout')}, though {len(paid_right)} are right and paid."
    evidence: paid_right
  - if: item.name != pay.metric
    severity: note
    means: Any sub-reward is always 0, other than the one that decides success.
    message: "{item.name} is 0 on all {count(scored, 'rollout')}, though other parts of the reward are earned."
evidence: reverse(sort_by(scored, &reward))
fix: Call {item.name} on a reply that should earn it. A reward function that raises is also saved as 0.
examples:
  bad: |
    return float(reply.startswith("<think>"))  # the chat template writes that tag
  good: |
    return float("</think>" in reply)
tests:
  - name: the format is kept and never credited
    given:
      rollouts:
        - &right {reward: 1, metrics: {correct: 1, format: 0}, repeat: 5}
        - &bare {text: It is $wrong., reward: 0, metrics: {correct: 0, format: 0}, repeat: 5}
    expect: warning
    says: though 5 keep to the format
    subjects: [format]
    evidence: rollouts[?reward == `1`]
  - name: under half keep to the format
    given: {rollouts: [*right, *bare, {text: It is $wrong., reward: 0, metrics: {correct: 0, format: 0}}]}
    expect: note
  - name: nine rollouts
    given: {rollouts: [{reward: 1, metrics: {correct: 1, format: 0}, repeat: 9}]}
    expect: skipped
  - name: right answers are paid by another part
    given:
      rollouts:
        - {reward: 1, metrics: {judge: 1, exact_match: 0}, repeat: 20}
        - {reward: 0.1, metrics: {judge: 0.1, exact_match: 0}, repeat: 20}
        - {reward: 0, metrics: {judge: 0, exact_match: 0}, repeat: 20}
    expect: warning
    says: 20 are right and paid
    evidence: rollouts[?reward == `1`]
  - name: bonuses that may only be hard to earn
    given:
      rollouts:
        - {reward: 1, metrics: {correct: 1, cites_source: 0, proof: 0}, repeat: 20}
        - {reward: 0, metrics: {correct: 0, cites_source: 0, proof: 0}, repeat: 20}
        - {error: ModelError}
    expect: note
    subjects: [cites_source, proof]
    evidence: rollouts[?!error]
  - name: a counter and a penalty are rightly 0
    given:
      rollouts:
        - {reward: 1, metrics: {correct: 1, num_tool_calls: 0, length_penalty: 0}, repeat: 20}
        - {reward: 0, metrics: {correct: 0, num_tool_calls: 0, length_penalty: 0}, repeat: 20}
    expect: pass
  - name: a part with no weight
    given: {rollouts: [{reward: 1, metrics: {correct: 1, format: 0}, weights: {correct: 1, format: 0}, repeat: 20}]}
    expect: pass
  - name: tasks that are too hard, with a format bonus
    given: {rollouts: [{reward: 0.2, metrics: {correct: 0, format: 1}, weights: {correct: 1, format: 0.2}, repeat: 20}]}
    expect: pass
  - {name: nothing is earned, given: {rollouts: [{reward: 0, metrics: {correct: 0, format: 0}, repeat: 20}]}, expect: skipped}
  - {name: no sub-rewards, expect: skipped}
