summary: A tool fails on nearly every call
params:
  many_replies: {default: 20, stricter: lower, description: So many refused arguments in a row are the tool's fault}
  argument_frac: {default: 0.5, stricter: higher, description: "From this share of a tool's replies, the model's arguments are the cause"}
let:
  # Failures that all differ, in rollouts that are paid, are the task's own tracebacks or logs.
  always_failing: >-
    tools[?failure_frac >= constant_frac && rollouts > `1` && (paid_frac <= max_paid_frac || distinct_replies <= few_wordings)]
  broken: >-
    always_failing[?name && replies >= min_replies && tasks >= min_tasks
    && (argument_failure_frac < argument_frac || replies >= many_replies)]
  unnamed: always_failing[?!name]
  dead: max_by(broken || always_failing, &replies)
cases:
  # Where most replies are outages, or a tool is stuck, the base for that fault reports it.
  - if: not mostly_outages and broken
    severity: warning
    means: >-
      A tool fails on at least `constant_frac` of `min_replies` or more calls, in `min_tasks` or more
      tasks, and either the model's arguments explain under `argument_frac` of the calls or there are at
      least `many_replies`. If `warn_frac` of all replies are outages, the next case reports it.
    message: &dead "{'The tool' if dead.name else 'The environment'} {dead.name or ''} failed on {'all' if dead.failures == dead.replies else 'nearly all'} {count(dead.replies, 'call')}."
    evidence: failing
    fix_if:
      - &by_arguments
        if: dead.argument_failure_frac >= argument_frac
        message: It refuses the model's arguments every time, so make its description and schema say what it takes.
  - if: not stuck and always_failing and (dead.replies >= min_replies or unnamed)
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
