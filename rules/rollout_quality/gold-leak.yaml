summary: The gold is given away
topic: leaked golds
help: |
  A task whose answer can be copied teaches copying. A prompt gives the gold away under a label such as
  "answer" or "hint", as its own example, in a dumped record that repeats the question's data, or in an
  earlier turn that asks the same question. Reading comprehension, search, copying and multiple choice
  hold the gold by design, so a gold that merely stands in the prompt is not counted. Neither is a
  calculator's result, which varies from call to call.
params:
  warn_tasks: {default: 3, stricter: lower}
  min_paid_frac: {default: 0.8, stricter: lower, description: Of the rollouts that were shown it}
  min_gap: {default: 0.2, stricter: lower, description: Over the share of the others that is paid}
  varying_frac: {default: 0.2, stricter: higher, description: "A field that varies in this share of the tasks that show it is the tool's own result"}
let:
  leaking: samples[?gold_cue && size > `0`]
  total: sum(leaking[].size)
  paid_count: sum(leaking[].paid)
  cue: tally(leaking[].gold_cue)[0].value
  shown: scored[?shown_gold || `false`]
  paid_shown: shown[?paid]
  varying: samples[?shown_gold_varies]
when: recorded('gold_kind')
conditions:
  leaking_paid_frac: paid_count / total
  others_paid_frac: (len(paid_rollouts) - paid_count) / max(len(scored) - total, 1)
cases:
  - if: leaking and len(leaking) >= warn_tasks and leaking_paid_frac >= max(min_paid_frac, min_gap + others_paid_frac)
    severity: warning
    means: >-
      The prompt gives the gold away in at least `warn_tasks` tasks, and the share of their rollouts that
      is paid is at least `min_paid_frac`, and `min_gap` above that of the others.
    message: >-
      In {len(leaking)} of {count(samples, 'task')} the prompt holds the gold
      {'under a label' if cue == 'label' else 'as its example' if cue == 'example' else 'in a record' if cue == 'record' else 'as the reply to the same question in an earlier turn'},
      and {leaking_paid_frac:.0%} of their rollouts were paid.
    details:
      - if: total < len(scored)
        message: Of the others, {others_paid_frac:.0%} were.
    evidence: leaking
    quote: gold_in_prompt
    fix: Build the prompt from the question's own fields only, and use an example that is no task's answer.
    explains:
      - {rules: [rollout_quality/saturation, rollout_quality/flat-groups], same_rollouts: true}
  - if: >-
      shown and tasks(shown) >= warn_tasks and share(paid_shown, shown) >= min_paid_frac
      and share(paid_shown, shown) >= min_gap + (len(paid_rollouts) - len(paid_shown)) / max(len(scored) - len(shown), 1)
      and len(varying) / tasks(shown) < varying_frac
    severity: warning
    means: >-
      A tool's reply labels the gold as the answer in at least `warn_tasks` tasks, those rollouts are paid
      as often (`min_paid_frac`, `min_gap`), and that field holds other values in under `varying_frac` of
      those tasks.
    message: >-
      {count(shown, 'rollout')}, in {count(tasks(shown), 'task')}, got the gold from a tool with a label on it,
      and {share(paid_shown, shown):.0%} of them were paid.
    evidence: shown
    quote: shown_gold
unchecked: [{if: hiding_replies, message: the file does not hold the replies of tools}]
fix: Remove that field from what the tool returns.
examples:
  bad: |
    prompt = f"Solve this: {row}"  # {'question': '17 * 3', 'answer': '51'}
  good: |
    prompt = f"Solve this: {row['question']}"
tests:
  - name: a hint in three tasks
    given: {tasks: 3, rollouts: [{prompt: &hint "What is 100 + $task? Hint: it comes to $gold.", reward: 1, repeat: 12}, &rest {sample: 9, repeat: 8}]}
    expect: warning
    says: under a label
    evidence: samples[?sample < `3`]
    quotes: Hint
  - {name: in two tasks, given: {tasks: 2, rollouts: [{prompt: *hint, reward: 1, repeat: 12}, *rest]}, expect: pass}
  - name: four in five are paid
    given: {tasks: 3, rollouts: [{prompt: *hint, reward: 1, repeat: 12}, {reward: 0, repeat: 3}, *rest]}
    expect: warning
  - name: three in four
    given: {tasks: 3, rollouts: [{prompt: *hint, reward: 1, repeat: 12}, {reward: 0, repeat: 4}, *rest]}
    expect: pass
  - name: the other tasks are paid nearly as often
    given: {tasks: 3, rollouts: [{prompt: *hint, reward: 1, repeat: 12}, {sample: 9, reward: 1, repeat: 7}, {sample: 9, reward: 0}]}
    expect: pass
  - name: every prompt's example is its gold
    given: {rollouts: [{prompt: "What is 100 + $task? Give a number, for example $gold.", gold: "$gold", reward: 1, repeat: 160}]}
    expect: warning
    says: as its example
    explains: [rollout_quality/flat-groups, rollout_quality/saturation]
  - name: a dumped record
    given: {rollouts: [{prompt: 'Add 17 and 5$task. {"a": 17, "b": 5$task, "c": $gold}', reward: 1, repeat: 20}]}
    expect: warning
    says: in a record
  - name: reading comprehension
    given: {rollouts: [{prompt: "The mill had $gold workers and two wheels. How many worked there?", reward: 1, repeat: 160}]}
    expect: pass
  - name: multiple choice
    given: {rollouts: [{prompt: "What is 100 + $task? A) 7 B) $gold C) 9. Give a letter, for example B.", gold: B, reward: 1, repeat: 160}]}
    expect: pass
  - name: a tool's payload, in three tasks
    given:
      rollouts:
        - messages: &payload
            - &call {role: assistant, tool_calls: [{name: get_task, arguments: $task}]}
            - {role: tool, content: '{"id": $task, "expected": $gold}'}
            - &right {role: assistant, content: '\boxed{$gold}'}
          reward: 1
          repeat: 3
        - {repeat: 157}
    expect: warning
    says: from a tool
    evidence: rollouts[?tool_calls > `0`]
    quotes: '"expected": 10'
  - {name: a payload in two tasks, given: {rollouts: [{messages: *payload, reward: 1, repeat: 2}, {repeat: 158}]}, expect: pass}
  - name: a search finds the fact
    given: {rollouts: [{messages: [*call, {role: tool, content: The mill had $gold workers.}, *right], reward: 1, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: a calculator gives its result
    given: {rollouts: [{messages: [*call, {role: tool, content: '{"answer": $gold}'}, *right], reward: 1, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: a calculator's result follows its arguments, in a fifth of the tasks
    given:
      rollouts:
        - &summed {messages: [*call, &sum {role: tool, content: '{"expression": "a + b", "answer": $gold}'}, *right], reward: 1, repeat: 20}
        - {messages: &slip [*call, &other {role: tool, content: '{"expression": "a - b", "answer": $wrong}'}, {role: assistant, content: '\boxed{$wrong}'}], reward: 0, repeat: 4}
    expect: pass
  - {name: in under a fifth, given: {rollouts: [*summed, {messages: *slip, reward: 0, repeat: 3}]}, expect: warning}
  - name: a calculator gives a step and then the total
    given: {rollouts: [{messages: [*call, *other, *call, *sum, *right], reward: 1, repeat: 20}]}
    expect: pass
  - name: a calculator does not excuse another tool's payload
    given:
      rollouts:
        - {messages: [{role: assistant, tool_calls: [{name: add}]}, *other, *call, *sum, *right], reward: 1, repeat: 20}
    expect: warning
  - {name: no gold, given: {unrecorded: [gold]}, expect: skipped}
  - {name: the file drops the replies of tools, given: {rollouts: [{metrics: {num_turns: 3}, repeat: 20}]}, expect: not_checked}
