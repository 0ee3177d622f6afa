summary: The run is incomplete
topic: whether the run is complete
help: |
  A run that crashed or was interrupted keeps its finished rows, and the tasks that broke it are the
  ones missing. Lines that cannot be read are set aside and the rest is linted.
let:
  bad: run.unreadable_lines
  lines: bad[].place
  planned: run.planned_rollouts
  per_task: run.planned_per_task || `0`
  ids: group_by(samples, &task_id) || `[]`
  last_place: max(rollouts[].rollout)
cases:
  - if: bad
    severity: warning
    means: Some lines of the file cannot be read.
    message: "Could not read {lines} ({bad[0].cause}). The rest was linted."
    details:
      - {if: len(rollouts) < planned, message: "The file holds {len(rollouts)} of {planned} planned rollouts."}
    fix: Remove or repair those, or resume the run if it was cut short.
  - if: >-
      len(rollouts) < planned and len(rollouts) == len(ids or samples) * (per_task or last_place + 1)
      and (run.format == 'traces' or run.format == 'results' and not recorded('truncated'))
    severity: note
    means: >-
      Only whole tasks are missing, from a file that records how many were asked for and not how many
      exist (a v1 run, or a legacy run too old to have a truncation flag).
    message: >-
      The file holds {len(rollouts)} of {planned} planned rollouts. Its tasks all have as many, so the
      dataset may just be smaller than was asked for.
  - if: len(rollouts) < planned
    severity: warning
    means: The file holds fewer rollouts than the run planned.
    message: The file holds {len(rollouts)} of {planned} planned rollouts.
fix: Read the run's log for a crash, then resume it or run it again.
examples:
  bad: |
    20 tasks by 8 were planned; results.jsonl has 97 rows, and the last stops halfway
  good: |
    The run was resumed, and results.jsonl has all 160 rows
tests:
  - {name: one row is missing, given: {run: {planned_rollouts: 161}}, expect: warning}
  - {name: all are there, given: {run: {planned_rollouts: 160}}, expect: pass}
  - {name: whole tasks of a v1 run, given: {run: {format: traces, planned_rollouts: 240}}, expect: note}
  - name: a torn line
    given: {run: {unreadable_lines: [{line: 161, place: line 161, cause: not valid JSON}]}}
    expect: warning
    says: line 161
  - {name: no plan, expect: not_checked}
