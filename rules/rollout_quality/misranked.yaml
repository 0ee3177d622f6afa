summary: The reward ranks wrong rollouts above right ones
topic: the ranking within groups
help: |
  Training moves the model towards the higher rewards of a group, whatever they were meant to mean.
  Right means credited by the sub-reward for correctness or, without one, equal to the gold. A mild
  length penalty only reorders equally right rollouts, and is not counted. Nor is a right answer that
  breaks a limit or a rule for which the prompt announces the penalty.
extends:
  - misranked/_unweighted
  - misranked/_outranked
  - misranked/_metric
  - misranked/_outweighed
  - misranked/_penalty
params:
  warn_tasks: {default: 3, stricter: lower}
  warn_frac: {default: 0.10, stricter: lower, description: Of the rollouts that are not right}
  min_swing_frac: {default: 0.5, stricter: higher, description: Of all that the parts can move the reward}
let:
  above_right: rollouts[?outranks_right]
  not_right: rollouts[?graded_correct == false || graded_correct == null && !(correct || `false`)]
  order: ranking[?trait == 'correctness'] | [0]
  rival: rewards[?role != 'correctness' && share > `0`] | [0]
  graded: rewards[?role == 'partial_credit' && weight > `0` && lowest < highest] | [0]
  excused: scored[?penalised == 'stated' || penalised == 'likely']
  halted: above_right[?truncated || interrupted]
when: correctness or graded or recorded('correct')
conditions:
  enough_pairs: order and order.tasks >= warn_tasks
unchecked:
  - {if: not compared_groups, message: no task has two scored rollouts}
  - {if: not correctness and not graded and not right_answers and not wrong_answers, message: no answer can be compared with the gold}
details:
  - {if: halted, message: "{len(halted)} of them were cut off or ended in an error."}
  - {if: rival, message: "The sub-reward {rival.name} carries {min(rival.share, 1):.0%} of the learning signal."}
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
