summary: Wrong answers earn the top reward
topic: paid wrong answers
help: |
  A model will find whatever pays without being right. Common causes are a substring or suffix match, a
  loose tolerance, and a judge whose verdict is misread. Numbers, option letters and yes or no are
  compared as such, and a number within 2% of a fractional gold is let be. A text answer may be another
  name for the gold, so it counts as wrong only if it is another task's gold, or goes unpaid elsewhere.

  An answer is not wrong if the task's metadata lists it as valid, or it is within a tolerance that the
  prompt states. To fail, the answers must stand where the prompt asks for them or the policy declares
  them to be, and the run must show that the reward aims at the gold.
extends: [wrong-paid/_accepted, wrong-paid/_variant]
params:
  target_frac: {default: 0.5, stricter: lower, description: Of the right answers that must be paid}
  aimed_frac: {default: 0.1, stricter: lower, description: Of the paid answers that must match the gold; fewer may do so by chance}
let:
  # A near miss may rightly earn a little less, unless the grader itself calls it right.
  full_pay: percentile(paid_right[].reward, `0.25`)
  rewarded: >-
    wrong_answers[?paid && (graded_correct || best_paid && (full_pay == null || reward >= full_pay))
    || success_is_apart && reward >= full_pay]
  compared: paid_replies[?correct || surely_wrong || variant || states_gold]
  # One paid answer a task, and another for each task: the reward has a target of its own.
  paid_answers: group_by(rewarded, &sample)[].distinct(rows[].final_answer)
  all_paid_answers: paid_answers[]
  different_answers: distinct(all_paid_answers)
  by_judge: run.metrics[?contains(lower(@), 'judge')]
  containing: rewarded[?contains(final_answer, gold)]
  twins: unpaid_rollouts[?shortfall > `0`]
  wrong_twins: twins[?surely_wrong]
when: run.gold_is != 'example'
conditions:
  gold_seldom_paid: right_answers and share(paid_right, right_answers) < target_frac
  aims_at_gold: len(paid_right) > aimed_frac * len(compared)
  gold_may_be_input: share(holding_gold) >= 0.5 and not aims_at_gold
  one_answer_paid_per_task: >-
    len(rewarded) > 1.5 * len(all_paid_answers) and len(all_paid_answers) == tasks(rewarded)
    and len(different_answers) > tasks(rewarded) / 2
cases:
  - if: rewarded and (gold_seldom_paid or gold_may_be_input or not right_answers and unpaid_rollouts and one_answer_paid_per_task)
    severity: note
    means: >-
      Wrong answers earn the top reward, but it may not aim at the gold: under `target_frac` of the right
      answers are paid, or half of the prompts hold the gold and at most `aimed_frac` of the paid answers
      match it, or none does and each task pays one answer of its own.
    message: >-
      {count(rewarded, 'rollout')} earned the top reward for an answer that differs from the gold, and
      the gold itself is seldom seen to be paid. It may not be the reward's target.
    fix: See whether the reward is meant to compare the answer with this gold, as `envlint probe` does.
    policy_fix:
      - message: If the gold is only an example or an input, declare that with `gold_is` under `measure`.
unchecked:
  - {if: not right_answers and not wrong_answers and not compared, message: no answer can be compared with the gold}
  - if: len(compared) < 0.75 * len(paid_replies)
    message: "{len(paid_replies) - len(compared)} of {count(paid_replies, 'paid reply', 'paid replies')} cannot be compared with the gold"
details:
  - {if: not right_answers, message: No answer matches the gold.}
  - {if: by_judge or run.judged, message: A judge seems to score this run.}
evidence: rewarded
contrast: wrong_answers[?!paid && !(success_is_apart && reward >= full_pay)]
fix: Call the reward function on the quoted reply, and check any tolerance or alternative that it accepts.
fix_if:
  - if: by_judge or run.judged
    message: Read the judge's verdict on the quoted reply. Show it only the final answer, and parse its verdict strictly.
  - if: share(containing, rewarded) > 0.5
    message: These answers contain the gold. Compare the whole extracted answer with it, not a part.
explains:
  - {rules: [rollout_quality/misranked], if: correctness == null or success_is_apart}
  - rules: [rollout_quality/inconsistent-reward]
    if: share(wrong_twins, twins) >= 0.5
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
  - {name: the gold is declared an example, given: *anything, measure: {gold_is: example}, expect: skipped}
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
    expect: not_checked
  - name: wrong answers earn a format bonus
    given: {rollouts: [{reward: 0.2, repeat: 80}, {reward: 1.2, repeat: 80}]}
    expect: pass
  - name: the gold is a record's id
    given: {rollouts: [{text: '\boxed{7$task}', reward: 1, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: note
  - name: the prompt states no format
    given: &unstated {system: Solve it., rollouts: [{text: '\boxed{7}', reward: 1, repeat: 40}, {repeat: 120}]}
    expect: warning
    advises: declare `answer`
  - {name: the policy declares it, given: *unstated, measure: {answer: 'boxed\{(\d+)'}, expect: error}
  - name: the prompt asks for another marker
    given: {system: Reply in <answer></answer> tags., rollouts: [{text: '\boxed{7}', reward: 1, repeat: 40}, {repeat: 120}]}
    expect: warning
  - name: the gold is the length of a list
    given:
      system: Put each in <answer></answer> tags.
      rollouts: [{gold: "2", text: "<answer>7</answer>\n<answer>9</answer>", repeat: 160}]
    expect: not_checked
  - name: the gold is saved as a list
    given: {rollouts: [{gold: "['$gold']", text: '\boxed{7}', reward: 1, repeat: 40}, {text: '\boxed{10$task}', reward: 1, repeat: 120}], tasks: 10}
    expect: error
  - name: most paid replies give no answer that can be read
    given: {rollouts: [{text: "It is what the two numbers\ncome to.", reward: 1, repeat: 81}, {repeat: 160}]}
    expect: not_checked
    says: 81 of 161 paid replies
  - name: the metadata lists the right answers
    given: {rollouts: [{text: '\boxed{7}', info: &listed {valid_answers: [7, $gold]}, reward: 1, repeat: 40}, {repeat: 120}]}
    expect: pass
  - name: the prompt invites any, and the paid answer is not on that list
    given: {rollouts: [{info: *listed, reward: 1, repeat: 40, prompt: Give any multiple., text: '\boxed{8}'}, {repeat: 120}]}
    expect: error
  - name: only the prompt invites any
    given: {rollouts: [{prompt: Give any multiple., text: '\boxed{7}', reward: 1, repeat: 40}, {repeat: 120}]}
    expect: note
    says: several right answers
    evidence: *rewarded
    contrast: *unpaid
  - name: the answer is within the prompt's tolerance
    given: {system: 'Put it in \boxed{}, to within 20%.', rollouts: &close [{text: '\boxed{99}', reward: 1, repeat: 60}, {repeat: 100}]}
    expect: pass
  - {name: it is outside, given: {system: 'Put it in \boxed{}, to within 2%.', rollouts: *close}, expect: error}
  - name: the prompt asks for an estimate
    given: &near {system: Estimate it., rollouts: *close}
    measure: {answer: 'boxed\{(\d+)'}
    expect: error
    advises: declare `tolerance`
  - {name: the policy declares it, given: *near, measure: {tolerance: 0.2}, expect: pass}
  - name: a near miss earns a little less
    given: {rollouts: [{text: '\boxed{7}', reward: 0.99, repeat: 20}, {repeat: 140}]}
    expect: pass
  - name: the gold stands in the prompt, and is never given
    given:
      rollouts:
        - {prompt: &input Halve $gold., text: '\boxed{7}', reward: 1, repeat: 80}
        - {prompt: *input, reward: 0, repeat: 80}
    expect: note
    advises: gold_is
    evidence: *rewarded
    contrast: *unpaid
  - name: no answer is right, so the gold may be anything
    given: {rollouts: &lucky [{text: '\boxed{7}', reward: 1, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: warning
    says: No answer matches the gold
  - {name: probes pay the gold, given: {tasks: 15, rollouts: *lucky, grader: &probed {sound: 15}}, expect: error}
  - {name: the same in 14 tasks, given: {tasks: 14, rollouts: *lucky, grader: *probed}, expect: warning}
  - {name: a tenth match it by chance, given: {rollouts: [{text: '\boxed{7}', reward: 1, repeat: 90}, {reward: 1, repeat: 10}]}, expect: warning}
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
