summary: Tools or the environment fail the model
topic: tool failures
help: |
  A broken tool records no error: its exception becomes a message to the model, and the rollout scores
  like a wrong answer. An outage is a failure that no argument explains, such as a refused connection or
  a missing key. Failing tests, wrong guesses and illegal moves are the task, so a tool that keeps
  failing counts only if at most `max_paid_frac` of its rollouts are paid, or it has at most
  `few_wordings` different replies. The lines of a log, from a tool that reads logs, are no failure.

  Failures are recognised by their wording, in English. `measure` can add `failure_patterns`, and
  `feedback_patterns` for replies that only look like failures. A failure that a policy declares is
  counted whatever its cause.
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the replies or of the rollouts that get one}
  note_frac: {default: 0.20, stricter: lower, description: Of the rollouts that get a reply}
  min_replies: {default: 4, stricter: lower}
  max_paid_frac: {default: 0.35, stricter: higher, description: What guessing earns without the tool}
  constant_frac: {default: 0.90, stricter: lower, description: Of the replies of a tool that should vary}
  many_replies: {default: 20, stricter: lower, description: So many refused arguments in a row are the tool's fault}
  min_tasks: {default: 2, stricter: lower, description: That a failure must span}
  stuck_tasks: {default: 3, stricter: lower, description: That a tool with one reply must span}
  few_wordings: {default: 3, stricter: higher, description: A tool that always fails in so few ways is broken even if its rollouts are paid}
  verdict_replies: {default: 2, stricter: lower, description: "A tool with so few different replies gives a verdict, such as yes or no"}
  argument_frac: {default: 0.5, stricter: higher, description: "From this share of a tool's replies, the model's arguments are the cause"}
  busy_pattern: {default: '(?i)\b429\b|rate.?limit|too many requests', description: An outage that less load would cure}
  cost_ratio: {default: 0.5, stricter: higher, description: A reply costs the reward if its rollouts are paid under this many times as often as the others}
let:
  users: rollouts[?tool_replies > `0`]
  replies: sum(users[].tool_replies)
  failing: users[?tool_failures > `0`]
  failures: sum(users[].tool_failures)
  commonest: group_by(failing[?tool_calls > `0`], &masked_failure) | max_by(@, &length(rows)).rows || `[]`
  paid_commonest: commonest[?paid]
  logs: tools[?reads_logs && failures > `0` && paid_frac > max_paid_frac && distinct_replies > few_wordings] | max_by(@, &failures)

  # Three kinds of failure: who met each, who was paid all the same, and who was paid without it.
  outages: sum(users[].tool_outages)
  stranded: users[?tool_outages > `0`]
  paid_stranded: stranded[?paid]
  paid_unstranded: users[?tool_outages == `0` && paid]
  declared: users[?declared_failures > `0`]
  paid_declared: declared[?paid]
  paid_undeclared: users[?declared_failures == `0` && paid]
  raising: users[?tool_exceptions > `0`]
  paid_raising: raising[?paid]
  paid_spared: users[?tool_exceptions == `0` && paid]
  worst: max_by(tools, &failures)
  differing: users[?differing_reply]
  differing_stranded: stranded[?differing_reply]

  # Failures that all differ, in rollouts that are paid, are the task's own tracebacks or logs.
  always_failing: >-
    tools[?failure_frac >= constant_frac && rollouts > `1` && (paid_frac <= max_paid_frac || distinct_replies <= few_wordings)]
  broken: >-
    always_failing[?name && replies >= min_replies && tasks >= min_tasks
    && (argument_failure_frac < argument_frac || replies >= many_replies)]
  unnamed: always_failing[?!name]
  dead: max_by(broken || always_failing, &replies)

  # Tools that give one reply, whatever the arguments. An acknowledgement counts only if it costs pay.
  repeating: >-
    tools[?name && repeated_arguments >= min_replies && tasks >= stuck_tasks && argument_failures == `0`
    && (should_vary && repeated_frac >= constant_frac
    || repeated_frac >= warn_frac && repeated_paid_frac <= max_paid_frac && distinct_replies > verdict_replies
    && (should_vary || repeated_paid_frac < spared_paid_frac))]
  harmful: repeating[?should_vary && (repeated_frac >= constant_frac || failure_frac >= warn_frac) || repeated_paid_ratio < cost_ratio]
  stuck: harmful[0] || repeating[0]
when: users or hiding_replies
conditions:
  outages_cost_reward: share(paid_stranded, stranded) < cost_ratio * len(paid_unstranded) / max(len(users) - len(stranded), 1)
  declared_cost_reward: share(paid_declared, declared) < cost_ratio * len(paid_undeclared) / max(len(users) - len(declared), 1)
  exceptions_cost_reward: share(paid_raising, raising) < cost_ratio * len(paid_spared) / (len(users) - len(raising))
cases:
  - if: >-
      logs and logs.failures >= 0.9 * failures and not declared and share(commonest, failing) < 0.5
      and len(paid_commonest) >= cost_ratio * logs.paid_frac * len(commonest)
    severity: note
    means: >-
      The failures come from a tool that reads logs, in over `few_wordings` forms, with over `max_paid_frac`
      of its rollouts paid, and the commonest one neither dominates nor costs the reward (`cost_ratio`).
    message: >-
      {logs.failures} of {count(logs.replies, 'reply', 'replies')} from {logs.name} read as failures, and
      {logs.paid_frac:.0%} of its rollouts were paid. Either they are the errors that it is meant to show,
      or the tool itself fails.
    evidence: failing
    fix: Read them, as `--format rollouts` lists them.
  - if: outages >= min_replies and replies and outages / replies >= warn_frac
    severity: warning
    means: >-
      At least `warn_frac` of the replies from tools or the environment, and `min_replies` or more, are
      outages.
    message: >-
      {outages} of {count(replies, 'reply', 'replies')} from tools or the environment
      ({outages / replies:.0%}) were outages, in {count(stranded, 'rollout')}; {len(paid_stranded)} of those were paid.
  - if: broken
    severity: warning
    means: >-
      A tool fails on at least `constant_frac` of `min_replies` or more calls, in `min_tasks` or more
      tasks, and either the model's arguments explain under `argument_frac` of the calls or there are at
      least `many_replies`.
    message: &dead "{'The tool' if dead.name else 'The environment'} {dead.name or ''} failed on {'all' if dead.failures == dead.replies else 'nearly all'} {count(dead.replies, 'call')}."
    evidence: failing
    fix_if:
      - &by_arguments
        if: dead.argument_failure_frac >= argument_frac
        message: It refuses the model's arguments every time, so make its description and schema say what it takes.
  - if: >-
      outages >= min_replies and len(stranded) > 1 and (share(stranded, users) >= warn_frac
      or share(stranded, users) >= note_frac and outages_cost_reward)
    severity: warning
    means: >-
      There are `min_replies` or more outages, and they hit at least `warn_frac` of the rollouts that get
      a reply, or hit `note_frac` and cost the reward (`cost_ratio`).
    message: &met >-
      {len(stranded)} of {count(users, 'rollout')} met an outage in a tool or the environment;
      {len(paid_stranded)} of those were paid.
  - if: >-
      declared and len(declared) >= min_replies and share(declared, users) >= note_frac
      and (share(declared, users) >= warn_frac or declared_cost_reward)
    severity: warning
    means: >-
      Failures that the policy declares hit `min_replies` or more rollouts, and at least `warn_frac` of
      those that get a reply, or hit `note_frac` and cost the reward (`cost_ratio`).
    message: &declared >-
      {len(declared)} of {count(users, 'rollout')} got a reply that the policy declares a failure;
      {len(paid_declared)} of those were paid.
    evidence: declared
    contrast: paid_undeclared
  - if: >-
      raising and len(raising) >= min_replies and tasks(raising) >= min_tasks and share(raising, users) >= note_frac
      and (len(raising) == len(users) or exceptions_cost_reward)
    severity: warning
    means: >-
      The bare text of an exception reaches `min_replies` or more rollouts in `min_tasks` or more tasks,
      at least `note_frac` of those that get a reply, and either reaches them all or costs the reward
      (`cost_ratio`).
    message: >-
      {len(raising)} of {count(users, 'rollout')} got the bare text of an exception from a tool, most
      often {worst.name or 'the environment'}; {len(paid_raising)} of those were paid.
    evidence: raising
    contrast: paid_spared
    fix: Call the tool by hand with the model's arguments, and repair what it raises. The legacy API saves only an exception's text, which for a KeyError is the key.
  - if: harmful
    severity: warning
    means: >-
      A tool gives one reply to `min_replies` or more different arguments, in `stuck_tasks` or more tasks:
      on `constant_frac` of its calls where it should vary, or on `warn_frac` where that is a failure or costs
      the reward (`cost_ratio`).
    message: &same >-
      The tool {stuck.name} gave one reply to {stuck.repeated_frac:.0%} of its calls, whatever the
      arguments; {stuck.repeated_paid_frac:.0%} of the rollouts that got it were paid.
    evidence: &got_it users[?repeated_reply == stuck.repeated_reply]
    quote: repeated_reply
  - if: stuck
    severity: note
    means: >-
      A tool gives one reply to many different arguments, on at least `warn_frac` of its calls, and at
      most `max_paid_frac` of the rollouts that get it are paid.
    message: *same
    evidence: *got_it
    quote: repeated_reply
  - if: always_failing and (dead.replies >= min_replies or unnamed)
    severity: note
    means: >-
      A tool fails on at least `constant_frac` of `min_replies` or more calls, but in few tasks or by the
      model's own arguments, or the environment's own turns fail that often.
    message: *dead
    evidence: failing
    fix_if:
      - if: not dead.name
        message: Read the environment's reply. If it is right to refuse, make the prompt say what it expects.
      - *by_arguments
  - if: len(stranded) > 1 and share(stranded, users) >= note_frac
    severity: note
    means: Outages hit at least `note_frac` of the rollouts that get a reply, and two or more.
    message: *met
  - if: len(declared) > 1 and share(declared, users) >= note_frac
    severity: note
    means: >-
      Failures that the policy declares hit at least `note_frac` of the rollouts that get a reply, and two
      or more.
    message: *declared
    evidence: declared
  - if: len(commonest) >= min_replies and share(commonest, users) >= note_frac
    severity: note
    means: >-
      One and the same failure of a tool hits at least `note_frac` of the rollouts that get a reply, and
      `min_replies` or more.
    message: "{len(commonest)} of {count(users, 'rollout')} got the same failure from a tool."
    evidence: commonest
    fix: If the model causes this, make the tool's description or its error message clearer. If not, repair the tool.
unchecked: [{if: len(hiding_replies) > len(users), message: the file does not hold the replies of tools}]
evidence: group_by(stranded, &tool_failure) | reverse(sort_by(@, &length(rows)))[].rows[]
quote: tool_failure
fix: Call the tool by hand as the model did, and repair its backend, credentials or dependencies.
fix_if:
  - if: matches(stranded[0].tool_failure, busy_pattern)
    message: Retry the tool's calls with a back-off, or lower the concurrency; record what still fails as an error.
explains:
  - rules:
      - rollout_quality/format-missed
      - rollout_quality/turn-limit
      - rollout_quality/unstated-format
      - rollout_quality/correct-unpaid
    same_rollouts: true
  # An outage that begins midway looks like leftover state. Any other late failure is its symptom.
  - {rules: [rollout_quality/state-leak], if: len(differing_stranded) > len(differing) / 2}
examples:
  bad: |
    def search(query):
        return find(query, key=os.environ["SEARCH_KEY"])  # the model gets "'SEARCH_KEY'"
  good: |
    KEY = os.environ["SEARCH_KEY"]  # a missing key stops the run as it loads
    def search(query):
        return find(query, key=KEY)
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
    evidence: &first_ten rollouts[?sample < `10`]
    quotes: Connection refused
  - name: under half
    given: {rollouts: [{messages: *outage, repeat: 9}, {messages: *fine, repeat: 11}]}
    expect: note
    evidence: rollouts[?sample < `9`]
    says: 9 of 20 rollouts met an outage
  - name: half of the rollouts meet an outage, and get past it
    given:
      rollouts:
        - {messages: [*call, &refused {role: tool, content: Connection refused}, *call, &result {role: tool, content: Result $task}], repeat: 10}
        - {messages: *fine, repeat: 10}
    expect: warning
    says: 10 of 20 rollouts met an outage
    evidence: *first_ten
  - name: under a fifth
    given: {rollouts: [{messages: *outage, repeat: 3}, {messages: *fine, repeat: 17}]}
    expect: pass
  - name: a tool always fails
    given: {rollouts: [{messages: &raises [*call, {role: tool, content: "Error executing tool: 'rows'"}], repeat: 4}, {repeat: 4}]}
    expect: warning
    says: search failed on all 4
    evidence: &callers rollouts[?tool_calls > `0`]
    advises: repair its backend
  - {name: on three calls, given: {rollouts: [{messages: *raises, repeat: 3}]}, expect: pass}
  - name: a bare exception text costs a fifth of the rollouts their reward
    given:
      rollouts:
        - {messages: &bare [*call, {role: tool, content: "'rows'"}], reward: 0, repeat: 4}
        - {messages: *fine, repeat: 16}
    expect: warning
    says: the bare text of an exception
    evidence: rollouts[?sample < `4`]
    contrast: rollouts[?reward == `1`]
  - {name: it costs under a fifth, given: {rollouts: [{messages: *bare, reward: 0, repeat: 4}, {messages: *fine, repeat: 17}]}, expect: pass}
  - name: it costs nothing
    given: {rollouts: [{messages: *bare, repeat: 4}, {messages: *fine, repeat: 16}]}
    expect: note
    says: the same failure
    evidence: rollouts[?sample < `4`]
  - name: the model's arguments are refused 20 times in a row
    given: {rollouts: [{messages: &rejected [*call, {role: tool, content: "Error: missing argument 'query'"}], reward: 0, repeat: 20}]}
    expect: warning
    advises: its description and schema
  - name: 19 times
    given: {rollouts: [{messages: *rejected, reward: 0, repeat: 19}, {repeat: 1}]}
    expect: note
    evidence: *callers
    advises: its description and schema
  - name: the environment refuses every move
    given: {rollouts: [{messages: [{role: assistant, content: e4}, {role: user, content: Invalid move format.}], reward: 0, repeat: 20}]}
    expect: note
    advises: what it expects
  - name: one reply to most calls, which costs the reward
    given: {rollouts: [&empty_handed {messages: [*call, {role: tool, content: No results.}], reward: 0, repeat: 10}, {messages: *fine, reward: 1, repeat: 10}]}
    expect: warning
    says: one reply to 50%
    evidence: *first_ten
    quotes: No results.
  - name: the other replies earn no more
    given: {rollouts: [*empty_handed, {messages: *fine, reward: 0, repeat: 10}]}
    expect: note
    evidence: *first_ten
  - name: the model retries until its turns run out
    given: {rollouts: [{messages: [*call, *refused, *call, *refused, {role: assistant, content: The search is broken.}], reward: 0, repeat: 20}]}
    expect: warning
    explains: [rollout_quality/format-missed, rollout_quality/saturation, rollout_quality/turn-limit]
  - name: a right answer is unpaid, since the tool never took it
    given:
      system: Solve the problem.
      rollouts: [{messages: [*call, *refused, {role: assistant, content: The answer is $gold.}], stop_reason: agent_completed, reward: 0, repeat: 20}]
    expect: warning
    explains: [rollout_quality/correct-unpaid, rollout_quality/saturation, rollout_quality/unstated-format]
  - name: a quota runs out after each task's first rollout
    given: {rollouts: [{messages: *fine, repeat: 20}, {messages: [*call, {role: tool, content: Rate limit exceeded}], repeat: 60}]}
    expect: warning
    explains: [rollout_quality/state-leak]
  - name: a search that never finds anything, and lucky guesses
    given: {rollouts: [{messages: [*call, {role: tool, content: No results.}], repeat: 20}]}
    expect: warning
  - name: each task's own traceback, in rollouts that are paid
    given: {rollouts: [{messages: [*call, {role: tool, content: "ValueError: case $task"}], repeat: 20}]}
    expect: pass
  - name: an acknowledgement, repeated and paid
    given: {rollouts: [{messages: [*call, {role: tool, content: OK}], repeat: 20}]}
    expect: pass
  - name: an acknowledgement in tasks that are hard
    given: {rollouts: [{messages: [&write {role: assistant, tool_calls: [{name: write, arguments: $task}]}, {role: tool, content: File written.}], reward: 0, repeat: 20}]}
    expect: pass
  - name: among other replies, which earn no more
    given: {rollouts: [{messages: [*write, {role: tool, content: File written.}], reward: 0, repeat: 15}, {messages: [*write, *result], reward: 0, repeat: 5}]}
    expect: pass
  - name: a tool echoes its argument
    given: {rollouts: [{messages: [&cd {role: assistant, tool_calls: [{name: cd, arguments: '{"path": "/srv/$task"}'}]}, {role: tool, content: /srv/$task}], repeat: 20}]}
    expect: pass
  - name: it raises a KeyError for its argument
    given: &key_error {rollouts: [{messages: [*cd, {role: tool, content: "'/srv/$task'"}], repeat: 20}]}
    expect: warning
    says: the bare text of an exception
  - {name: the policy says that is feedback, given: *key_error, measure: {feedback_patterns: [/srv/]}, expect: pass}
  - name: a look-up raises a KeyError for a number
    given: {rollouts: [{messages: [{role: assistant, tool_calls: [{name: get_order, arguments: '{"id": $gold}'}]}, &number {role: tool, content: $gold}], repeat: 20}]}
    expect: warning
  - name: another tool confirms a number
    given: {rollouts: [{messages: [{role: assistant, tool_calls: [{name: set_volume, arguments: '{"to": $gold}'}]}, *number], repeat: 20}]}
    expect: pass
  - name: failures that differ only by an id
    given: {rollouts: [{messages: &with_id [*call, {role: tool, content: "Error: job req_7f3a$task was lost"}], repeat: 20}]}
    expect: warning
    says: failed on all 20
  - name: in a fifth of the rollouts
    given: {rollouts: [{messages: *with_id, repeat: 4}, {messages: *fine, repeat: 16}]}
    expect: note
    says: the same failure
  - name: results that differ only by an id
    given: {rollouts: [{messages: [*call, {role: tool, content: order_7f3a$task}], repeat: 20}]}
    expect: pass
  - name: a declared failure in half of the rollouts
    measure: &kaputt {failure_patterns: [KAPUTT]}
    given: {rollouts: [{messages: &broken [*call, {role: tool, content: Job $task is KAPUTT}], repeat: 10}, {messages: *fine, repeat: 10}]}
    expect: warning
    says: the policy declares
  - name: in under half, at no cost
    measure: *kaputt
    given: {rollouts: [{messages: *broken, repeat: 9}, {messages: *fine, repeat: 11}]}
    expect: note
    evidence: rollouts[?sample < `9`]
  - name: in a fifth, which it costs the reward
    measure: *kaputt
    given: {rollouts: [{messages: *broken, reward: 0, repeat: 4}, {messages: *fine, reward: 1, repeat: 16}]}
    expect: warning
    evidence: rollouts[?sample < `4`]
    contrast: rollouts[?reward == `1`]
  - name: a declared failure in under a fifth
    measure: *kaputt
    given: {rollouts: [{messages: *broken, reward: 0, repeat: 4}, {messages: *fine, reward: 1, repeat: 17}]}
    expect: pass
  - name: failing tests are the task
    given: {rollouts: [{messages: [*call, {role: tool, content: "AssertionError: 2 != 3"}], reward: 0, repeat: 20}]}
    expect: pass
  - {name: a single-turn run, expect: skipped}
  - {name: a cache that drops tool replies, given: {unrecorded: [messages]}, expect: not_checked}
  - name: a rate limit costs a quarter of the rollouts their reward
    given:
      rollouts:
        - {messages: [&runs {role: assistant, tool_calls: [{name: run, arguments: $task}]}, {role: tool, content: 'Error: 429 Too Many Requests'}], reward: 0, repeat: 20}
        - {messages: [*runs, {role: tool, content: Ran $task}], reward: 1, repeat: 60}
    expect: warning
    advises: lower the concurrency
  - name: a tool shows the lines of a log
    given:
      rollouts:
        - messages: [&reads {role: assistant, tool_calls: [{name: read_log, arguments: $task}]}, &lines {role: tool, content: "ERROR: HTTP 503 from db\nWARN: queue at $task"}]
          repeat: 20
    expect: pass
  - {name: another tool does, given: {rollouts: [{messages: [*call, *lines], repeat: 20}]}, expect: warning}
  - name: it shows one error a task
    given: {rollouts: [&shown {messages: [*reads, {role: tool, content: "Error: node $task refused, HTTP 503"}], reward: 1, repeat: 20}, {repeat: 1}]}
    expect: note
    says: meant to show
    evidence: *callers
  - name: at times it cannot be reached itself
    given: {rollouts: [*shown, {messages: [*reads, *refused], reward: 0, repeat: 8}]}
    expect: warning
  - name: the file keeps the calls and drops their replies
    given: {rollouts: [{messages: [*call, {role: assistant, content: Done.}], repeat: 20}]}
    expect: not_checked
  - name: it keeps only the last turn
    given: {rollouts: [{metrics: {total_tool_calls: 2}, repeat: 20}]}
    expect: not_checked
  - name: one failure answers most calls, and the rest earn little more
    given: {rollouts: [{messages: [*call, {role: tool, content: '{"ok": false}'}], reward: 0, repeat: 15}, {messages: *fine, reward: 0, repeat: 5}]}
    expect: warning
