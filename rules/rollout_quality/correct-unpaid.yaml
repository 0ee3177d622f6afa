summary: Right answers go unpaid
topic: unpaid right answers
help: |
  A final answer that equals the gold and earns no more than a wrong one teaches the model to avoid
  being right. Usually the parser cannot find the answer, the comparison is too literal, or the reward
  function raises, which the legacy API records as 0 with no error.

  Only the committed final answer is compared, never the working; a long gold matches only a copy of
  itself. The answers that the later notes describe do not count towards the first four cases, and nor
  do those that break a limit or a rule which the prompt states. To fail, the answers must stand where
  the prompt asks for them or the policy declares them to be.
extends: [correct-unpaid/_missed, correct-unpaid/_penalty, correct-unpaid/_demand, correct-unpaid/_sentence]
params:
  target_frac: {default: 0.5, stricter: lower, description: Of the best-paid rollouts that must match the gold}
  unpaid_run_tasks: {default: 3, stricter: lower, description: Needed when nothing at all is paid}
let:
  # Where the reward gives correctness no weight, the fault is not the grader's: see misranked.
  denied: right_answers[?!paid && !(graded_correct && correctness.weight == `0`)]
  unpaid: denied[?!penalised]
  # A stated format excuses the grader only if the paid replies keep to it.
  is_enforced: length(paid_replies[?meets_format == false]) <= length(paid_replies[?meets_format != false])
  in_format: unpaid[?meets_format != false || !is_enforced]
  cause: separator(in_format, paid_right)
  needed_tool: "[cause][?trait == 'tool' && !has && peer_hits == `0`].name | [0]"
  missed: in_format[?needed_tool == null || contains(tools_called || `[]`, needed_tool)]
  compared: unpaid_replies[?correct != null || states_gold]
  worded: unpaid_rollouts[?states_gold]
  top: rollouts[?best_paid]
  best: top[?correct != null || states_gold]
  best_right: best[?correct || states_gold]
conditions:
  target_is_not_gold: >-
    top and share(best_right, top) < target_frac and share(holding_gold) >= 0.5
    and share(paid_right, right_answers) < 0.5
cases:
  - if: missed and (target_is_not_gold or not paid_rollouts and tasks(missed) < unpaid_run_tasks)
    severity: note
    means: >-
      Right answers go unpaid, but the reward may not aim at the gold: nothing is paid and they span fewer
      than `unpaid_run_tasks` tasks, or most right answers go unpaid, half or more of the prompts hold the gold
      and under `target_frac` of the best-paid rollouts give it.
    message: >-
      {count(missed, 'unpaid rollout')} gave the gold answer, but this run does not show that the
      reward aims at the gold.
    fix: Score the quoted reply by hand, or run `envlint probe`.
    policy_fix:
      - message: "If the gold is the task's input, declare `measure: {{gold_is: input}}`."
unchecked:
  - {if: paid_rollouts and not right_answers, message: no answer matches the gold}
  - {if: not right_answers and not compared, message: no answer can be compared with the gold}
  - if: run.gold_is == 'answer' and len(compared) < len(unpaid_replies) / 2 and len(paid_right) < len(unpaid_replies) - len(compared)
    message: "{len(unpaid_replies) - len(compared)} of {count(unpaid_replies, 'unpaid reply', 'unpaid replies')} cannot be compared with the gold"
evidence: missed
contrast: paid_right || best
fix: Call the reward function on the quoted reply, and check what its parser extracts and how it compares that with the gold.
fix_if:
  - {if: best and not best_right, message: "Check the sign of the reward, and that each rollout is scored against its own task's gold."}
  - {if: cause.trait == 'last_turn', message: "Score the last allowed turn before the limit ends the rollout."}
  - {if: cause.trait == 'padded_gold', message: "Strip the gold, as well as the answer, before comparing them."}
  - {if: cause.trait == 'after_answer', message: "Let the parser search the whole reply, or tell the model to end on its answer."}
  - {if: cause.trait == 'scoring_time', message: "Find out why the grader times out or returns early, and record that as an error and not as a low reward."}
  - {if: "cause.trait in ['tool_failure', 'tool_reply']", message: "Check whether that reply of a tool should cost the reward, and repair the tool if not."}
  - {if: cause.trait == 'info', message: "Score a right answer by hand on one of those tasks: their gold, or the code that grades them, differs from the others'."}
  - {if: run.judged, message: "Read the judge's verdict on the quoted reply, and check its prompt and how its verdict is parsed."}
explains:
  - {rules: [rollout_quality/inconsistent-reward], same_rollouts: true}
  - {rules: [rollout_quality/saturation, rollout_quality/flat-groups], if: not paid_rollouts}
  - {rules: [rollout_quality/misranked], if: correctness == null}
examples:
  bad: |
    return float(answer == gold)  # "51" earns 0 against "51\n"
  good: |
    return float(answer.strip() == gold.strip())
tests:
  - name: nothing is paid
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 80}, {reward: 0, repeat: 80}]}
    expect: error
  - name: nothing is paid, and few answers are right
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 40}, {reward: 0, repeat: 120}]}
    expect: error
    explains: [rollout_quality/flat-groups, rollout_quality/saturation]
  - name: right answers earn only the format bonus
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0.2, repeat: 80}, {reward: 0.2, repeat: 80}]}
    expect: error
  - name: half of the right answers
    given: &half {rollouts: &halved [{text: '\boxed{$gold}', reward: 0, repeat: 60}, {reward: 1, repeat: 60}, {reward: 0, repeat: 20}]}
    expect: error
    evidence: &unpaid rollouts[?correct && reward == `0`]
    contrast: &paid rollouts[?reward == `1`]
    explains: [rollout_quality/inconsistent-reward]
  - name: half of the right answers, by a declared judge
    given: *half
    measure: {judged: true}
    expect: warning
    advises: the judge's verdict
  - name: a metric's name declares no judge
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, metrics: {judge_reward: 0}, repeat: 60}, {reward: 1, repeat: 60}]}
    expect: error
  - name: every right answer of three tasks
    given: {tasks: 3, rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 12}]}
    expect: error
  - name: under a quarter of the right answers
    given: {rollouts: [{text: '\boxed{$gold.0}', reward: 0, repeat: 20}, {reward: 1, repeat: 61}]}
    params: {confidence: 0.5}
    expect: warning
  - name: two tasks
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: *unpaid
    contrast: *paid
  - name: one task
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0}, {repeat: 159}]}
    expect: note
    evidence: *unpaid
    contrast: *paid
    says: 1 of 81 rollouts
  - name: nothing is paid, in two tasks
    given: {tasks: 2, rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 8}]}
    expect: note
  - name: only wrong answers are paid
    given: {rollouts: [{text: '\boxed{$gold}', reward: 0, repeat: 40}, {text: '\boxed{7}', reward: 1, repeat: 40}]}
    expect: error
    advises: the sign of the reward
    explains: [rollout_quality/misranked]
  - name: the gold is the task's input
    given: {rollouts: [{prompt: Halve $gold., text: '\boxed{$gold}', reward: 0, repeat: 40}, {text: '\boxed{7}', reward: 1, repeat: 40}]}
    expect: note
    evidence: *unpaid
    contrast: *paid
  - name: the stated format is ignored
    given: {rollouts: [{text: The answer is $gold., reward: 0, repeat: 40}, {repeat: 120}]}
    expect: note
    says: outside the format
    evidence: *unpaid
    contrast: *paid
  - name: the thinking that the prompt requires is left out
    given:
      system: Think in <think></think> and answer in <answer></answer>.
      rollouts:
        - {text: <answer>$gold</answer>, reward: 0, repeat: 80}
        - {text: <think>Hm.</think><answer>$gold</answer>, reward: 1, repeat: 80}
    expect: note
  - name: letter case is declared to be the task
    given: &cased
      system: Write the word in upper case.
      rollouts: [{gold: WORD, text: word, reward: 0, repeat: 80}, {text: WORD, reward: 1, repeat: 80}]
    measure: {case_sensitive: true}
    expect: pass
  - {name: the prompt's words declare nothing, given: *cased, expect: warning, says: another letter case}
  - name: the prompt holds the gold in another case
    given:
      system: Write the word in upper case.
      rollouts: [{prompt: Convert word., gold: WORD, text: word, reward: 0, repeat: 80}, {text: WORD, reward: 1, repeat: 80}]
    expect: pass
  - name: the gold is stated in a sentence
    given:
      system: Name the city.
      rollouts:
        - {gold: Paris, text: 'Going by the river and the tower, the city must be Paris.', reward: 0, repeat: 20}
        - {text: Paris, reward: 1, repeat: 20}
        - {text: Rome, reward: 0, repeat: 20}
    expect: note
    says: in a sentence
    evidence: rollouts[?contains(text, 'river')]
    contrast: *paid
  - name: the task is to call a tool
    given:
      rollouts:
        - {text: '\boxed{$gold}', reward: 0, repeat: 20}
        - messages:
            - &call {role: assistant, tool_calls: [{name: save, arguments: $gold}]}
            - &saved {role: tool, content: Saved.}
            - &right {role: assistant, content: '\boxed{$gold}'}
          reward: 1
          repeat: 20
    expect: note
    says: never called save
    evidence: *unpaid
    contrast: *paid
  - name: a tool's failure costs the reward
    given:
      rollouts:
        - {messages: [*call, {role: tool, content: "Error: the disk is read-only"}, *right], reward: 0, repeat: 20}
        - &acted {messages: [*call, *saved, *right], reward: 1, repeat: 20}
    expect: error
    advises: repair the tool
  - name: an answer on the last turn is not scored
    given: {rollouts: [{messages: [*call, *saved, *call, *saved, *right], reward: 0, repeat: 20}, *acted]}
    expect: error
    advises: the last allowed turn
  - name: some golds are padded
    given: {rollouts: [{gold: "$gold ", text: '\boxed{10$task}', reward: 0, repeat: 10}, {reward: 1, repeat: 10}]}
    expect: error
    advises: Strip the gold
  - name: the parser reads only the end
    given:
      rollouts:
        - {text: '\boxed{$gold}. I checked this by taking the second number away again.', reward: 0, repeat: 20}
        - {reward: 1, repeat: 20}
    expect: error
    advises: search the whole reply
  - name: the grader times out
    given: {rollouts: [{text: '\boxed{$gold}', scoring_s: 30, reward: 0, repeat: 20}, {scoring_s: 1, reward: 1, repeat: 20}]}
    expect: error
    advises: why the grader times out
  - name: one source of tasks is never paid
    given:
      rollouts:
        - {text: '\boxed{$gold}', info: {source: forum}, reward: 0, repeat: 10}
        - {info: {source: exam}, reward: 1, repeat: 10}
    expect: error
    advises: one of those tasks
  - name: a long gold, copied but for white space
    given:
      system: Reply with the notice and nothing else.
      rollouts:
        - gold: &notice The reading room closes at six on weekdays, and all books must be back on the trolley by a quarter to.
          text: "The reading room closes at six on weekdays,\nand all books must be back on the trolley by a quarter to."
          reward: 0
          repeat: 20
        - {text: *notice, reward: 1, repeat: 20}
    expect: error
  - name: the sub-reward for correctness disagrees, though the total is positive
    given:
      rollouts:
        - {text: '\boxed{$gold}', reward: 0.6, metrics: {correct: 0, format: 1}, weights: &weights {correct: 1, format: 0.6}, repeat: 40}
        - {reward: 1.6, metrics: {correct: 1, format: 1}, weights: *weights, repeat: 40}
    expect: error
    says: not credited by correct
  - name: the gold is only in the working
    given: {rollouts: [{text: 'First I got $gold, but it is \boxed{7}.', reward: 0, repeat: 40}, {repeat: 120}]}
    expect: pass
  - {name: no gold, given: {unrecorded: [gold]}, expect: not_checked}
  - name: no reply gives an answer that can be read
    given: {rollouts: [{text: "It is what the two numbers\ncome to.", repeat: 160}]}
    expect: not_checked
  - name: the prompt states no format
    given: {system: Solve it., rollouts: *halved}
    expect: warning
  - name: a long gold is the text to encode
    given:
      rollouts:
        - {gold: *notice, prompt: "Encode: The reading room closes at six on weekdays, and all books must be back on the trolley by a quarter to.", text: *notice, reward: 0, repeat: 40}
        - {text: VGhlIHJlYWRpbmc=, reward: 1, repeat: 40}
    expect: note
    says: does not show that the reward aims
  - name: the unpaid answers are over the prompt's limit
    given:
      system: &limit Use at most five words, and a \boxed{}.
      rollouts: [&long {text: &worked 'Adding the tens and the ones gives \boxed{$gold}', reward: 0, repeat: 40}, &short {text: &bare '\boxed{$gold}', reward: 1, repeat: 40}]
    expect: pass
  - {name: they are within it, given: {system: *limit, rollouts: [{text: '\boxed{$gold.0}', reward: 0, repeat: 40}, *short]}, expect: error}
  - {name: the paid ones are over it too, given: {system: *limit, rollouts: [*long, {reward: 1, repeat: 40}]}, expect: error}
  - name: what a pen costs is no penalty
    given: {system: 'Each pen costs $3. Use \boxed{}.', rollouts: [{text: '\boxed{$gold.0}', reward: 0, repeat: 40}, *short]}
    expect: error
  - name: a recorded penalty that the prompt does not mention
    given: {rollouts: &penalised [{text: *worked, reward: 0, repeat: 40, metrics: {length_penalty: -1}}, {text: *bare, reward: 1, repeat: 40, metrics: {length_penalty: 0}}, {reward: 0, metrics: {length_penalty: 0}, repeat: 40}]}
    expect: note
    says: too steep
    evidence: *unpaid
    contrast: *paid
  - {name: it punishes the working that was asked for, given: {system: 'Show your working, and a \boxed{}.', rollouts: *penalised}, expect: error}
  - name: it is too mild to account for them
    given: {rollouts: [{text: *worked, reward: 0, repeat: 40, metrics: {length_penalty: -0.1}}, {text: *bare, reward: 1, repeat: 40, metrics: {length_penalty: 0}}, {reward: 0, metrics: {length_penalty: 0}, repeat: 40}]}
    expect: error
  - name: nothing is paid, and the model only copies its input
    given: {rollouts: [{prompt: Halve $gold., text: '\boxed{$gold}', reward: 0, repeat: 80}]}
    expect: warning
  - name: only far longer replies go unpaid
    given:
      rollouts:
        - text: 'I add the tens first, and then the ones, and carry where they come to more than nine, which gives \boxed{$gold}'
          reward: 0
          repeat: 40
        - *short
    expect: warning
    says: may be a penalty for length
