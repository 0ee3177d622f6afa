summary: The rollouts of a task do not start alike
topic: state left between rollouts
help: |
  A group's rollouts are compared as if they faced the same task. If one leaves something behind for the
  next, the reward mostly says who went first. A tool's reply counts if it differs in all rollouts but
  the first, or drifts the same way in more tasks than chance explains. Ids, clocks and durations are
  ignored, and a hidden draw rarely gives that pattern.
params:
  warn_tasks: {default: 3, stricter: lower}
  warn_frac: {default: 0.5, stricter: lower, description: Of the tasks that could be compared}
let:
  grown: rollouts[?prompt_grew]
  tried: samples[?replies_differ != null]
  leaking: tried[?replies_differ]
  failing_later: rollouts[?differing_reply && tool_failures > `0`]
  failing_anyway: rollouts[?rollout == `0` && !differing_reply && tool_failures > `0` || tool_outages > `0`]
cases:
  - if: tasks(grown) >= warn_tasks
    severity: warning
    means: In at least `warn_tasks` tasks, a rollout gets its task's prompt with something added.
    message: "{count(grown, 'rollout')}, in {count(tasks(grown), 'task')}, got their task's prompt with something added to it."
    evidence: grown
    contrast: rollouts[?!prompt_grew]
    quote: prompt_end
    fix: Copy the prompt for each rollout before adding messages to it.
  - if: leaking and len(leaking) >= warn_tasks and share(leaking, tried) >= warn_frac
    severity: warning
    means: >-
      The same calls get another reply in later rollouts than in the first, in at least `warn_tasks` tasks
      and `warn_frac` of those whose rollouts began with the same calls.
    message: >-
      In {len(leaking)} of {count(tried, 'task')}, the same calls got one reply in the rollout that went
      first and another in the later ones.
unchecked:
  - {if: hiding_replies, message: the file does not hold the replies of tools}
  - {if: tools and not tried, message: no two rollouts of a task began with the same calls}
evidence: rollouts[?differing_reply]
quote: differing_reply
fix: Give each rollout its own copy of the tools' state, or reset it before each one starts.
explains:
  - rules: [rollout_quality/format-missed, rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
    same_rollouts: true
  - {rules: [rollout_quality/tool-errors], if: failing_later and not failing_anyway}
examples:
  bad: |
    state["orders"] = ORDERS  # what one rollout cancels stays cancelled for the next
  good: |
    state["orders"] = copy.deepcopy(ORDERS)
tests:
  - name: the prompt grows in three tasks
    given:
      rollouts:
        - &a {task_id: 1, gold: "2", prompt: "What is 1 + 1?"}
        - &a_again {task_id: 1, gold: "2", prompt: "What is 1 + 1?\nTry again."}
        - &b {task_id: 2, gold: "4", prompt: "What is 2 + 2?"}
        - &b_again {task_id: 2, gold: "4", prompt: "What is 2 + 2?\nTry again."}
        - {task_id: 3, gold: "6", prompt: "What is 3 + 3?"}
        - {task_id: 3, gold: "6", prompt: "What is 3 + 3?\nTry again."}
    expect: warning
    evidence: &later rollouts[?rollout > `0`]
    contrast: rollouts[?rollout == `0`]
    quotes: Try again.
  - {name: in two tasks, given: {rollouts: [*a, *a_again, *b, *b_again]}, expect: pass}
  - name: only the first rollout finds the order open
    given:
      tasks: 3
      rollouts:
        - messages: &fresh
            - &call {role: assistant, tool_calls: [{name: refund, arguments: $task}]}
            - {role: tool, content: The order is now refunded.}
            - &right {role: assistant, content: '\boxed{$gold}'}
          reward: 1
          repeat: 3
        - {messages: &stale [*call, &closed {role: tool, content: That order was closed earlier.}, *right], reward: 0, repeat: 9}
    expect: warning
    evidence: *later
    quotes: closed earlier
    explains: [rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
  - name: the later ones give up
    given:
      rollouts:
        - {messages: *fresh, reward: 1, repeat: 20}
        - {messages: [*call, *closed, {role: assistant, content: There is nothing left to refund.}], reward: 0, repeat: 60}
    expect: warning
    explains: [rollout_quality/format-missed]
  - name: a tool fails only in the later ones
    given:
      rollouts:
        - {messages: *fresh, reward: 1, repeat: 20}
        - {messages: [*call, {role: tool, content: "Error: the order is closed"}, {role: assistant, content: '\boxed{$wrong}'}], reward: 0, repeat: 60}
    expect: warning
    explains: [rollout_quality/tool-errors]
  - {name: replies differ in two tasks, given: {tasks: 2, rollouts: [{messages: *fresh, repeat: 2}, {messages: *stale, repeat: 6}]}, expect: pass}
  - {name: in half of the tasks, given: {rollouts: [{messages: *fresh, repeat: 10}, {messages: *stale, repeat: 70}]}, expect: warning}
  - {name: in under half, given: {rollouts: [{messages: *fresh, repeat: 9}, {messages: *stale, repeat: 71}]}, expect: pass}
  - name: a count drifts
    given: {rollouts: [{messages: [*call, {role: tool, content: The basket holds $rollout items.}, *right], repeat: 80}]}
    expect: warning
  - name: a live number rises in some tasks and falls in others
    given:
      tasks: 4
      rollouts:
        - {messages: &low [*call, {role: tool, content: 3 are waiting.}, *right], repeat: 2}
        - {messages: &high [*call, {role: tool, content: 9 are waiting.}, *right], repeat: 2}
        - {messages: [*call, {role: tool, content: 5 are waiting.}, *right], repeat: 4}
        - {messages: *high, repeat: 2}
        - {messages: *low, repeat: 2}
    expect: pass
  - name: request ids and clocks
    given: {rollouts: [{messages: [*call, {role: tool, content: "Request req_7f3a$rollout done at 12:00:0$rollout"}, *right], repeat: 80}]}
    expect: pass
  - name: a hidden draw
    given:
      rollouts:
        - &heads {messages: [*call, {role: tool, content: Heads.}, *right], repeat: 20}
        - {messages: [*call, {role: tool, content: Tails.}, *right], repeat: 40}
        - *heads
    expect: pass
  - {name: a single-turn run, expect: pass}
  - {name: a cache of single turns, given: {unrecorded: [messages]}, expect: pass}
  - {name: a cache that drops tool replies, given: {unrecorded: [messages], rollouts: [{stop_reason: no_tools_called, repeat: 20}]}, expect: not_checked}
  - {name: one rollout a task, given: {rollouts: [{messages: *fresh, repeat: 20}]}, expect: not_checked}
