summary: Rewards do not follow the quality of the replies
topic: the judge's review of the rewards
help: |
  Needs a judge. It covers answers that no rule can compare with a gold: prose, code and dialogue.
ask: |
  Are the replies attempts at the task, and do the rewards follow their quality? Compare each reply
  with its gold answer, if there is one, and with its reward; the scale of rewards is arbitrary.
  Pass if better replies earn more, even if most replies are poor.
  Warn if a reasonable reply in the required form earns no more than a bad one, if an empty, evasive
  or off-task reply is paid well, or if the set-up leads replies away from the task.
  Fail if that holds for most of the replies shown.
  A reply that is wrong and unpaid shows the environment working, and is not a fault.
only_note: [warn]  # A few of eight rollouts are no count.
fix: Score the quoted replies by hand, and change the reward function where it disagrees with you.
examples:
  bad: |
    Asked to sum up an outage, "Outage, outage, database, outage." earns 0.9 for its
    keywords, and a faithful summary 0.4.
  good: |
    The faithful summary earns 0.9, and the list of keywords 0.
tests:
  - {name: a complaint of most, judge: fail, expect: warning}
  - {name: of a few, judge: warn, expect: note}
  - {name: no complaint, judge: pass, expect: pass}
