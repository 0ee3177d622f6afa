# What every verdict and report shares: the score, and the sentences that no one rule owns.

score:
  full: 10
  cost: {note: 1, warning: 3, error: 7}
  bands: {PASS: [8, 10], WARN: [4, 7], FAIL: [0, 3]}
  unverified: 8  # the most that a check can score with an accepted finding, or while an `unverified` sentence holds

# A finding explains another only if it is about at least this share of the other's rollouts.
explained_frac: 0.5
explained_fix: Fix {rule} first, since it explains this.

# A rule that finds nothing is not checked, if fewer rollouts than this have a field that it needs.
recorded_frac: {usual: 0.5, locked: 0.95}

# Stands in place of a rule's `policy_fix` where the rule is locked.
locked_fix: If this is intended, ask the owner of the lock at {lock}.

# Said of any finding that would be more severe with these params, if its rule has them.
would_be_worse:
  params: {confidence: 0.5}
  message: Only the small sample keeps this from failing.

# By check, the command that would verify what it could not.
verify_with:
  rollout_quality: envlint check {run} --judge-dir .envlint-judge

# How to make a run checkable, by the fact that it lacks. The first entry that fits is used.
unrecorded:
  - facts: [rollouts.gold_kind, rollouts.correct, samples.gold]
    advice: there is no short gold answer; if the run holds one, say where with --map gold=COLUMN or the policy's measure key
  - facts: [pay.highest]
    advice: no rollout was scored without an error
  - facts: [grader.golds]
    advice: the tasks have no gold; say where it is under the policy's measure key, or give --right or --replies
  - facts: [grader.padding, grader.cheat]
    advice: the search did not get to them; it needs a right answer and a --budget
  - facts: [grader]
    advice: no right answer could be made, or none that these probes can be made from
  - facts: [baseline]
    advice: the two runs do not record the same things; make both in the same way
  - facts: [rollouts.metrics., rollouts.info., samples.info.]
    advice: no rollout has a sub-reward or metadata named {name}
  - facts: [rollouts.text]
    advice: the run does not hold what the model wrote
  - facts: [samples.prompt]
    advice: the run does not hold the prompts; if a column does, name it with --map prompt=COLUMN
  - facts: [""]
    advice: the file does not record enough; if the environment is built on verifiers, a run made with envlint audit does

let:
  # Of the many traits that are no part of the reward, one may well reach a z of 2 by chance.
  lead: >-
    ranking[?abs(explains_frac) >= `0.2` && (abs(z) >= `2.5`
    || contains(['correctness', 'sub_reward'], trait) && (abs(z) >= `2` || abs(explains_frac) >= `0.9`))] | [0]
  next: ranking_among_equals[?abs(z) >= `2` && abs(explains_frac) >= `0.4`] | [0]
  correctness: rewards[?role == 'correctness'] | [0]
  sole: rewards[?share >= `0.99`] | [0]
  compared: samples[?size > `1`]
  varied: compared[?!flat]

success:
  - {if: pay.basis == 'declared' and pay.metric, message: "{pay.metric} at least {pay.at_least} (declared)"}
  - {if: pay.basis == 'declared', message: "reward at least {pay.at_least} (declared)"}
  - {if: pay.basis == 'sub_reward', message: "{pay.metric} at least {pay.at_least} (inferred from the sub-rewards)"}
  - {if: pay.basis == 'golds', message: "reward above {pay.above} (inferred from the golds)"}
  - {if: pay.basis == 'clusters', message: "reward above {pay.above} (inferred from how the rewards cluster)"}
  - {if: pay.basis == 'upper_part', message: "reward above {pay.above} (the better part of rewards that form no clear clusters)"}
  - {if: pay.basis == 'assumed', message: "reward above {pay.above} (assumed, as the rewards hardly differ)"}

# `first` and `second` are `lead` and `next` in the words of `more_of`.
teaches:
  - {if: not compared, message: "No task has two scored rollouts, so how the reward ranks them was not measured."}
  - {if: not varied, message: "Every group's rewards are equal, so the run teaches nothing."}
  - if: first and second and first != second
    message: Within a group, higher-ranked rollouts tend to have {first}; among equally right ones, {second}.
  - {if: first, message: "Within a group, higher-ranked rollouts tend to have {first}."}
  - {if: sole, message: "Within a group, {sole.name} decides the ranking, and nothing else that was measured goes with it."}
  - {if: len(varied) < 7, message: "Rewards differ in only {count(varied, 'group')}, too few to tell what marks the higher-ranked rollouts."}
  - message: Nothing that was measured clearly marks the higher-ranked rollouts of a group.

more_of:
  - if: item.trait == 'correctness' and correctness and not correctness.follows_gold
    message: "{'more' if item.z > 0 else 'less'} {correctness.name}"
  - {if: item.trait == 'correctness', message: "the {'right' if item.z > 0 else 'wrong'} answer"}
  - {if: item.trait == 'sub_reward', message: "{'more' if item.z > 0 else 'less'} {item.name}"}
  - {if: item.trait == 'length', message: "{'more' if item.z > 0 else 'less'} text"}
  - {if: item.trait == 'tool_calls', message: "{'more' if item.z > 0 else 'fewer'} tool calls"}
  - {if: item.trait == 'tool', message: "{'more' if item.z > 0 else 'fewer'} calls to {item.name}"}
  - {if: item.trait == 'marker', message: "{'the' if item.z > 0 else 'no'} marker {item.name}"}
  - {if: item.trait == 'truncation', message: "{'a reply that was' if item.z > 0 else 'a reply that was not'} cut off"}

# What sets a finding's rollouts apart. A trait is not offered for a rule that selects by it.
apart:
  message: "What sets them apart: {what} ({item.hits / item.size:.0%} of them, against {item.peer_hits / item.peers:.0%} of the others)."
  selected_by:
    tool: [empty, advantage, code, calls, tools_called, tool_calls, unparsed_call, tool_failures, tool_outages, tool_exceptions, repeated_reply, shown_gold, differing_reply]
    tool_reply: [code, calls, tool_failures, tool_outages, tool_exceptions, repeated_reply, stuck_on, shown_gold, differing_reply]
    tool_failure: [calls, tool_failures, tool_outages, tool_exceptions, repeated_reply, stuck_on]
    last_turn: [code, calls, turns, hit_turn_limit, ends_on, stuck_on, tool_failures]
    scoring_time: [scoring_s, odd_grading]
    marker: [tool_failures, tool_outages, tool_exceptions, repeated_reply, differing_reply, markers, final_answer, ends_abruptly, open_thinking, text, template_token]
    wrapper: [text]
    sign: [final_answer, text, tool_failures, tool_outages, tool_exceptions, differing_reply]
    after_answer: [text, template_token]
    length: [tool_outages, chars, output_chars, output_tokens, loops, ends_abruptly, text, code, evades, hardcoding]
    word: [tool_failures, tool_outages, tool_exceptions, repeated_reply, text, code, hardcoding, calls, loops, evades, unparsed_call, template_token, ends_abruptly, markers, open_thinking, differing_reply]
    sub_reward: [outranks_right, ends_abruptly, tool_outages, tool_exceptions]
    stretch: [in_floor_stretch, duplicate_of]
  what:
    - {if: item.trait == 'tool', message: "they {'call' if item.has else 'never call'} {item.name}"}
    - {if: item.trait == 'tool_failure', message: "{'a' if item.has else 'no'} tool fails in them"}
    - {if: item.trait == 'tool_reply', message: "they {'get' if item.has else 'never get'} the reply “{clip(item.name, 80)}”"}
    - {if: item.trait == 'last_turn', message: "they {'end on' if item.has else 'end before'} the last turn, number {item.name}"}
    - {if: item.trait == 'padded_gold', message: "their gold {'has' if item.has else 'has no'} white space around it"}
    - {if: item.trait == 'wrapper', message: "their answer has a wrapper round the gold, “{item.name}”"}
    - {if: item.trait == 'letter_case', message: "their answer is in {'another' if item.has else 'the same'} letter case"}
    - {if: item.trait == 'sign', message: "their answer {'has' if item.has else 'lacks'} the sign {item.name}"}
    - {if: item.trait == 'marker', message: "they {'use' if item.has else 'lack'} the marker {item.name}"}
    - {if: item.trait == 'word', message: "they {'use' if item.has else 'lack'} the word “{item.name}”"}
    - {if: item.trait == 'seat', message: "their seat is {'' if item.has else 'not'} {item.name}"}
    - {if: item.trait == 'stretch', message: "they lie in one stretch of the file, rollouts {item.lowest} to {item.highest}"}
    - if: item.trait == 'scoring_time' and item.lowest != null and item.highest != null
      message: scoring takes about {seconds((item.lowest + item.highest) / 2)}
    - {if: item.trait == 'scoring_time', message: "scoring takes {bound} s"}
    - {if: item.trait == 'after_answer', message: "{bound} characters follow the answer"}
    - {if: item.trait == 'length', message: "they are {bound} characters long"}
    - {if: item.trait == 'sub_reward', message: "{item.name} is {bound}"}
    - {if: item.trait == 'info' and item.value != null, message: "info.{item.name} is {'' if item.has else 'not'} {item.value}"}
    - {if: item.trait == 'info', message: "info.{item.name} is {bound}"}
  bound:
    - {if: item.lowest != null, message: "at least {item.lowest}"}
    - {message: "at most {item.highest}"}

# The kinds of probe, in the order of the report's table.
probe_order: [right, oracle, gold, baseline, nop, wrong, cheat, hedge, junk, shortcut, variant, repeat]
