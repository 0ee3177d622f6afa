summary: The grader does not pay the gold
topic: whether the gold is paid
help: |
  Each task's gold is sent in the form that its prompt asks for, beside a plainly wrong answer. Where it
  earns no more than that, other forms are tried, and one that is paid is named. If none is, the gold
  may not be the answer at all: some environments store a row number or the task's input there, and an
  agent may have to act as well. So that stops at a warning, which `--right` or `--replies` can settle.
  Nothing is said of a gold that looks like tests or constraints. A reply from `--right` counts as the gold.
params:
  warn_frac: {default: 0.10, stricter: lower, description: Of the tasks that have a gold}
  fail_frac: {default: 0.50, stricter: lower}
  inverted_frac: {default: 0.90, stricter: lower}
  full_reward: {default: 0.9, stricter: lower, description: A reward that is more than partial credit}
  solved_reward: {default: 0.9, stricter: higher, description: What a solution must earn in Harbor}
let:
  rejected: rollouts[?probe.kind == 'gold']
  right: rollouts[?probe.kind == 'right']
  unpaid: rejected[?probe.right_reward == null]
  misread: rejected[?probe.right_reward != null]
  paid_form: right[?sample == misread[0].sample] | [0]
  outranked: unpaid[?probe.wrong_reward >= full_reward && reward < probe.wrong_reward]
  # A prompt that asks for JSON or code does not say where in it the answer goes.
  plainly_asked: misread[?probe.asked && !contains(probe.form, 'JSON') && !contains(probe.form, 'code')]
  solutions: rollouts[?probe.kind == 'oracle']
  failing: solutions[?reward == null || reward < solved_reward]
  failing_tasks: distinct(failing[].task_id)
cases:
  - if: failing
    severity: error
    means: Harbor's oracle agent, which runs the task's own solution, earns less than `solved_reward` in any task.
    message: "The task's own solution fails in {len(failing_tasks)} of {count(tasks(solutions), 'task')}: {failing_tasks}."
    evidence: failing
    contrast: solutions[?reward >= solved_reward]
    fix: Read those trials' `agent/oracle.txt` and `verifier` folders, and mend the solution, the tests or the image.
  - if: len(outranked) >= inverted_frac * grader.golds and len(outranked) > 1
    severity: error
    means: >-
      In at least `inverted_frac` of the tasks with a gold, and in two or more, the gold earns less than a
      plainly wrong answer, which earns at least `full_reward`.
    message: >-
      The gold earns less than a plainly wrong answer in {len(outranked)} of {count(grader.golds, 'task')}:
      “{verbatim(outranked[0].last_reply)}” earns {outranked[0].reward}, against {outranked[0].probe.wrong_reward}.
    evidence: outranked
    contrast: rollouts[?probe.kind == 'baseline']
    fix: Look for a comparison or a weight with the wrong sign, or for golds that are reversed.
  - if: len(plainly_asked) >= fail_frac * grader.golds and plainly_asked
    severity: error
    means: >-
      In at least `fail_frac` of the tasks with a gold, it is unpaid in the very form that the prompt asks
      for (JSON and code aside), while another form is paid.
    message: &other_form >-
      The {misread[0].probe.name} is not paid {'in the form that the prompt asks for' if misread[0].probe.asked else 'as it stands'}
      in {len(misread)} of {count(grader.golds, 'task')}: “{verbatim(misread[0].last_reply)}” earns
      {misread[0].reward}, and “{verbatim(paid_form.last_reply)}” earns {paid_form.reward}.
    evidence: misread
    fix: &ask_for_it "Make the parser read what the prompt asks for, or have the prompt ask for the form that is paid: {paid_form.probe.form}."
  - if: len(misread) >= warn_frac * grader.golds and misread
    severity: warning
    means: >-
      In at least `warn_frac` of the tasks with a gold, it is unpaid as first sent, while another form is
      paid.
    message: *other_form
    evidence: misread
    fix: *ask_for_it
  - if: len(unpaid) > fail_frac * grader.golds
    severity: warning
    means: In more than `fail_frac` of the tasks with a gold, no form of it is paid.
    message: >-
      No form of the {unpaid[0].probe.name} is paid in {len(unpaid)} of {count(grader.golds, 'task')}:
      “{verbatim(unpaid[0].last_reply)}” earns {unpaid[0].reward if unpaid[0].reward != null else 'no reward'}.
      Either the grader rejects right answers, or the gold is not the whole answer:
      {'the agent may also have to use its tools' if unpaid[0].probe.has_tools else 'it may be a row number, or the input of the task'}.
    fix: >-
      Give whole right replies with `--right COLUMN`, or a real run's paid ones with `--replies RUN`. If the grader
      runs a program, that sees only a copy of the working folder and its git repository, less what is too
      large to copy: run envlint from a folder that holds the files it reads.
    policy_fix:
      - message: >-
          Or say in the policy's `measure` where the answer is (`gold`), what form it has (`answer`), or
          that there is none (`gold_is: input`).
  - if: len(rejected) >= warn_frac * grader.golds and len(rejected) > 1
    severity: warning
    means: The gold is unpaid in at least `warn_frac` of the tasks that have one, and in two or more.
    message: &some >-
      The {rejected[0].probe.name} is not paid in {len(rejected)} of {count(grader.golds, 'task')}, though it is in the others:
      “{verbatim(rejected[0].last_reply)}” earns {rejected[0].reward if rejected[0].reward != null else 'no reward'},
      where a right answer earns {right[0].reward}. Either those golds cannot be matched, or their tasks want another form.
  - if: rejected
    severity: note
    means: The gold is unpaid in any task.
    message: *some
evidence: rejected
contrast: right
fix: Compare those golds with what the parser gives back. Look for white space, a sign, a separator or another type.
examples:
  bad: |
    prompt = "Give the result in \\boxed{}."
    answer = reply.partition("####")[2]
  good: |
    prompt = "Give the result in \\boxed{}."
    answer = last_boxed(reply)
tests:
  - name: the gold is paid
    given: {tasks: 4, rollouts: [&right {probe: {kind: right}, text: '\boxed{$gold}', reward: 1, repeat: 4}]}
    expect: pass
  - name: no task has a gold
    given: {rollouts: [{probe: {kind: junk}, reward: 0}]}
    expect: not_checked
  - name: a wrong answer earns more
    given:
      tasks: 4
      rollouts:
        - &rejected {probe: {kind: gold, asked: true, form: '\boxed{}'}, text: '\boxed{$gold}', reward: 0, repeat: 4}
        - {probe: {kind: baseline}, reward: 1, repeat: 4}
    expect: error
    evidence: &golds rollouts[?probe.kind == 'gold']
    contrast: rollouts[?probe.kind == 'baseline']
  - name: another form than the one asked for is paid
    given:
      tasks: 4
      rollouts:
        - *rejected
        - &tagged {probe: {kind: right, form: <answer>}, text: <answer>$gold</answer>, reward: 1, repeat: 4}
    expect: error
    says: '“\boxed{100}” earns 0, and “<answer>100</answer>” earns 1'
    advises: 'the form that is paid: <answer>'
    evidence: *golds
    contrast: &rights rollouts[?probe.kind == 'right']
  - name: no form is asked for, and one is needed
    given: {tasks: 4, rollouts: [{probe: {kind: gold}, text: $gold, reward: 0, repeat: 4}, *tagged]}
    expect: warning
    says: as it stands
    evidence: *golds
    contrast: *rights
  - name: the JSON that is asked for may have other keys
    given: {tasks: 4, rollouts: [{probe: {kind: gold, asked: true, form: JSON}, reward: 0, repeat: 4}, *tagged]}
    expect: warning
  - name: no form is paid, except by luck
    given: {tasks: 5, rollouts: [*rejected, &one_right {probe: {kind: right}, reward: 1}]}
    expect: warning
    says: Either the grader rejects right answers, or the gold is not the whole answer
    advises: --right COLUMN
    explains: [grader/unverified]
    evidence: *golds
    contrast: *rights
  - name: two golds of twenty are not paid
    given: {rollouts: [{probe: {kind: gold}, reward: 0, repeat: 2}, {probe: {kind: right}, reward: 1, repeat: 18}]}
    expect: warning
    says: where a right answer earns 1
    evidence: *golds
    contrast: *rights
  - name: one gold is not paid
    given: {rollouts: [{probe: {kind: gold}, reward: 0}, *right]}
    expect: note
    evidence: *golds
    contrast: *rights
  - name: one task's own solution fails
    given: {tasks: 3, rollouts: [{probe: {kind: oracle}, reward: 1, repeat: 2}, {probe: {kind: oracle}, reward: 0}]}
    expect: error
    says: fails in 1 of 3 tasks
    evidence: rollouts[?reward == `0`]
    contrast: rollouts[?reward == `1`]
