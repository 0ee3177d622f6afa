summary: Some tasks have no gold answer
topic: missing golds
help: |
  A task whose gold is blank either cannot be paid or pays a blank answer. Many environments have no
  gold at all, which is normal and is skipped. Where those tasks are paid some of the time, like any
  other, they are probably meant to have no answer.
params:
  warn_tasks: {default: 2, stricter: lower}
let:
  # A seat that never has a gold, such as a reviewer's, is not meant to.
  graded_seats: distinct(samples[?gold].seat) || `[]`
  blank: samples[?!gold && (seat == null || contains(graded_seats, seat))] || `[]`
  paid_count: sum(blank[].paid)
  total: sum(blank[].size)
when: recorded('gold')
cases:
  - if: len(blank) >= warn_tasks and not 0.2 * total < paid_count < 0.9 * total
    severity: warning
    means: >-
      The gold is blank in at least `warn_tasks` tasks, and at most 20% or at least 90% of their rollouts
      are paid.
    message: &seen >-
      The gold answer is blank in {len(blank)} of {count(samples, 'task')}, and {paid_count} of their
      {count(total, 'rollout')} were paid.
  - if: blank
    severity: note
    means: The gold is blank in any task.
    message: *seen
evidence: blank
quote: prompt
fix: Fill in or drop those rows of the dataset, and check the code that extracts the gold.
examples:
  bad: |
    gold = row["solution"].partition("####")[2]  # "" where the row has no ####
  good: |
    rows = [row for row in rows if "####" in row["solution"]]
tests:
  - name: two tasks
    given: {rollouts: [{gold: "", reward: 0, repeat: 2}, {repeat: 18}]}
    expect: warning
    evidence: samples[?sample < `2`]
  - {name: two that are scored as usual, given: {rollouts: [{gold: nan, repeat: 2}, {repeat: 158}]}, expect: note}
  - name: one task
    given: {rollouts: [{gold: " "}, {repeat: 159}]}
    expect: note
    evidence: samples[?sample == `0`]
  - name: a seat that never has one
    given: {rollouts: [{seat: reviewer, gold: "", reward: 0, repeat: 10}, {seat: solver, repeat: 10}]}
    expect: pass
  - {name: none, expect: pass}
  - {name: all, given: {unrecorded: [gold]}, expect: skipped}
