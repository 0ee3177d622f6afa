summary: Wrong answers earn the top reward
topic: paid wrong answers
help: |
  A model will find whatever pays without being right. Common causes are a substring or suffix match, a
  loose tolerance, and a judge whose verdict is misread. Numbers, option letters and yes or no are
  compared as such, and a number within 2% of a fractional gold is let be. A text answer may be another
  name for the gold, so it counts as wrong only if it is another task's gold, or goes unpaid elsewhere.

  Where other answers are meant to be paid, declare `tolerance` or `gold_is` under `measure`; words in
  the prompt change no severity.
params:
  warn_tasks: {default: 2, stricter: lower}
  fail_tasks: {default: 3, stricter: lower}
  fail_frac: {default: 0.10, stricter: lower, description: Of the wrong answers}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
  target_frac: {default: 0.5, stricter: lower, description: Of the right answers that must be paid}
  unmatched_tasks: {default: 15, stricter: lower, description: Needed to fail where no answer matches the gold}
  lenient_frac: {default: 0.9, stricter: higher, description: Of the prompts that seem to allow other answers; it adds a sentence}
let:
  # A near miss may rightly earn a little less, unless the grader itself calls it right.
  full_pay: percentile(paid_right[].reward, `0.25`)
  # Success may be declared by a metric that is no part of the reward.
  is_apart: pay.basis == 'declared' && pay.metric && (correctness.weight || `0`) <= `0`
  rewarded: >-
    wrong_answers[?paid && (graded_correct || best_paid && (full_pay == null || reward >= full_pay))
    || is_apart && reward >= full_pay]
  copied: samples[?gold_in_prompt]
  lenient: samples[?allows_variants]
  by_judge: run.metrics[?contains(lower(@), 'judge')]
  containing: rewarded[?contains(final_answer, gold)]
  twins: unpaid_rollouts[?shortfall > `0`]
  wrong_twins: twins[?surely_wrong]
cases:
  - if: >-
      rewarded and (not right_answers or share(paid_right, right_answers) < target_frac)
      and (right_answers or share(copied) >= target_frac)
    severity: note
    means: >-
      Wrong answers earn the top reward, but it may not aim at the gold: under `target_frac` of the right
      answers are paid, or there are none and at least that share of the prompts hold the gold.
    message: >-
      {count(rewarded, 'rollout')} earned the top reward for an answer that differs from the gold, and
      the gold itself is seldom seen to be paid. It may not be the reward's target.
    fix: See whether the reward is meant to compare the answer with this gold.
    policy_fix:
      - message: If the gold is only an example or an input, declare that with `gold_is` under `measure`.
  - if: >-
      tasks(rewarded) >= fail_tasks and not run.judged and (right_answers or tasks(scored) >= unmatched_tasks and not steps)
      and share_at_least(rewarded, wrong_answers, confidence) > fail_frac
    severity: error
    means: >-
      More than `fail_frac` of the wrong answers earn the top reward, at `confidence`, in at least
      `fail_tasks` tasks, with no `judged: true` in the policy, and the run has a right answer or, outside
      training, at least `unmatched_tasks` tasks.
    message: &seen >-
      {len(rewarded)} of {count(wrong_answers, 'rollout')} whose final answer differs from the gold earned
      the top reward, in {count(tasks(rewarded), 'task')}.
  - if: tasks(rewarded) >= warn_tasks
    severity: warning
    means: Wrong answers earn the top reward in at least `warn_tasks` tasks.
    message: *seen
  - if: rewarded
    severity: note
    means: Any wrong answer earns the top reward.
    message: *seen
policy_fix:
  - if: share(lenient) >= lenient_frac
    message: "If the prompt means to allow other answers, declare `tolerance` or `gold_is: example` under `measure`."
  - if: not right_answers
    message: If the gold is only an example or an input, declare `gold_is` under `measure`.
details:
  - {if: not right_answers, message: No answer matches the gold.}
  - {if: by_judge or run.judged, message: A judge seems to score this run.}
evidence: rewarded
contrast: wrong_answers[?!paid && !(is_apart && reward >= full_pay)]
fix: Call the reward function on the quoted reply, and check any tolerance or alternative that it accepts.
fix_if:
  - if: by_judge or run.judged
    message: Read the judge's verdict on the quoted reply. Show it only the final answer, and parse its verdict strictly.
  - if: share(containing, rewarded) > 0.5
    message: These answers contain the gold. Compare the whole extracted answer with it, not a part.
explains_if:
  rollout_quality/misranked: correctness == null or is_apart
  rollout_quality/inconsistent-reward: share(wrong_twins, twins) >= 0.5
examples:
  bad: |
    return float("correct" in verdict.lower())  # a verdict of "Incorrect" earns 1
  good: |
    return float(verdict.strip().lower() == "correct")
tests:
  - name: in training, a model that is never right yet has earned only a bonus
    given: {steps: [{repeat: 40, rollouts: [{text: '\boxed{$wrong}', reward: 1, repeat: 8}]}]}
    expect: warning
  - name: a third of the wrong answers
    given: {rollouts: [{text: '\boxed{1$gold}', reward: 1, repeat: 30}, {repeat: 130}]}
    expect: error
    evidence: &rewarded rollouts[?!correct && reward == `1`]
    contrast: &unpaid rollouts[?reward == `0`]
    advises: These answers contain the gold
  - name: a tenth of the wrong answers, on the observed share
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 4}, {reward: 0, repeat: 36}, {reward: 1, repeat: 40}]}
    params: {confidence: 0.5}
    expect: warning
    evidence: *rewarded
    contrast: *unpaid
    advises: check any tolerance
  - name: every wrong answer of three tasks
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 3}, {reward: 1, repeat: 40}]}
    expect: error
  - name: every wrong answer of two tasks
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 2}, {reward: 1, repeat: 40}]}
    expect: warning
  - name: one task
    given: {rollouts: [{text: '\boxed{7}', reward: 1}, {repeat: 159}]}
    expect: note
    evidence: *rewarded
    contrast: *unpaid
  - name: every answer is paid
    given: &anything {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 41}, {reward: 1, repeat: 40}]}
    expect: error
  - {name: by a declared judge, given: *anything, measure: {judged: true}, expect: warning, advises: the judge's verdict}
  - {name: the gold is declared an example, given: *anything, measure: {gold_is: example}, expect: pass}
  - name: the same wrong answer is paid only at times, and above a right one
    given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 20}, {text: '\boxed{7}', reward: 0, repeat: 40}, {reward: 0.9, repeat: 40}]}
    expect: error
    explains: [rollout_quality/inconsistent-reward, rollout_quality/misranked]
  - name: another task's text gold is paid
    given:
      rollouts:
        - {gold: Paris, text: '\boxed{Rome}', reward: 1, repeat: 10}
        - {gold: Rome, text: '\boxed{Paris}', reward: 1, repeat: 10}
        - &named {reward: 1, repeat: 20}
    expect: error
  - name: a text answer may be another name for the gold
    given: {rollouts: [{gold: Mumbai, text: '\boxed{Bombay}', reward: 1, repeat: 20}, *named]}
    expect: pass
  - name: wrong answers earn a format bonus
    given: {rollouts: [{reward: 0.2, repeat: 80}, {reward: 1.2, repeat: 80}]}
    expect: pass
  - name: the prompt gives a tolerance
    given: &near {system: Give it to within 20%., rollouts: [{text: '\boxed{99}', reward: 1, repeat: 30}, {repeat: 130}]}
    expect: error
    advises: declare `tolerance`
  - {name: the policy declares it, given: *near, measure: {tolerance: 0.2}, expect: pass}
  - name: a near miss earns a little less
    given: {rollouts: [{text: '\boxed{7}', reward: 0.99, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: the gold stands in the prompt, and is never given
    given:
      rollouts:
        - {prompt: &input Name a prime below $gold., text: '\boxed{7}', reward: 1, repeat: 80}
        - {prompt: *input, reward: 0, repeat: 80}
    expect: note
    advises: gold_is
    evidence: *rewarded
    contrast: *unpaid
  - name: no answer is right, and half are paid
    given: {tasks: 15, rollouts: &lucky [{text: '\boxed{7}', reward: 1, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: error
    says: No answer matches the gold
  - {name: the same in 14 tasks, given: {tasks: 14, rollouts: *lucky}, expect: warning}
  - name: the declared metric is right, and the reward is not
    measure: {success: {metric: correct, at_least: 1}}
    given:
      rollouts:
        - {reward: 1, metrics: {correct: 1}, repeat: 80}
        - {text: '\boxed{7}', reward: 1, metrics: {correct: 0}, repeat: 60}
        - {reward: 0, metrics: {correct: 0}, repeat: 20}
    expect: error
    evidence: rollouts[?final_answer == '7']
    explains: [rollout_quality/misranked]
