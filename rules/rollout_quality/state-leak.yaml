summary: The rollouts of a task do not start alike
topic: state left between rollouts
help: |
  A group's rollouts are compared as if they faced the same task. If one leaves something behind for
  the next, the reward mostly says who went first. This looks for prompts that grow from rollout to
  rollout, and for the same calls getting another reply in all rollouts but the first, or one that
  steadily drifts. Ids, clocks and durations are ignored. A hidden draw rarely gives that pattern, and
  it must show in half of the tasks whose rollouts began with the same calls.
params:
  warn_tasks: {default: 3, stricter: lower}
  warn_frac: {default: 0.5, stricter: lower, description: Of the tasks that could be compared}
let:
  grown: rollouts[?prompt_grew]
  tried: samples[?replies_differ != null]
  leaking: tried[?replies_differ]
cases:
  - if: tasks(grown) >= warn_tasks
    severity: warning
    message: "{count(grown, 'rollout')}, in {count(tasks(grown), 'task')}, got their task's prompt with something added to it."
    evidence: grown
    contrast: rollouts[?!prompt_grew]
    quote: prompt_end
    fix: Copy the prompt for each rollout before adding messages to it.
  - if: len(leaking) >= warn_tasks and share(leaking, tried) >= warn_frac
    severity: warning
    message: >-
      In {len(leaking)} of {count(tried, 'task')}, the same calls got one reply in the rollout that went
      first and another in the later ones.
evidence: rollouts[?differing_reply]
quote: differing_reply
fix: Give each rollout its own copy of the tools' state, or reset it before each one starts.
may_explain: [rollout_quality/format-missed, rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
tests:
  - {name: a sound run, expect: pass}
