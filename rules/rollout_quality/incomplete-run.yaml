summary: The run is incomplete
help: |
  A run that crashed or was interrupted keeps its finished rows, and the tasks that broke it are the
  ones missing. Lines that cannot be read are set aside and the rest is linted. Metadata is sometimes
  wrong, and a v1 run records how many tasks were asked for rather than how many exist, so whole tasks
  missing from a v1 run are only a note.
let:
  bad: run.unreadable_lines
  lines: bad[].to_string(line)
  cause: bad[0].cause
  planned: run.planned_rollouts
  is_v1: run.format == 'traces'
  last_place: max(rollouts[].rollout)
cases:
  - if: bad
    severity: warning
    message: "{count(bad, 'line')} could not be read, and the rest was linted: line {lines} ({cause})."
    details:
      - {if: len(rollouts) < planned, message: "The file holds {len(rollouts)} of {planned} planned rollouts."}
    fix: Remove or repair those lines, or resume the run if it was cut short.
  - if: len(rollouts) < planned and is_v1 and len(rollouts) == len(samples) * (last_place + 1)
    severity: note
    message: >-
      The file holds {len(rollouts)} of {planned} planned rollouts. Every task in it is whole, so the
      taskset may just be smaller than was asked for.
  - if: len(rollouts) < planned
    severity: warning
    message: The file holds {len(rollouts)} of {planned} planned rollouts.
fix: Read the run's log for a crash, then resume it or run it again.
tests:
  - {name: one row is missing, given: {run: {planned_rollouts: 161}}, expect: warning}
  - {name: all are there, given: {run: {planned_rollouts: 160}}, expect: pass}
  - {name: whole tasks of a v1 run, given: {run: {format: traces, planned_rollouts: 240}}, expect: note}
  - name: a torn line
    given: {run: {unreadable_lines: [{line: 161, cause: not valid JSON}]}}
    expect: warning
    says: line 161
  - {name: no plan, expect: not_checked}
