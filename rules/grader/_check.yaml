summary: Does the grader pay right answers, and only those?
let:
  grave: outcomes[?contains(['error', 'warning'], outcome)]
  main: grave[?!explained_by] | [0] || grave[0]
  waived: outcomes[?contains(['error', 'warning'], waived)] | [0]
  right: rollouts[?probe.kind == 'right' || probe.kind == 'oracle']
  idle_reward: percentile(rollouts[?probe.kind == 'nop'].reward, `0.5`)
  beside: rollouts[?probe.kind == 'baseline' && probe.right_reward != null]
  right_reward: percentile(right[].reward, `0.5`)
  wrong_reward: percentile(beside[].reward, `0.5`)
when: run.probes
own_facts: [grader, rollouts.probe, run.probes]
without_run: no probes were sent; `envlint probe` and `envlint audit --probe` send them
unverified:
  - {if: not right, message: no right answer could be made}
  - if: len(right) < len(samples) / 2
    message: a right answer could be made for only {count(right, 'task')}
justification:
  - - message: "{count(rollouts, 'made-up reply', 'made-up replies')} to {count(samples, 'task')}."
  - - {if: run.search == 'cut', message: "The budget cut the search short; give more with --budget."}
    - {if: run.search == 'paid', message: "There was no search, since a judge may charge; --budget allows one."}
  - - if: wrong_reward != null
      message: A right answer earns {right_reward}, and a plainly wrong one {wrong_reward}.
    - if: right and idle_reward != null
      message: A task's own solution earns {right_reward}, and doing nothing {idle_reward}.
    - {if: right, message: "A right answer earns {right_reward}."}
  - - {if: main, message: "Main failure: {main.summary}."}
    - {if: waived, message: "{'Accepted' if waived.accepted else 'Waived'} failure: {waived.summary}."}
    - {if: not unverified, message: No fault found.}
  - - {if: unverified, message: "The grader was not verified: {unverified}."}
