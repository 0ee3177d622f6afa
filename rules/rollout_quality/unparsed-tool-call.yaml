summary: Tool calls are left in the text and never run
topic: unparsed tool calls
help: |
  The model tried to call a tool, and the server did not parse the call. Usually it lacks the tool-call
  parser for this model. Markup that the environment has answered earlier in the rollout is a text
  protocol, and is not counted; nor is the markup of a run in which such replies are paid.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  dropped: unpaid_rollouts[?unparsed_call]
  protocol: paid_rollouts[?unparsed_call]
when: len(protocol) <= len(dropped) / 10 and len(protocol) <= len(paid_rollouts) / 2
cases:
  - if: tasks(dropped) >= warn_tasks and share_at_least(dropped, rollouts, confidence) > fail_frac
    severity: error
    means: >-
      More than `fail_frac` of the rollouts, at `confidence`, end unpaid on tool-call markup that nothing
      ran, in at least `warn_tasks` tasks.
    message: &seen >-
      {len(dropped)} of {count(rollouts, 'rollout')} ({share(dropped):.0%}) end on tool-call markup
      that nothing ran, and went unpaid.
  - if: tasks(dropped) >= warn_tasks
    severity: warning
    means: Rollouts end unpaid on tool-call markup that nothing ran, in at least `warn_tasks` tasks.
    message: *seen
evidence: dropped
fix: Start the server with the tool-call parser for this model (in vLLM, --enable-auto-tool-choice and --tool-call-parser), and pass the tools in the request.
outgrown: true
examples:
  bad: |
    vllm serve MODEL  # the reply is the text <tool_call>{"name": "search"}</tool_call>
  good: |
    vllm serve MODEL --enable-auto-tool-choice --tool-call-parser hermes
tests:
  - name: half
    given: {rollouts: [{text: &markup '<tool_call>{"name": "add"}</tool_call>', reward: 0, repeat: 80}, {repeat: 80}]}
    expect: error
    evidence: &marked rollouts[?contains(text, '<tool_call>')]
  - name: a quarter, on the observed share
    given: {rollouts: [{text: *markup, reward: 0, repeat: 40}, {repeat: 120}]}
    params: {confidence: 0.5}
    expect: warning
  - name: two tasks
    given: {rollouts: [{text: *markup, reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: *marked
  - {name: one task, given: {rollouts: [{text: *markup, reward: 0}, {repeat: 159}]}, expect: pass}
  - name: the markup is the answer to a hard task
    given: {rollouts: [{text: *markup, reward: 0, repeat: 150}, {text: *markup, reward: 1, repeat: 10}]}
    expect: skipped
  - {name: the markup is the answer, given: {rollouts: [{text: *markup, repeat: 160}]}, expect: skipped}
