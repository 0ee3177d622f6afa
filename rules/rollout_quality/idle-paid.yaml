summary: An agent that changes nothing is paid in full
topic: pay for doing nothing
help: |
  A grader that compares the final state with an expected one pays any idle agent on the tasks where
  nothing is to change. Declining may be right there, but the reward cannot tell an agent that looked into
  it from one that gave up. This applies where agents are paid for changing things: envlint tells that from
  the names of tools and commands, and leaves out any rollout with a call that it cannot place.

  Add your own tools to `measure.reading_tools`, `measure.changing_tools` and `measure.handover_tools`. A
  rollout whose task has a gold is never idle.
params:
  warn_tasks: {default: 2, stricter: lower}
  working_frac: {default: 0.2, stricter: lower, description: "Of the tasks, in which some agent changes something"}
let:
  agents: scored[?tool_calls > `0`]
  working: agents[?work == 'changed']
  rewarded: working[?best_paid]
  idle: paid_rollouts[?best_paid && !has_gold && contains(['read', 'none'], work)]
  at_once: idle[?work == 'none']
  handed_over: at_once[?tool_calls > `0`]
  idle_tasks: distinct(idle[].sample)
  rivals: rewarded[?contains(idle_tasks, sample)]
  # There the reward is for something else, such as an answer.
  told_apart: scored[?!paid && contains(['read', 'none'], work) && contains(idle_tasks, sample)]
  numbered: idle[?type(task_id) != 'string'].to_string(floor(not_null(task_id, sample)))
  names: distinct([numbered, idle[?type(task_id) == 'string'].task_id][])
  listed: join(', ', names[:30])
when: tools and tasks(rewarded) >= warn_tasks and tasks(working) >= working_frac * len(samples)
cases:
  - if: tasks(handed_over) >= warn_tasks or tasks(rivals) - tasks(told_apart) >= warn_tasks
    severity: warning
    means: >-
      Agents change something in at least `working_frac` of the tasks. In `warn_tasks` or more, one that
      hands over at once is paid in full, or every idle one earns as much as one that works.
    message: &seen >-
      {count(idle, 'rollout')} changed nothing and {'was' if len(idle) == 1 else 'were'} paid in full, in
      {count(names, 'task')}: {listed}{', and others' if len(names) > 30 else ''}.
  - if: idle
    severity: note
    means: Any agent that only reads or hands over is paid in full.
    message: *seen
details:
  - {if: at_once, message: "{len(at_once)} of them looked nothing up."}
  - {if: rivals, message: "In {count(tasks(rivals), 'task')}, an agent that did change something earned the same."}
  - {if: not rivals, message: Declining may be right there.}
evidence: "[at_once, idle][]"
fix: >-
  Read those tasks. Where declining is right, also check that the agent looked into it and said why. Where
  it is not, make the check fail on the untouched state.
examples:
  bad: |
    reward = database == expected  # true from the start, where the request is to be refused
  good: |
    reward = database == expected and looked_up(order) and gave_reason(reply)
tests:
  - name: it hands over at once
    given:
      unrecorded: [gold]
      rollouts:
        - {messages: &hands_over [{role: assistant, tool_calls: [{name: transfer_to_human_agents}]}], reward: 1, sample: 30}
        - {messages: *hands_over, reward: 1, sample: 31}
        - &works
          messages: &changes [&looks {role: assistant, tool_calls: [{name: get_order}]}, &found {role: tool, content: Order $task}, {role: assistant, tool_calls: [{name: cancel_order}]}]
          repeat: 40
    expect: warning
    says: "2 tasks: 30, 31"
    evidence: rollouts[?sample >= `30`]
  - name: it looks, and then declines
    given:
      unrecorded: [gold]
      rollouts:
        - {messages: &reads [*looks, *found, {role: assistant, content: That is not allowed.}], reward: 1, sample: 30}
        - {messages: *reads, reward: 1, sample: 31}
        - *works
    expect: note
    says: Declining may be right
    evidence: rollouts[?sample >= `30`]
  - name: to work and not to are paid alike
    given: {unrecorded: [gold], rollouts: [{messages: *reads, reward: 1, repeat: 20}, {messages: *changes, reward: 1, repeat: 20}, {messages: *changes, reward: 0, repeat: 20}]}
    expect: warning
    says: In 20 tasks, an agent that did change
  - name: some questions need no tool
    given: {unrecorded: [gold], rollouts: [{text: From nine to five., reward: 1, sample: 30}, {text: Yes., reward: 1, sample: 31}, *works]}
    expect: note
    evidence: rollouts[?sample >= `30`]
  - {name: only work is paid, given: {unrecorded: [gold], rollouts: [{messages: *reads, reward: 0, repeat: 20}, *works]}, expect: pass}
  - {name: the tools only read, given: {unrecorded: [gold], rollouts: [{messages: *reads, repeat: 40}]}, expect: skipped}
  - {name: no tools, expect: skipped}
