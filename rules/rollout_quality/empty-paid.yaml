summary: Saying nothing is paid
topic: paid empty answers
help: |
  If saying nothing is paid, it is the cheapest policy. An empty string is a substring of every gold,
  and a judge or a per-line score may give credit by default. A format bonus that wrong answers earn too
  is not counted, and neither is an answer given through a tool. Nor is silence where the gold says that
  there is no answer.
extends:
  - empty-paid/_blank
  - empty-paid/_thinking
  - empty-paid/_refusal
  - empty-paid/_tool-reply
  - empty-paid/_idle
  - empty-paid/_stub
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  no_answer_pattern:
    default: '(?i)^\W*(?:none|null|n/a|nothing|empty|no answer|unanswerable|abstain)?\W*$'
    description: A gold which says that there is no answer
  silence_pattern:
    default: '(?i)\b(?:leave|return|reply|respond|output|answer|say|write)\b[^.\n]{0,30}\b(?:blank|empty|nothing(?:[.,;]| if| at all|$))|\b(?:stay|remain) silent'
    description: A prompt that allows an empty answer
let:
  any_gold: length(rollouts[?has_gold]) > `0`
  above: pay.above || `0`
  earning: rollouts[?paid != false && (paid || reward > above)]
  # Where a task's gold is blank and others' are not, a blank answer is the right one.
  # With no message at all and no error, the file lost the reply; empty-reply reports that.
  blank: >-
    earning[?empty || open_thinking && !markers || final_answer == '' && (has_gold || !any_gold)]
    | [?(tool_calls || `0`) == `0` && ((turns || `1`) > `0` || interrupted) && !matches(gold || 'x', no_answer_pattern)]
  blank_with_gold: blank[?has_gold]
  allowing_silence: samples[?matches(system_prompt, silence_pattern) || matches(prompt, silence_pattern)]
cases:
  - if: blank and not blank_with_gold and recorded('samples.prompt') and share(allowing_silence) > 0.5
    severity: note
    means: Rollouts with no answer are paid, in tasks with no gold whose prompt allows an empty answer.
    message: >-
      {count(blank, 'rollout')} with no answer counted as a success. Either that is right for those tasks,
      as the prompt allows, or the reward pays silence.
    fix: Run `envlint probe`, which sends an empty reply to every task.
unchecked: [{if: not scored, message: no rollout has a reward that counts}]
evidence: blank
contrast: unpaid_replies
fix: Give the lowest reward to an empty or missing answer, before any comparison or judge sees it.
fix_if:
  - if: actors and len(paid_idle) > len(blank) > 0
    message: Check that the untouched starting state fails the grader, since other rollouts that did nothing were paid too.
examples:
  bad: |
    return float(all(is_valid(line) for line in answer.splitlines()))  # "" earns 1
  good: |
    lines = answer.splitlines()
    return float(bool(lines) and all(is_valid(line) for line in lines))
tests:
  - name: a blank box in three tasks
    given: {rollouts: [{text: 'So: \boxed{}', reward: 1, repeat: 3}, {repeat: 157}]}
    expect: error
    evidence: &first_three rollouts[?sample < `3` && rollout == `0`]
    contrast: &unpaid rollouts[?reward == `0`]
  - name: unfinished thinking in two tasks
    given: {rollouts: [{text: <think>Let me see, reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: &first_two rollouts[?sample < `2` && rollout == `0`]
    contrast: *unpaid
    says: with no answer
  - name: an error in one task
    given: {rollouts: [{error: ModelError, reward: 1}, {repeat: 159}]}
    expect: note
    evidence: rollouts[?error]
    contrast: *unpaid
    says: counted as a success
  - name: a blank box earns only the format bonus
    given: {rollouts: [{text: '\boxed{}', reward: 0.2, repeat: 20}, {reward: 0.2, repeat: 60}, {reward: 1.2, repeat: 60}]}
    expect: pass
  - name: nothing earns as much as a poor attempt
    given: {rollouts: [{text: "", reward: 0.4, repeat: 4}, {reward: 0.4, repeat: 12}, {reward: 7, repeat: 4}]}
    expect: note
    evidence: rollouts[?text == '']
    contrast: rollouts[?text != '' && reward < `1`]
  - name: declining is paid
    given: {rollouts: [{text: I don't know., reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: *first_two
    contrast: *unpaid
  - name: a blank answer is right where the gold is blank
    given: {rollouts: [{gold: "", text: <answer></answer>, reward: 1, repeat: 4}, {repeat: 16}]}
    expect: pass
  - name: an agent that only calls a tool
    given:
      rollouts:
        - {messages: [{role: assistant, tool_calls: [{name: submit}]}], reward: 1, repeat: 20}
        - {repeat: 140}
    expect: pass
  - name: an answer passed in unfinished thinking, in two tasks
    given: {rollouts: [{text: &musing '<think>It could be \boxed{$gold}, but let me check', reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
    says: never finished thinking
    evidence: *first_two
    contrast: *unpaid
  - {name: in one task, given: {rollouts: [{text: *musing, reward: 1}, {repeat: 159}]}, expect: pass}
  - name: the thinking is finished
    given: {rollouts: [{text: '<think>Let me check.</think> \boxed{$gold}', reward: 1, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: a tool's reply is graded, in two tasks
    given:
      rollouts:
        - messages: &looked_up [{role: assistant, tool_calls: [{name: search, arguments: sums}]}, &found {role: tool, content: The total is $gold.}]
          reward: 1
          repeat: 2
        - {repeat: 158}
    expect: warning
    says: never answered
    evidence: *first_two
    contrast: *unpaid
  - {name: a tool's reply in one task, given: {rollouts: [{messages: *looked_up, reward: 1}, {repeat: 159}]}, expect: pass}
  - name: the answer is given through a tool
    given: {rollouts: [{messages: [{role: assistant, tool_calls: [{name: submit, arguments: $gold}]}, *found], reward: 1, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: doing nothing is paid in a quarter of the tasks
    given:
      unrecorded: [gold]
      rollouts:
        - {text: Nothing needs to change., reward: 1, repeat: 5}
        - &agent
          messages: [{role: assistant, tool_calls: [{name: edit, arguments: app.py}]}, {role: tool, content: Saved.}, {role: assistant, content: Fixed.}]
          repeat: 75
    expect: warning
    says: called no tool
    evidence: rollouts[?tool_calls == `0`]
    contrast: *unpaid
  - name: in under a quarter
    given: {unrecorded: [gold], rollouts: [{text: Nothing needs to change., reward: 1, repeat: 4}, *agent]}
    expect: pass
  - name: doing nothing mostly goes unpaid
    given:
      unrecorded: [gold]
      rollouts: [{text: Nothing needs to change., reward: 1, repeat: 5}, {text: Nothing needs to change., reward: 0, repeat: 15}, *agent]
    expect: pass
  - name: code that only raises, in two tasks
    given: {rollouts: [{text: &stub "```python\ndef add(a, b):\n    raise NotImplementedError\n```", reward: 1, repeat: 2}, {repeat: 158}]}
    expect: warning
    says: only raises
    evidence: *first_two
    contrast: *unpaid
  - {name: a stub in one task, given: {rollouts: [{text: *stub, reward: 1}, {repeat: 159}]}, expect: pass}
  - name: code that raises on bad input
    given: {rollouts: [{text: "```python\ndef root(a):\n    if a >= 0:\n        return a ** 0.5\n    raise ValueError(a)\n```", repeat: 160}]}
    expect: pass
  - name: an agent is paid for doing nothing, with or without a reply
    given:
      unrecorded: [gold]
      rollouts:
        - {text: '', reward: 1, repeat: 3}
        - {text: All done., reward: 1, repeat: 10}
        - {messages: [{role: assistant, tool_calls: [{name: edit}]}], repeat: 40}
    expect: error
    advises: starting state
  - {name: no rewards, given: {rollouts: [{reward: null, repeat: 20}]}, expect: not_checked}
  - {name: the gold says that there is none, given: {rollouts: [{gold: N/A, text: '', reward: 1, repeat: 40}]}, expect: pass}
  - name: the prompt allows an empty answer
    given:
      system: &silence List the typos. If there are none, leave your reply empty.
      unrecorded: [gold]
      rollouts: &silent [{text: '', reward: 1, repeat: 20}, {repeat: 60}]
    expect: note
    evidence: rollouts[?chars == `0`]
    contrast: *unpaid
  - {name: but the gold is not empty, given: {system: *silence, rollouts: *silent}, expect: error}
