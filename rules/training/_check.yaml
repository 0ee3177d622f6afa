summary: Step by step, is the model learning what the environment was built to teach?
when: steps
own_facts: [steps, evaluations, behaviours, correctness_from, rewards.steps, earlier_findings]
let:
  causes: outcomes[?contains(['error', 'warning', 'note'], outcome) && !explained_by]
  waived: outcomes[?waived]
  shortest: rise(steps, &chars)
  numbers: distinct(steps[].step)
  passed: outcomes[?outcome == 'pass']
without_run: the run has fewer than two training steps
not_applicable:
  - {if: run.dummy and run.probes, message: made-up replies — no real model outputs}
  - {if: run.dummy, message: dummy rollouts — no real model outputs}
  - {if: shortest == null, message: "{count(numbers, 'step')} so far, too few to show a trend"}
unverified:
  - if: not passed and not causes and not waived
    message: no rule could be checked
  - if: correctness_from == null
    message: too few replies match a gold, and no sub-reward says which are right
justification:
  - - message: "{count(numbers, 'step')}, from {numbers[0]} to {numbers[-1]}."
  - - {if: causes, message: "Main finding: {causes[0].summary}."}
    - {if: waived, message: "{count(waived, 'finding')} {'accepted' if waived[0].accepted else 'waived'}."}
    - {message: No harmful trend found.}
  - - {if: unverified, message: "Progress was not verified: {unverified}."}
