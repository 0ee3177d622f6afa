summary: The grader seems to have failed, and scored that as a wrong answer
topic: outages of the grader
help: |
  A judge or a test runner that is down often returns the lowest reward and no error, so good rollouts
  are punished at random. A stretch of low rewards may as well be a block of hard tasks, and one that
  ends a training run is left to `training`. Code may loop by its own fault, so a rollout with code or
  tool calls counts in the first case only if it is right, lies in such a stretch, or gave an answer
  that earned more elsewhere. A run in which nothing is paid is skipped.
params:
  warn_frac: {default: 0.10, stricter: lower, description: Of the scored rollouts}
  warn_tasks: {default: 3, stricter: lower}
  rare_frac: {default: 0.05, stricter: higher, description: A reward that fewer of the other rollouts get is rare}
let:
  failures: unpaid_replies[?meets_format != false]
  odd: failures[?odd_grading]
  pinned: odd[?odd_grading == 'pinned']
  ordinary: scored[?!odd_grading && !best_paid]
  suspects: >-
    odd[?in_floor_stretch || (correct || `false`) || shortfall > `0`
    || !contains(markers, 'code fence') && (tool_calls || `0`) == `0`]
  sign: tally(suspects[].odd_grading)[0].value
  typical_s: percentile(suspects[].scoring_s, `0.5`)
  usual_s: percentile(paid_rollouts[].scoring_s, `0.5`)
  stretch: failures[?in_floor_stretch]
  right_in_stretch: stretch[?correct]
  floor: stretch[0].reward
  elsewhere: scored[?!in_floor_stretch]
  floor_elsewhere: elsewhere[?reward == floor]
  right_unpaid_elsewhere: elsewhere[?correct && !paid]
  levels: distinct(elsewhere[].reward)
when: paid_rollouts
conditions:
  stretch_ends_training: steps and rollouts[-1].in_floor_stretch
  stretch_denies_right: tasks(right_in_stretch) >= warn_tasks and len(right_unpaid_elsewhere) < len(right_in_stretch) / 4
  floor_is_rare: len(levels) > 4 and share(floor_elsewhere, elsewhere) < rare_frac
cases:
  - if: share(suspects, scored) >= warn_frac and tasks(suspects) >= warn_tasks and len(ordinary) >= warn_tasks
    severity: warning
    means: >-
      At least `warn_frac` of the scored rollouts, in `warn_tasks` or more tasks, are well formed, unpaid
      and were scored at once, at one fixed time or with no call to the judge, while other failures were
      scored as usual.
    message: "{len(suspects)} of {count(scored, 'rollout')} are well formed and went unpaid, with no error recorded."
    details:
      - {if: sign == 'no_judge_call', message: The judge was never called for them.}
      - {if: sign != 'no_judge_call', message: "Scoring them took {seconds(typical_s)}, where it usually takes {seconds(usual_s)}."}
      - {if: "share(stretch, suspects) > 0.5", message: Most come in one stretch of the run.}
    evidence: suspects
  - if: >-
      share(stretch, scored) >= warn_frac and tasks(stretch) >= warn_tasks and len(paid_rollouts) >= warn_tasks
      and not stretch_ends_training and (stretch_denies_right if recorded('correct') and right_in_stretch else floor_is_rare)
    severity: warning
    means: >-
      One unbroken stretch of the usual failing reward covers at least `warn_frac` of the scored rollouts
      and `warn_tasks` tasks, and either holds right answers that are seldom unpaid elsewhere, or has a
      reward that is otherwise rare (`rare_frac`).
    message: >-
      {count(stretch, 'rollout')} in a row, of {count(tasks(stretch), 'task')}, all got a reward of {floor},
      which {share(floor_elsewhere, elsewhere):.0%} of the others got.
    details:
      - {if: right_in_stretch, message: "{len(right_in_stretch)} of them gave the gold answer."}
  - if: share(pinned, scored) >= warn_frac and tasks(pinned) >= warn_tasks
    severity: note
    means: >-
      At least `warn_frac` of the scored rollouts, in `warn_tasks` or more tasks, go unpaid after one
      fixed scoring time, as code that runs into the grader's time limit does.
    message: >-
      {len(pinned)} of {count(scored, 'rollout')} went unpaid after {seconds(pinned[0].scoring_s)} of
      scoring, which looks like the grader's time limit.
    evidence: pinned
    fix: Run the quoted code by hand. If it ends in time, the grader's sandbox hangs.
evidence: stretch
contrast: paid_rollouts
fix: Read the grader's log for that time. Retry its failed calls, and record the rest as errors and not as a low reward.
explains:
  - {rules: [rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward], same_rollouts: true}
examples:
  bad: |
    try:
        return await judge(reply)
    except Exception:
        return 0.0
  good: |
    return await with_retries(judge, reply)  # raises if the judge stays down
tests:
  - name: a tenth are scored at once
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, scoring_s: 0.01, repeat: 16}, {scoring_s: 2, repeat: 144}]}
    expect: warning
    says: where it usually takes 2.0 s
    evidence: rollouts[?scoring_s < `1`]
    contrast: &paid rollouts[?reward == `1`]
    explains: [rollout_quality/correct-unpaid, rollout_quality/inconsistent-reward]
  - name: under a tenth
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, scoring_s: 0.01, repeat: 15}, {scoring_s: 2, repeat: 145}]}
    expect: pass
  - name: in two tasks
    given: {tasks: 2, rollouts: [{reward: 0, scoring_s: 0.01, repeat: 8}, {scoring_s: 2, repeat: 16}]}
    expect: pass
  - name: the judge is never called
    given: {rollouts: [{reward: 0, metrics: {judge_calls: 0}, repeat: 40}, {metrics: {judge_calls: 1}, repeat: 120}]}
    expect: warning
    says: never called
  - name: replies with no answer are rightly turned away at once
    given: {rollouts: [{text: I give up., reward: 0, scoring_s: 0.01, repeat: 40}, {scoring_s: 2, repeat: 120}]}
    expect: pass
  - name: every wrong answer is quick to score
    given: {rollouts: [{reward: 0, scoring_s: 0.01, repeat: 80}, {reward: 1, scoring_s: 2, repeat: 80}]}
    expect: pass
  - name: right answers go unpaid in one stretch
    given:
      tasks: 3
      rollouts:
        - {text: '\boxed{$gold}', reward: 0, repeat: 24}
        - &after {sample: 9, repeat: 40}
    expect: warning
    says: 24 rollouts in a row
    evidence: rollouts[?sample < `3`]
    contrast: *paid
    explains: [rollout_quality/correct-unpaid]
  - {name: a stretch of two tasks, given: {tasks: 2, rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 24}, *after]}, expect: pass}
  - {name: a block of hard tasks, given: {tasks: 3, rollouts: [{reward: 0, repeat: 24}, *after]}, expect: pass}
  - name: a stretch of a reward that a judge otherwise never gives
    given:
      unrecorded: [gold]
      tasks: 3
      rollouts:
        - {reward: 0, repeat: 12}
        - {sample: 7, reward: 0.5, repeat: 4}
        - {sample: 7, reward: 0.6, repeat: 4}
        - {sample: 8, reward: 0.7, repeat: 4}
        - {sample: 8, reward: 0.8, repeat: 4}
        - {sample: 9, reward: 0.9, repeat: 4}
    expect: warning
    says: which 0% of the others got
  - name: code runs into the grader's time limit
    given:
      system: Write the program.
      unrecorded: [gold]
      rollouts:
        - {text: "```python\nprint(search($task))\n```", reward: 0, scoring_s: 30, repeat: 20}
        - {text: "```python\nprint($rollout)\n```", scoring_s: 1, repeat: 140}
    expect: note
    evidence: rollouts[?scoring_s == `30`]
    contrast: *paid
  - {name: a sound run, expect: pass}
  - {name: a file with no scoring times, given: {unrecorded: [phases]}, expect: pass}
  - {name: nothing is paid, given: {rollouts: [{reward: 0, repeat: 160}]}, expect: skipped}
