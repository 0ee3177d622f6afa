summary: The judge sees a fault that no rule reports
topic: the judge's open review
help: |
  Needs a judge. No list of questions is complete, so this one is open. Nothing is counted, so it gives at most a note.
ask: |
  What is most wrong with this environment that the findings do not say? Look at the prompts, the tools, the golds, the
  sub-rewards and their weights, and at how the rollouts end.
  Pass if nothing is, or if the findings already give its cause. Otherwise warn, and name the cause in your reason.
  A hard task or a weak model is not a fault.
only_note: [warn, fail]
fix: Read the quoted rollouts. If the judge is right, mend it, and write a rule that counts it.
examples:
  bad: |
    Every gold is the first of the four options.
  good: |
    The options are shuffled.
tests:
  - {name: a complaint, judge: fail, expect: note}
  - {name: no complaint, judge: pass, expect: pass}
