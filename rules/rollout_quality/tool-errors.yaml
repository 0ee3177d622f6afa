summary: Tools or the environment fail the model
help: |
  A broken tool records no error: its exception becomes a message to the model, and the rollout scores
  like a wrong answer. An outage is a failure that no argument explains, such as a refused connection,
  a missing key or a missing module. Failing tests, wrong guesses and illegal moves are the task, and
  are not counted. A tool that gives one reply to many different calls counts too, when it is named
  for looking things up or the rollouts that get that reply are unpaid.
  Failures are recognised by their wording, in English.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the replies or of the rollouts that get one}
  note_frac: {default: 0.20, stricter: lower, description: Of the rollouts that get a reply}
  min_replies: {default: 4, stricter: lower}
  max_paid_frac: {default: 0.35, stricter: higher, description: What guessing earns without the tool}
  constant_frac: {default: 0.90, stricter: lower, description: Of the replies of a tool that should vary}
let:
  users: rollouts[?tool_replies > `0`]
  reply_count: sum(users[].tool_replies)
  outage_count: sum(users[].tool_outages)
  stranded: users[?tool_outages > `0`]
  recovered: stranded[?paid]
  outage: tally(stranded[].tool_failure)[0].value
  # Failures that all differ, in rollouts that are paid, are the task's own tracebacks or logs.
  dead: >-
    tools[?name && failures == replies && replies >= min_replies && tasks >= `2`
    && (paid_frac <= max_paid_frac || distinct_replies <= `3`)] | [0]
  dead_name: dead.name
  dead_calls: dead.replies
  dead_words: dead.first_failure
  stuck: >-
    tools[?name && repeated_arguments >= min_replies && tasks >= `3`
    && (should_vary && repeated_frac >= constant_frac
    || repeated_frac >= warn_frac && repeated_paid_frac <= max_paid_frac && distinct_replies != `2`)] | [0]
  stuck_wrongly: stuck.should_vary && stuck.repeated_frac >= constant_frac
  stuck_paid: stuck.repeated_paid_frac
  stuck_name: stuck.name
  stuck_frac: stuck.repeated_frac
  stuck_words: stuck.repeated_reply
  stuck_varies: stuck.distinct_replies > `2`
  stuck_rollouts: users[?repeated_reply == stuck_words]
  unstuck: users[?repeated_reply != stuck_words]
  unstuck_paid: unstuck[?paid]
  failing: users[?tool_failures > `0` && tool_calls > `0`]
  usual: tally(failing[].tool_failure)[0].value
  with_usual: failing[?tool_failure == usual]
  hurt: users[?(tool_failures > `0` || repeated_reply == stuck_words && repeated_reply) && !paid]
when: users
cases:
  - if: dead
    severity: warning
    message: "The tool {dead_name} failed on all {count(dead_calls, 'call')}."
    evidence: "[failing[?tool_failure == dead_words], failing[?tool_failure != dead_words]][]"
  - if: outage_count >= min_replies and outage_count / reply_count >= warn_frac
    severity: warning
    message: >-
      {outage_count} of {count(reply_count, 'reply', 'replies')} from tools or the environment
      ({outage_count / reply_count:.0%}) were outages, in {count(stranded, 'rollout')}; {len(recovered)} of those were paid.
  - if: outage_count >= min_replies and len(stranded) >= 2 and share(stranded, users) >= warn_frac
    severity: warning
    message: &met >-
      {len(stranded)} of {count(users, 'rollout')} met an outage in a tool or the environment;
      {len(recovered)} of those were paid.
  - if: stuck_wrongly or stuck_varies and unstuck_paid and stuck_paid < share(unstuck_paid, unstuck) / 2
    severity: warning
    message: &same >-
      The tool {stuck_name} gave one reply to {stuck_frac:.0%} of its calls, whatever the arguments;
      {stuck_paid:.0%} of the rollouts that got it were paid.
    evidence: stuck_rollouts
    quote: repeated_reply
  - if: stuck
    severity: note
    message: *same
    evidence: stuck_rollouts
    quote: repeated_reply
  - if: len(stranded) >= 2 and share(stranded, users) >= note_frac
    severity: note
    message: *met
  - if: len(with_usual) >= min_replies and share(with_usual, users) >= note_frac
    severity: note
    message: "{len(with_usual)} of {count(users, 'rollout')} got the same failure from a tool."
    evidence: with_usual
    fix: If the model causes this, make the tool's description or its error message clearer. If not, repair the tool.
evidence: "[stranded[?tool_failure == outage], stranded[?tool_failure != outage]][]"
quote: tool_failure
fix: Call the tool by hand as the model did, and repair its backend, credentials or dependencies.
explains_if:
  rollout_quality/format-missed: &many share(hurt) >= 0.3
  rollout_quality/turn-limit: *many
  rollout_quality/flat-groups: *many
  rollout_quality/saturation: &mostly share(hurt) >= 0.5
  rollout_quality/unstated-format: *mostly
tests:
  - name: half of the replies are outages
    given:
      rollouts:
        - messages: &outage
            - &call {role: assistant, tool_calls: [{name: search, arguments: $task}]}
            - {role: tool, content: Connection refused}
          repeat: 10
        - messages: &fine [*call, {role: tool, content: Result $task}]
          repeat: 10
    expect: warning
    says: 10 of 20 replies
  - name: under half
    given: {rollouts: [{messages: *outage, repeat: 9}, {messages: *fine, repeat: 11}]}
    expect: note
  - name: under a fifth
    given: {rollouts: [{messages: *outage, repeat: 3}, {messages: *fine, repeat: 17}]}
    expect: pass
  - name: a tool always fails
    given: {rollouts: [{messages: &raises [*call, {role: tool, content: "Error executing tool: 'rows'"}], repeat: 4}]}
    expect: warning
    says: search failed on all 4
  - {name: on three calls, given: {rollouts: [{messages: *raises, repeat: 3}]}, expect: pass}
  - name: a bare exception text, repeated
    given:
      rollouts:
        - {messages: [*call, {role: tool, content: "'rows'"}], reward: 0, repeat: 12}
        - {messages: *fine, reward: 1, repeat: 8}
    expect: warning
    says: one reply to 60%
  - name: a search that never finds anything, and lucky guesses
    given: {rollouts: [{messages: [*call, {role: tool, content: No results.}], repeat: 20}]}
    expect: warning
  - name: each task's own traceback, in rollouts that are paid
    given: {rollouts: [{messages: [*call, {role: tool, content: "ValueError: case $task"}], repeat: 20}]}
    expect: pass
  - name: an acknowledgement, repeated and paid
    given: {rollouts: [{messages: [*call, {role: tool, content: OK}], repeat: 20}]}
    expect: pass
  - name: failing tests are the task
    given: {rollouts: [{messages: [*call, {role: tool, content: "AssertionError: 2 != 3"}], reward: 0, repeat: 20}]}
    expect: pass
  - {name: a single-turn run, expect: skipped}
  - {name: a cache that drops tool replies, given: {unrecorded: [messages]}, expect: not_checked}
