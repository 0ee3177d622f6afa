summary: Prompts overflow the model's context
topic: context overflows
help: |
  The model never gets to answer, and the rollout scores like a wrong one. verifiers 0.4 marks these
  rollouts as fine, and the legacy API gives them no error. In a multi-turn run it is the growing
  conversation that overflows.
params:
  warn_tasks: {default: 2, stricter: lower}
let:
  overflowed: rollouts[?prompt_too_long]
  at_once: overflowed[?empty]
cases:
  - if: tasks(overflowed) >= warn_tasks
    severity: warning
    means: Rollouts overflow the model's context in at least `warn_tasks` tasks.
    message: &seen "{count(overflowed, 'rollout')}, in {count(tasks(overflowed), 'task')}, overflowed the model's context."
  - if: overflowed
    severity: note
    means: Any rollout overflows the model's context.
    message: *seen
details:
  - {if: at_once, message: "{len(at_once)} did so before the first reply."}
evidence: overflowed
fix: Serve a longer context, or shorten tool output and history.
fix_if:
  - {if: "share(at_once, overflowed) > 0.5", message: "Serve a longer context, or filter out the long tasks."}
explains:
  - {rules: [rollout_quality/truncation, rollout_quality/errors], same_rollouts: true}
examples:
  bad: |
    def read_file(path):
        return open(path).read()  # a log of 2 MB
  good: |
    def read_file(path, start=0):
        return open(path).read()[start : start + 8000]
tests:
  - name: two tasks
    given: {rollouts: [{text: "", stop_reason: prompt_too_long, reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: rollouts[?text == '']
    advises: filter out the long tasks
  - name: the producer also calls it an error and a cut
    given: {rollouts: [{error: OverlongPromptError, stop_reason: prompt_too_long, truncated: true, repeat: 20}, {repeat: 140}]}
    expect: warning
    explains: [rollout_quality/errors, rollout_quality/truncation]
  - name: the conversation outgrows the context
    given: {rollouts: [{text: Let me read on., stop_reason: context_length, reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
    advises: shorten tool output
  - name: one task, told only by the call's error
    given: {rollouts: [{text: "", error_message: The maximum context length is 512 tokens, reward: 0}, {repeat: 159}]}
    expect: note
    evidence: rollouts[?text == '']
  - {name: none, expect: pass}
