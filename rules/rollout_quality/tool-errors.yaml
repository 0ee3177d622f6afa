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
extends:
  - tool-errors/_broken
  - tool-errors/_outage
  - tool-errors/_declared
  - tool-errors/_exception
  - tool-errors/_stuck
  - tool-errors/_recurring
params:
  warn_frac: {default: 0.50, stricter: lower, description: Of the replies or of the rollouts that get one}
  note_frac: {default: 0.20, stricter: lower, description: Of the rollouts that get a reply}
  min_replies: {default: 4, stricter: lower}
  max_paid_frac: {default: 0.35, stricter: higher, description: What guessing earns without the tool}
  constant_frac: {default: 0.90, stricter: lower, description: Of the replies of a tool that should vary}
  min_tasks: {default: 2, stricter: lower, description: That a failure must span}
  few_wordings: {default: 3, stricter: higher, description: A tool that always fails in so few ways is broken even if its rollouts are paid}
  busy_pattern: {default: '(?i)\b429\b|rate.?limit|too many requests', description: An outage that less load would cure}
  cost_ratio: {default: 0.5, stricter: higher, description: A reply costs the reward if its rollouts are paid under this many times as often as the others}
let:
  users: rollouts[?tool_replies > `0`]
  failing: users[?tool_failures > `0`]
  failures: sum(users[].tool_failures)
  commonest: group_by(failing[?tool_calls > `0`], &masked_failure) | max_by(@, &length(rows)).rows || `[]`
  paid_commonest: commonest[?paid]
  logs: tools[?reads_logs && failures > `0` && paid_frac > max_paid_frac && distinct_replies > few_wordings] | max_by(@, &failures)
  stranded: users[?tool_outages > `0`]
  declared: users[?declared_failures > `0`]
  differing: users[?differing_reply]
  differing_stranded: stranded[?differing_reply]
when: users or hiding_replies
cases:
  # Tried before the bases, which would take the lines of a log for failures.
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
