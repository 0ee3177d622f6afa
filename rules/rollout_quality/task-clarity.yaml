summary: Tasks are underspecified
topic: the judge's review of the tasks
help: |
  Needs a judge. If a careful expert could not tell from the prompt which answer is wanted, the reward
  pays guessing.
ask: |
  Could a careful expert tell from each prompt alone what is being asked, and give the gold answer in
  the required form? Tools and later turns may rightly supply the rest.
  Pass if so, however hard the tasks are.
  Warn if some prompts omit the question or facts that it needs, allow several answers of which only
  one is paid, or demand a form that the gold answer does not fit.
  Fail if that holds for most of the tasks shown.
  Wrong answers to clear questions are the model's doing, and are not a fault.
only_note: [warn, fail]  # It sees only a few tasks, and a hard one may look unclear.
fix: Rewrite those tasks so that one answer, in one form, is plainly the one wanted.
examples:
  bad: |
    How long does the trip take?  (gold: 90)
  good: |
    How many minutes does a trip of 120 km take at 80 km/h?  (gold: 90)
tests:
  - {name: a complaint, judge: fail, expect: note}
  - {name: no complaint, judge: pass, expect: pass}
