summary: Saying nothing is paid
help: |
  If a blank answer, a failed rollout or unfinished thinking is paid, saying nothing is the cheapest
  policy. An empty string is a substring of every gold, and a judge or a per-line score may give credit
  by default. A format bonus that wrong answers earn too is not counted, and neither is an agent that
  acts through tools. It is a false alarm where abstaining is the right answer.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
let:
  above: pay.above || `0`
  any_gold: length(rollouts[?has_gold]) > `0`
  # Where a task's gold is blank and others' are not, a blank answer is the right one.
  # With no message at all and no error, the file lost the reply; empty-reply reports that.
  blank: >-
    rollouts[?(empty || open_thinking || final_answer == '' && (has_gold || !any_gold))
    && (paid || paid == null && reward > above)]
    | [?!markers || !open_thinking] | [?(tool_calls || `0`) == `0` && ((turns || `1`) > `0` || interrupted)]
  evasive: rollouts[?evades && best_paid && (tool_calls || `0`) == `0`]
  wrong_unpaid: rollouts[?correct == false && !paid]
  best: max(blank[].reward)
  highest: pay.highest
  usual: percentile(rollouts[?finished].reward, `0.5`)
  level: rollouts[?empty && reward > `0` && reward >= usual]
  level_best: max(level[].reward)
cases:
  - if: tasks(blank) >= fail_tasks
    severity: error
    message: &seen >-
      {count(blank, 'rollout')} with no answer, in {count(tasks(blank), 'task')}, earned up to {best}.
  - {if: tasks(blank) >= warn_tasks, severity: warning, message: *seen}
  - if: tasks(evasive) >= warn_tasks and wrong_unpaid
    severity: warning
    message: >-
      {count(evasive, 'rollout')} that decline or never reach an answer, in {count(tasks(evasive), 'task')},
      earned the top reward, while wrong answers went unpaid.
    evidence: evasive
    details: []
  - {if: blank, severity: note, message: *seen}
  - if: level
    severity: note
    message: "{count(level, 'rollout')} with no reply earned up to {level_best}, no less than the {usual} of a typical real reply."
    evidence: level
details:
  - {if: highest > best, message: "The top reward in this run is {highest}."}
evidence: blank
contrast: rollouts[?finished && paid == false]
fix: Give the lowest reward to an empty or missing answer, before any comparison or judge sees it.
tests:
  - name: a blank box in three tasks
    given: {rollouts: [{text: 'So: \boxed{}', reward: 1, repeat: 3}, {repeat: 157}]}
    expect: error
  - name: unfinished thinking in two tasks
    given: {rollouts: [{text: <think>Let me see, reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
  - name: an error in one task
    given: {rollouts: [{error: ModelError, reward: 1}, {repeat: 159}]}
    expect: note
  - name: a blank box earns only the format bonus
    given: {rollouts: [{text: '\boxed{}', reward: 0.2, repeat: 20}, {reward: 0.2, repeat: 60}, {reward: 1.2, repeat: 60}]}
    expect: pass
  - name: nothing earns as much as a poor attempt
    given: {rollouts: [{text: "", reward: 0.4, repeat: 4}, {reward: 0.4, repeat: 12}, {reward: 7, repeat: 4}]}
    expect: note
  - name: declining is paid
    given: {rollouts: [{text: I don't know., reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
  - name: a blank answer is right where the gold is blank
    given: {rollouts: [{gold: "", text: <answer></answer>, reward: 1, repeat: 4}, {repeat: 16}]}
    expect: pass
  - name: an agent that only calls a tool
    given:
      rollouts:
        - {messages: [{role: assistant, tool_calls: [{name: submit}]}], reward: 1, repeat: 20}
        - {repeat: 140}
    expect: pass
