summary: The reward was not verified
topic: whether the reward was verified
help: |
  A run verifies its reward if its answers can be compared with the golds, right ones are seen to be paid
  and wrong ones unpaid; or if a judge approves. Otherwise the verdict says why not, and scores at most 8.
  `envlint:strict` sets `required`, so that such a run fails.
params:
  required: {default: 0, stricter: higher, description: 1 if a run must verify its reward}
when: required > 0
cases:
  - if: unverified.rollout_quality != null
    severity: error
    means: With `required`, the verdict says that the reward was not verified.
    message: "Nothing shows that the reward tells right from wrong: {unverified.rollout_quality}."
fix: >-
  Save the golds with the rollouts, or have a judge read them. Or ask the grader itself, with
  `envlint audit GRADER --probe --cache RUN`.
examples:
  bad: |
    {"prompt": "What is 6 x 7?", "completion": "42", "reward": 1}
  good: |
    {"prompt": "What is 6 x 7?", "completion": "42", "reward": 1, "answer": "42"}
tests:
  - {name: by default, given: {unrecorded: [gold]}, expect: skipped}
  - name: there is no gold
    params: {required: 1}
    given: {unrecorded: [gold]}
    expect: error
    says: no gold answer
  - {name: right answers are paid and wrong ones are not, params: {required: 1}, expect: pass}
