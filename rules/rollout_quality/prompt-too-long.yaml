summary: Prompts overflow the model's context
help: |
  The model never gets to answer, and the rollout scores like a wrong one. verifiers 0.4 marks these
  rollouts as fine, and the legacy API gives them no error. In a multi-turn run it is the growing
  conversation that overflows.
params:
  warn_tasks: {default: 2, stricter: lower}
let:
  overflowed: rollouts[?prompt_too_long]
  at_once: overflowed[?empty]
  cut: rollouts[?truncated]
  failed: rollouts[?error]
  overflowed_cut: overflowed[?truncated]
  overflowed_failed: overflowed[?error]
cases:
  - if: tasks(overflowed) >= warn_tasks
    severity: warning
    message: &seen "{count(overflowed, 'rollout')}, in {count(tasks(overflowed), 'task')}, overflowed the model's context."
  - {if: overflowed, severity: note, message: *seen}
details:
  - {if: at_once, message: "{len(at_once)} did so before the first reply."}
evidence: overflowed
fix: Serve a longer context, filter out long tasks, or shorten tool output and history.
explains_if:
  rollout_quality/truncation: share(overflowed_cut, cut) > 0.5
  rollout_quality/errors: share(overflowed_failed, failed) > 0.5
  rollout_quality/saturation: &mostly share(overflowed) >= 0.5
  rollout_quality/flat-groups: *mostly
tests:
  - name: two tasks
    given: {rollouts: [{text: "", stop_reason: prompt_too_long, reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
  - name: one task, told only by the call's error
    given: {rollouts: [{text: "", error_message: The maximum context length is 512 tokens, reward: 0}, {repeat: 159}]}
    expect: note
  - {name: none, expect: pass}
