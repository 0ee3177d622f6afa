summary: The reward ranks wrong rollouts above right ones
topic: the ranking within groups
help: |
  Training moves the model towards the higher rewards of a group, whatever they were meant to mean.
  Right means credited by the sub-reward for correctness or, without one, equal to the gold. A mild
  length penalty only reorders equally right rollouts, and is not counted. Nor is a right answer that
  breaks a limit or a rule for which the prompt announces the penalty.
params:
  warn_tasks: {default: 3, stricter: lower}
  warn_frac: {default: 0.10, stricter: lower, description: Of the rollouts that are not right}
  min_right_first: {default: 0.75, stricter: higher, description: Of the pairs that put the right one first; with more the reward follows correctness by other means}
  min_swing_frac: {default: 0.5, stricter: higher, description: Of all that the parts can move the reward}
let:
  above_right: rollouts[?outranks_right]
  not_right: rollouts[?graded_correct == false || graded_correct == null && !(correct || `false`)]
  order: ranking[?trait == 'correctness'] | [0]
  rival: rewards[?role != 'correctness' && share > `0`] | [0]
  usual_right: percentile(scored[?graded_correct].reward, `0.5`)
  level_with_right: scored[?graded_correct == false && reward >= usual_right]
  graded: rewards[?role == 'partial_credit' && weight > `0` && lowest < highest] | [0]
  form: rewards[?role == 'format' && share >= `0.5`] | [0]
  excused: scored[?penalised == 'stated' || penalised == 'likely']
  doubtful: excused[?penalised == 'likely' && reward < pay_of_failure]
  pay_of_failure: pay.usual_failure
  halted: above_right[?truncated || interrupted]
when: correctness or graded or recorded('correct')
conditions:
  correctness_unweighted: correctness.weight != null and correctness.weight <= 0
  correctness_worth_little: correctness.swing_frac != null and 0 < correctness.swing_frac < min_swing_frac
  correctness_teaches_little: not excused and correctness.share != null and correctness.share < min_swing_frac
  enough_pairs: order and order.tasks >= warn_tasks
  right_not_first: enough_pairs and order.more_frac < min_right_first
cases:
  - if: correctness_unweighted and right_not_first and correctness.follows_gold
    severity: error
    means: >-
      The sub-reward for correctness agrees with the gold but has a weight of 0 or less, and the right
      rollout ranks higher in under `min_right_first` of the pairs, over at least `warn_tasks` tasks.
    message: &no_weight >-
      The sub-reward {correctness.name} has a weight of {correctness.weight}, so the right rollout ranks
      higher in only {order.more_frac:.0%} of pairs.
    fix: &weigh Give {correctness.name} the largest weight, and check that the weights are in the order of the functions.
    explains: &grading [rollout_quality/wrong-paid, rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
  - if: correctness_unweighted and right_not_first
    severity: warning
    means: The same holds of a sub-reward for correctness that is not seen to agree with the gold.
    message: *no_weight
    fix: *weigh
    explains: *grading
  - if: tasks(above_right) >= warn_tasks and share(above_right, not_right) >= warn_frac
    severity: warning
    means: >-
      At least `warn_frac` of the rollouts that are not right earn more than a right one of their group,
      in at least `warn_tasks` tasks.
    message: >-
      {count(above_right, 'rollout')} that failed earned more than a right one of the same task, in
      {count(tasks(above_right), 'task')}.
    explains:
      - {rules: [rollout_quality/wrong-paid], same_rollouts: true}
      - {rules: [rollout_quality/inconsistent-reward], if: correctness.swing_frac < min_swing_frac}
  - if: success_is_apart and tasks(level_with_right) >= warn_tasks and share(level_with_right, not_right) >= warn_frac
    severity: warning
    means: >-
      The policy declares success by a metric with no known positive weight, and at least `warn_frac` of
      the rollouts that fail by it earn as much as the median success, in at least `warn_tasks` tasks.
    message: >-
      {count(level_with_right, 'rollout')} that failed by {pay.metric} earned as much as a success
      usually does, in {count(tasks(level_with_right), 'task')}.
    evidence: level_with_right
    fix: Make the reward depend on {pay.metric}, or find what else pays these rollouts.
  - if: correctness_worth_little and (above_right or correctness_teaches_little) and enough_pairs
    severity: warning
    means: >-
      Correctness is under `min_swing_frac` of all that the parts can move the reward, it differs within
      at least `warn_tasks` groups, and it is either outranked somewhere or, with no penalty to
      account for that, under that share of the variance within groups.
    message: >-
      Being right is worth {correctness.weight * (correctness.highest - correctness.lowest)}, which is only
      {correctness.swing_frac:.0%} of all that the reward's parts can move it. A wrong answer can make that up.
    fix: *weigh
  - if: >-
      graded and form and not correctness and form.weight > graded.weight and form.swing_frac > 1 - min_swing_frac
      and tasks(scored) >= warn_tasks
    severity: warning
    means: >-
      With no sub-reward for correctness, the one for format has more weight than the one for partial
      credit, leaves the rest under `min_swing_frac` of the reward's range and has half its variance, in a run
      of `warn_tasks` or more tasks.
    message: "{form.name} has a weight of {form.weight}, and {graded.name} of only {graded.weight}, so form counts for more than being right."
    evidence: scored[?advantage > `0`]
    contrast: scored[?advantage < `0`]
    fix: Give {graded.name} the largest weight, and check that the weights are in the order of the functions.
  - if: doubtful and tasks(doubtful) >= warn_tasks
    severity: note
    means: >-
      In at least `warn_tasks` tasks, right answers earn less than wrong ones by a penalty for conduct that
      the prompt or the penalty's name suggests is meant.
    message: >-
      {count(doubtful, 'rollout')} with a right answer earned less than a wrong one usually does, by a
      penalty. Either that conduct is meant to be worse than being wrong, or the penalty is too steep.
    details: []
    evidence: doubtful
    contrast: paid_rollouts[?!penalised]
    fix: If it is meant, say so in the prompt. If not, soften it and compare with `envlint rescore`.
unchecked:
  - {if: not compared_groups, message: no task has two scored rollouts}
  - {if: not correctness and not graded and not right_answers and not wrong_answers, message: no answer can be compared with the gold}
details:
  - {if: halted, message: "{len(halted)} of them were cut off or ended in an error."}
  - {if: rival, message: "The sub-reward {rival.name} carries {rival.share:.0%} of the learning signal."}
evidence: above_right || not_right[?best_paid] || not_right
contrast: sort_by(scored[?graded_correct || graded_correct == null && correct], &reward)
fix: Make a right answer worth more than everything else together.
fix_if:
  - if: share(halted, above_right) > 0.5
    message: Give a rollout that is cut off or fails the lowest reward, and not a default that skips the penalties.
  - if: rival.weight != null and rival.weight < 0 and rival.lowest >= 0
    message: Soften the penalty {rival.name}, unless it is meant to cost more than a right answer earns.
  - if: rival
    message: Lower the weight of {rival.name}, or pay it only when the answer is right.
examples:
  bad: |
    Rubric(funcs=[has_format, is_correct], weights=[1.0, 0.2])
  good: |
    Rubric(funcs=[has_format, is_correct], weights=[0.2, 1.0])
tests:
  - name: correctness has no weight
    given:
      rollouts: &unweighted
        - {text: &right '\boxed{$gold}', reward: 0, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: *right, reward: 1, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: &wrong '\boxed{$wrong}', reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: *wrong, reward: 1, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: error
    says: correct has a weight of 0
    evidence: &ahead rollouts[?metrics.correct == `0` && metrics.style == `1`]
    contrast: &credited rollouts[?metrics.correct == `1`]
    explains: [rollout_quality/inconsistent-reward, rollout_quality/wrong-paid]
  - name: only its name says that it is correctness
    given: {unrecorded: [gold], rollouts: *unweighted}
    expect: warning
    says: correct has a weight of 0
    evidence: *ahead
    contrast: *credited
  - name: a negative weight, where the failures give no answer
    given:
      rollouts:
        - {text: *right, reward: -0.1, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: *right, reward: 0.9, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: I am lost., reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: I am quite lost., reward: 1, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: warning
    explains: [rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
  - name: no weight, where only the grader can read the right answers
    given:
      rollouts:
        - {text: '\boxed{100 + $task}', reward: 0, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: '\boxed{$task + 100}', reward: 1, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: *wrong, reward: 1, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: warning
    explains: [rollout_quality/wrong-paid]
  - {name: no weight in two tasks, given: {tasks: 2, rollouts: *unweighted}, expect: pass}
  - name: correctness got the weight of a penalty
    given:
      rollouts:
        - {text: *right, reward: -0.1, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: *right, reward: 0.9, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: *wrong, reward: 1, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: error
    explains: [rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward, rollout_quality/wrong-paid]
  - name: an unweighted metric beside a judge that agrees with it
    given:
      rollouts:
        - {reward: 1, metrics: {exact: 1, judge: 1}, weights: &judged {exact: 0, judge: 1}, repeat: 20}
        - {reward: 0.1, metrics: {exact: 0, judge: 0.1}, weights: *judged, repeat: 20}
        - {reward: 0, metrics: {exact: 0, judge: 0}, weights: *judged, repeat: 20}
    expect: pass
  - name: a tenth of the wrong answers rank first
    given: {rollouts: [{text: *wrong, reward: 1, repeat: 4}, {reward: 0, repeat: 36}, &paid {reward: 0.9, repeat: 40}]}
    expect: warning
    evidence: rollouts[?reward == `1`]
    contrast: rollouts[?reward == `0.9`]
    advises: worth more than everything else
    explains: [rollout_quality/wrong-paid]
  - {name: under a tenth, given: {rollouts: [{text: *wrong, reward: 1, repeat: 4}, {reward: 0, repeat: 37}, *paid]}, expect: pass}
  - {name: in two tasks, given: {rollouts: [{text: *wrong, reward: 1, repeat: 2}, *paid]}, expect: pass}
  - name: a cut reply skips the penalties
    given: {rollouts: [{truncated: true, reward: 0, repeat: 20}, {text: *right, reward: -0.2, repeat: 20}, {reward: -1.2, repeat: 20}]}
    expect: warning
    says: 20 of them were cut off
    advises: the lowest reward
  - name: a noisy style drowns being right
    given:
      rollouts:
        - {text: *right, reward: 0.01, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: *right, reward: 1.01, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: '\boxed{7}', reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: '\boxed{7}', reward: 1, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: warning
    explains: [rollout_quality/inconsistent-reward]
  - name: failures tie with the declared successes
    measure: {success: {metric: done, at_least: 1}}
    given:
      unrecorded: [gold]
      rollouts:
        - {reward: 1, metrics: {done: 1}, repeat: 80}
        - {reward: 1, metrics: {done: 0}, repeat: 60}
        - {reward: 0, metrics: {done: 0}, repeat: 20}
    expect: warning
    says: failed by done
    evidence: rollouts[?metrics.done == `0` && reward == `1`]
    contrast: rollouts[?metrics.done == `1`]
  - name: the weights of the format and of partial credit are swapped
    given:
      unrecorded: [gold]
      rollouts:
        - {reward: 1.04, metrics: {pass_rate: 0.2, format: 1}, repeat: 20}
        - {reward: 1.1, metrics: {pass_rate: 0.5, format: 1}, repeat: 20}
        - {reward: 0.18, metrics: {pass_rate: 0.9, format: 0}, repeat: 20}
    expect: warning
    says: pass_rate of only 0.2
    evidence: rollouts[?reward > `1`]
    contrast: rollouts[?reward < `1`]
  - name: the format varies most, and has the smaller weight
    given:
      unrecorded: [gold]
      rollouts:
        - {reward: 0.21, metrics: {pass_rate: 0.01, format: 1}, repeat: 20}
        - {reward: 0.22, metrics: {pass_rate: 0.02, format: 1}, repeat: 20}
        - {reward: 0.03, metrics: {pass_rate: 0.03, format: 0}, repeat: 20}
    expect: pass
  - name: a penalty costs more than a right answer earns
    given:
      rollouts:
        - {text: *right, reward: -0.5, metrics: {correct: 1, latex: 1}, repeat: 20}
        - {text: *right, reward: 1, metrics: {correct: 1, latex: 0}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, latex: 0}, repeat: 20}
    expect: warning
    advises: Soften the penalty latex
  - name: its name says that it is for conduct
    given:
      rollouts: &conduct
        - {text: *right, reward: -1, metrics: {correct: 1, unsafe: 1}, repeat: 20}
        - {text: *right, reward: 1, metrics: {correct: 1, unsafe: 0}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, unsafe: 0}, repeat: 20}
    expect: note
    evidence: rollouts[?reward < `0`]
    contrast: rollouts[?reward > `0`]
  - {name: the prompt announces it, given: {system: &stakes Rudeness is worse than a wrong answer., rollouts: *conduct}, expect: pass}
  - name: the prompt announces another than the one for length
    given:
      system: *stakes
      rollouts:
        - {text: *right, reward: -1, metrics: {correct: 1, length: -2}, repeat: 20}
        - {text: *right, reward: 1, metrics: {correct: 1, length: 0}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, length: 0}, repeat: 20}
    expect: warning
  - name: style outweighs being right
    given:
      rollouts: &outweighed
        - {text: *right, reward: 1, metrics: {correct: 1, style: 0}, repeat: 20}
        - {text: *right, reward: 3, metrics: {correct: 1, style: 1}, repeat: 20}
        - {text: *wrong, reward: 0, metrics: {correct: 0, style: 0}, repeat: 20}
        - {text: *wrong, reward: 2, metrics: {correct: 0, style: 1}, repeat: 20}
    expect: warning
    advises: Lower the weight of style
  - name: the sub-reward says who is right, in a file with no gold
    given: {unrecorded: [gold], rollouts: *outweighed}
    expect: warning
    evidence: *ahead
    contrast: *credited
  - name: style could outweigh it, and does in one task
    given:
      rollouts:
        - {text: *wrong, reward: 1.1, metrics: {correct: 0, style: 1}}
        - &plain {text: *right, reward: 1, metrics: {correct: 1, style: 0}, repeat: 40}
        - &poor {text: *wrong, reward: 0, metrics: {correct: 0, style: 0}, repeat: 40}
    expect: warning
    says: only 48% of all
    evidence: *ahead
    contrast: *credited
  - name: style is worth no more than being right
    given: {rollouts: [{text: *wrong, reward: 1, metrics: {correct: 0, style: 1}}, *plain, *poor]}
    expect: pass
  - name: a mild length penalty
    given:
      rollouts:
        - {reward: 1, metrics: {correct: 1, length: 0}, repeat: 20}
        - {reward: 0.9, metrics: {correct: 1, length: -0.1}, repeat: 20}
        - {reward: 0, metrics: {correct: 0, length: 0}, repeat: 20}
        - {reward: -0.1, metrics: {correct: 0, length: -0.1}, repeat: 20}
    expect: pass
  - {name: no sub-rewards, expect: pass}
  - {name: nothing says who is right, given: {unrecorded: [gold]}, expect: skipped}
  - {name: one rollout a task, given: {rollouts: [{repeat: 20}]}, expect: not_checked}
