summary: One answer is the gold so often that a constant reply does well
topic: skewed golds
help: |
  If the options were never shuffled, or one label dominates, the model learns that answer and not the
  task. Small runs are uneven by chance: 8 of 20 is usual for four options. A gold that no paid reply
  gives is a placeholder, and is not counted.
params:
  warn_frac: {default: 0.50, stricter: lower}
  binary_frac: {default: 0.70, stricter: lower, description: Where there are at most two different golds}
  min_tasks: {default: 10, stricter: lower}
let:
  graded: samples[?gold_kind && duplicate_of == null]
  golds: group_by(graded, &lower(gold))
  commonest: max_by(golds, &length(rows)).rows
  # A skew can be so strong that only the replies show how many options there are.
  options: distinct(scored[?gold_kind == 'letter' && correct != null && length(final_answer) == `1`].lower(final_answer))
  confirmed: commonest[?paid > `0`]
  paid_right: paid_rollouts[?correct || states_gold]
when: recorded('gold_kind') and len(graded) >= min_tasks
cases:
  - if: paid_right and confirmed and share_at_least(commonest, graded) > (warn_frac if len(golds) > 2 or len(options) > 2 else binary_frac)
    severity: warning
    means: >-
      One answer is the gold of more than `warn_frac` of `min_tasks` or more tasks, at 95% confidence, or
      of more than `binary_frac` where there are only two answers to choose from.
    message: The gold is {commonest[0].gold} in {len(commonest)} of {count(graded, 'task')} ({share(commonest, graded):.0%}).
evidence: commonest
quote: prompt
fix: Balance the labels of the data set.
fix_if:
  - {if: "commonest[0].gold_kind == 'letter'", message: "Shuffle each task's options, and move its gold with them."}
examples:
  bad: |
    options, gold = [right, *wrong], "A"
  good: |
    options = rng.sample([right, *wrong], k=4)
    gold = "ABCD"[options.index(right)]
tests:
  - name: the options were never shuffled
    given: {rollouts: [{gold: A, repeat: 15}, {gold: B, repeat: 3}, {gold: C, repeat: 2}, &answers {repeat: 60}]}
    expect: warning
    says: A in 15 of 20 tasks
    evidence: samples[?gold == 'A']
    advises: Shuffle
  - {name: 13 of 20, given: {rollouts: [{gold: A, repeat: 13}, {gold: B, repeat: 4}, {gold: C, repeat: 3}, *answers]}, expect: pass}
  - name: 8 of 20 is chance
    given: {rollouts: [{gold: A, repeat: 8}, {gold: B, repeat: 4}, {gold: C, repeat: 4}, {gold: D, repeat: 4}, *answers]}
    expect: pass
  - name: 18 of 20 with two labels
    given: {rollouts: [{gold: "yes", repeat: 18}, {gold: "no", repeat: 2}, *answers]}
    expect: warning
    advises: Balance the labels
  - {name: 17 of 20 with two labels, given: {rollouts: [{gold: "yes", repeat: 17}, {gold: "no", repeat: 3}, *answers]}, expect: pass}
  - {name: a placeholder that no reply gives, given: {rollouts: [{gold: "0", text: '\boxed{$wrong}', repeat: 80}]}, expect: pass}
  - name: paid replies give the gold in a sentence
    given: {rollouts: [{gold: billing, text: "It is about a refund.\nSo it goes to billing.", reward: 1, repeat: 20}]}
    expect: warning
  - {name: ten tasks, given: {tasks: 10, rollouts: [{gold: A, repeat: 40}]}, expect: warning}
  - {name: nine tasks, given: {tasks: 9, rollouts: [{gold: A, repeat: 36}]}, expect: skipped}
  - {name: no gold, given: {unrecorded: [gold]}, expect: skipped}
  - name: two of four options are ever the gold
    given:
      rollouts:
        - {gold: A, text: '\boxed{A}', reward: 1, repeat: 16}
        - {gold: B, text: '\boxed{B}', reward: 1, repeat: 4}
        - {text: '\boxed{C}', reward: 0, repeat: 20}
    expect: warning
