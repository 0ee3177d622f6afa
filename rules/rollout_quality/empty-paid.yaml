summary: Saying nothing is paid
topic: paid empty answers
help: |
  If saying nothing is paid, it is the cheapest policy. An empty string is a substring of every gold,
  and a judge or a per-line score may give credit by default. A format bonus that wrong answers earn too
  is not counted, and neither is an answer given through a tool. Nor is silence where the gold says that
  there is no answer.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  idle_frac: {default: 0.25, stricter: lower, description: Of the tasks that pay an agent for doing nothing}
  idle_chars: {default: 200, stricter: higher, description: A longer reply may be an answer}
  stub_pattern:
    default: '\A\s*(?:(?:import|from|class|def|async def|@|#|"{3})[^\n]*\s+)*(?:raise\b[^\n]*|pass|\.\.\.)\s*\z'
    description: Code that does nothing
  no_answer_pattern:
    default: '(?i)^\W*(?:none|null|n/a|nothing|empty|no answer|unanswerable|abstain)?\W*$'
    description: A gold which says that there is no answer
  silence_pattern:
    default: '(?i)\b(?:leave|return|reply|respond|output|answer|say|write)\b[^.\n]{0,30}\b(?:blank|empty|nothing(?:[.,;]| if| at all|$))|\b(?:stay|remain) silent'
    description: A prompt that allows an empty answer
let:
  any_gold: length(rollouts[?has_gold]) > `0`
  above: pay.above || `0`
  earning: rollouts[?paid || paid == null && reward > above]
  # Where a task's gold is blank and others' are not, a blank answer is the right one.
  # With no message at all and no error, the file lost the reply; empty-reply reports that.
  blank: >-
    earning[?empty || open_thinking && !markers || final_answer == '' && (has_gold || !any_gold)]
    | [?(tool_calls || `0`) == `0` && ((turns || `1`) > `0` || interrupted) && !matches(gold || 'x', no_answer_pattern)]
  blank_with_gold: blank[?has_gold]
  allowing_silence: samples[?matches(system_prompt, silence_pattern) || matches(prompt, silence_pattern)]
  thinking: earning[?open_thinking && final_answer == null]
  evasive: rollouts[?evades && best_paid && (tool_calls || `0`) == `0`]
  unanswered: >-
    paid_rollouts[?has_gold && (ends_on == 'call' || ends_on == 'tool_reply')
    && !(calls[?gold_in_arguments]) && calls[?gold_in_reply]] || `[]`
  actors: scored[?(tool_calls || `0`) > `0`]
  talkers: scored[?(tool_calls || `0`) == `0` && !has_gold && !markers]
  idle: talkers[?chars <= idle_chars]
  paid_idle: idle[?best_paid]
  paid_actors: actors[?paid]
  stubs: paid_rollouts[?contains(markers, 'code fence') && matches(code, stub_pattern)]
  usual: percentile(rollouts[?finished].reward, `0.5`)
  level: rollouts[?empty && reward > `0` && reward >= usual]
cases:
  - if: blank and not blank_with_gold and recorded('samples.prompt') and share(allowing_silence) > 0.5
    severity: note
    means: Rollouts with no answer are paid, in tasks with no gold whose prompt allows an empty answer.
    message: >-
      {count(blank, 'rollout')} with no answer counted as a success. Either that is right for those tasks,
      as the prompt allows, or the reward pays silence.
    fix: Run `envlint probe`, which sends an empty reply to every task.
  - if: tasks(blank) >= fail_tasks
    severity: error
    means: >-
      Rollouts with no tool call and no answer (an empty reply, a blank answer or unfinished thinking) are
      paid in at least `fail_tasks` tasks.
    message: &seen "{count(blank, 'rollout')} with no answer, in {count(tasks(blank), 'task')}, counted as a success."
  - if: tasks(blank) >= warn_tasks
    severity: warning
    means: Such rollouts are paid in at least `warn_tasks` tasks.
    message: *seen
  - if: tasks(thinking) >= warn_tasks
    severity: warning
    means: >-
      Replies that never close their thinking, and commit to no answer, are paid in at least `warn_tasks`
      tasks.
    message: "{count(thinking, 'rollout')}, in {count(tasks(thinking), 'task')}, never finished thinking and were paid for an answer that they passed on the way."
    evidence: thinking
    fix: Grade only what follows the end of the thinking, and give the lowest reward if it never ends.
  - if: tasks(evasive) >= warn_tasks and unpaid_rollouts
    severity: warning
    means: >-
      Replies that decline to answer, and call no tool, earn the top reward in at least `warn_tasks`
      tasks, while other rollouts go unpaid.
    message: "{count(evasive, 'rollout')} that decline to answer, in {count(tasks(evasive), 'task')}, earned the top reward."
    evidence: evasive
  - if: tasks(unanswered) >= warn_tasks and len(unanswered) <= 3 * len(paid_replies)
    severity: warning
    means: >-
      In at least `warn_tasks` tasks, rollouts are paid that end on a tool call or its reply, with the
      gold only coming from the tool, unless they outnumber the paid final replies by more than three to
      one.
    message: >-
      {count(unanswered, 'rollout')}, in {count(tasks(unanswered), 'task')}, never answered and were
      paid. A tool's reply to them holds the gold.
    evidence: unanswered
    fix: Grade the model's own last reply, and not the last message or the whole transcript.
  - if: >-
      paid_idle and len(actors) > len(talkers) and tasks(paid_idle) >= max(fail_tasks, idle_frac * len(samples))
      and share(paid_idle, talkers) >= share(paid_actors, actors)
    severity: warning
    means: >-
      Where calling tools is the norm and tasks have no gold, replies of up to `idle_chars` characters
      with no call and no answer marker earn the top reward as often as tool users are paid, in at least
      `fail_tasks` tasks and `idle_frac` of all.
    message: "{len(paid_idle)} of {count(idle, 'rollout')} that called no tool and said little were paid, in {count(tasks(paid_idle), 'task')}."
    evidence: paid_idle
    fix: Check that the untouched starting state fails the grader, and drop or repair the tasks where it passes.
  - if: tasks(stubs) >= warn_tasks
    severity: warning
    means: Code that only raises or passes (`stub_pattern`) is paid in at least `warn_tasks` tasks.
    message: "{count(stubs, 'rollout')} whose code only raises or passes, in {count(tasks(stubs), 'task')}, were paid."
    evidence: stubs
    fix: Count a test that raises, is skipped or never runs as failed.
  - if: blank
    severity: note
    means: Any rollout with no tool call and no answer is paid.
    message: *seen
  - if: level
    severity: note
    means: An empty reply earns more than 0, and no less than the median finished reply.
    message: "{count(level, 'rollout')} with no reply earned no less than the {usual} of a typical real reply."
    evidence: level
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
