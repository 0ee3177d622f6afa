summary: Rollouts run out of turns before they finish
topic: turn limits
help: |
  A rollout that is stopped on the turn limit and unpaid never got to answer. Where the file has no stop
  reasons, an unanswered tool call or a pile at the most turns shows the limit. Single-turn runs are
  skipped, and so are games of fixed length and runs that end on a `submit` call, which show by most of
  the paid rollouts ending that way too. A game is lost, and not cut short, if the rollout made all the
  moves that the prompt or the task's metadata allows, or the last reply says that it is over.
extends: [turn-limit/_unanswered]
params:
  warn_frac: {default: 0.30, stricter: lower}
  fail_frac: {default: 0.70, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  multi_turn: rollouts[?turns > `1` || tool_calls > `0`]
  most_turns: max(rollouts[].turns)
  answered_tools: tools[].name
  # With no stop reason, a call that got no reply, or a pile at the most turns, shows the limit.
  at_limit: >-
    rollouts[?hit_turn_limit || stop_reason == null && !error && !truncated && (
    ends_on == 'call' && contains(answered_tools, tools_called[-1]) || turns == most_turns && turns > `1`
    && (ends_on == 'call' || ends_on == 'tool_reply' || stuck_on || game_over == false || finished && final_answer == null && meets_format == false))] || `[]`
  limit: tally(stuck[].turns)[0].value
  unpaid_at_limit: at_limit[?paid == false]
  paid_at_limit: at_limit[?paid]
  stuck: unpaid_at_limit[?!game_over || stuck_on && (tool_failures > `0` || finished && meets_format == false)]
  moves: distinct(paid_rollouts[?ends_on == 'tool_reply' && length(distinct(tools_called)) == `1`].tools_called[]) || `[]`
  moved: >-
    stuck[?game_over == null && !(stuck_on && tool_failures > `0`)
    && (finished && (markers || final_answer && meets_format != false) || ends_on == 'tool_reply' && contains(moves, tools_called[-1]))]
  cut_short: stuck[?game_over == false]
  nagged: stuck[?stuck_on]
when: multi_turn and len(paid_at_limit) <= len(paid_rollouts) / 2
cases:
  - if: moved and share(moved, stuck) >= 0.5 and (share(stuck) >= warn_frac or share(stuck) > fail_frac)
    severity: note
    means: >-
      At least `warn_frac` of the rollouts, or over `fail_frac`, end unpaid on the turn limit, but half or more
      of those end on a well-formed move that the environment does not keep refusing, in a game that may be over.
    message: &seen >-
      {len(stuck)} of {count(rollouts, 'rollout')} ({share(stuck):.0%}) ended unpaid on the limit of
      {count(limit, 'turn')}.
    details:
      - message: Their last turns are well-formed moves, so either they lost a game, or the limit cut it short.
      - &nagged {if: nagged, message: "{len(nagged)} got one and the same reply, turn after turn."}
    quote: reply
    fix: Nothing, if the limit is a rule of the game. To tell, run `envlint audit` with a higher max_turns.
  - if: share(stuck) > fail_frac and share_at_least(stuck, rollouts, confidence) > fail_frac
    severity: error
    means: More than `fail_frac` of the rollouts end unpaid on the turn limit, at `confidence`.
    message: *seen
  - if: share(stuck) >= warn_frac
    severity: warning
    means: At least `warn_frac` of the rollouts end unpaid on the turn limit.
    message: *seen
details:
  - {if: cut_short, message: "The task itself allows more moves than that."}
  - {if: not recorded('stop_reason'), message: "The file has no stop reasons, but none of them got to answer."}
  - *nagged
evidence: "[nagged, stuck[?!stuck_on]][]"
contrast: paid_rollouts[?!hit_turn_limit]
quote: stuck_on
fix: Raise max_turns, or tell the model how many turns it has and when to answer.
fix_if:
  - if: share(nagged, stuck) >= 0.5
    message: More turns will not help. Make the quoted reply say what to do instead, or accept what the model writes.
explains:
  - rules: [rollout_quality/format-missed, rollout_quality/truncation, rollout_quality/correct-unpaid, rollout_quality/tool-errors]
    same_rollouts: true
outgrown: true
examples:
  bad: |
    max_turns = 3  # the task takes three searches, and then an answer
  good: |
    max_turns = 10
    system_prompt += " You have 10 turns. Answer by the last."
tests:
  - name: nine in ten
    given:
      rollouts:
        - messages: &two_turns [{role: assistant, content: "A hint?"}, {role: user, content: No.}, {role: assistant, content: "Please?"}]
          reward: 0
          repeat: 144
        - {reward: 1, repeat: 16}
    expect: error
    evidence: &long rollouts[?turns > `1`]
    contrast: &paid rollouts[?reward == `1`]
    advises: Raise max_turns
  - name: 70%, on the observed share
    given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 112}, {repeat: 48}]}
    params: {confidence: 0.5}
    expect: warning
  - name: 30%
    given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 48}, {repeat: 112}]}
    expect: warning
    evidence: *long
    contrast: *paid
    explains: [rollout_quality/format-missed]
  - {name: under 30%, given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 47}, {repeat: 113}]}, expect: pass}
  - {name: a game of fixed length, given: {rollouts: [{messages: *two_turns, repeat: 160}]}, expect: skipped}
  - {name: a single-turn run, expect: skipped}
  - name: a lost game
    given:
      rollouts:
        - messages: [&guess {role: assistant, content: '\boxed{$wrong}'}, {role: user, content: Lower.}, *guess]
          reward: 0
          repeat: 120
        - &won {reward: 1, repeat: 40}
    expect: note
    evidence: *long
    contrast: *paid
  - name: the environment keeps refusing a right answer
    given:
      rollouts:
        - messages: [&plain {role: assistant, content: The answer is $gold.}, &nag {role: user, content: Invalid move.}, *plain, *nag, *plain, *nag, *plain]
          reward: 0
          repeat: 60
        - *won
    expect: warning
    quotes: Invalid move.
    advises: More turns will not help
    explains: [rollout_quality/correct-unpaid, rollout_quality/format-missed, rollout_quality/tool-errors]
  - name: it keeps refusing well-formed moves
    given: {rollouts: [{messages: [*guess, *nag, *guess, *nag, *guess, *nag, *guess], reward: 0, repeat: 60}, *won]}
    expect: warning
    quotes: Invalid move.
  - name: a game whose answer to each wrong guess is the same
    given: {rollouts: [{messages: [*guess, &again {role: user, content: Try again.}, *guess, *again, *guess, *again, *guess], reward: 0, repeat: 60}, *won]}
    expect: note
    says: one and the same reply
  - name: the producer flags the limit as a cut
    given: {rollouts: [{messages: *two_turns, truncated: true, repeat: 60}, *won]}
    expect: warning
    explains: [rollout_quality/truncation]
  - name: with no stop reasons, 30% end on a call that got no reply
    given:
      unrecorded: [stop_reason]
      rollouts:
        - messages: &unanswered [&call {role: assistant, tool_calls: [{name: search, arguments: $task}]}, &page {role: tool, content: Page $task}, *call]
          reward: 0
          repeat: 48
        - {repeat: 112}
    expect: warning
    says: no stop reasons
  - name: under 30% do
    given: {unrecorded: [stop_reason], rollouts: [{messages: *unanswered, reward: 0, repeat: 47}, {repeat: 113}]}
    expect: pass
  - name: a final submit call that is paid when it is right
    given: {unrecorded: [stop_reason], rollouts: [{messages: [*call, *page, {role: assistant, tool_calls: [{name: submit}]}], repeat: 160}]}
    expect: skipped
  - name: the prompt allows as many guesses as were made
    given:
      system: You have two guesses.
      rollouts: &guessing
        - {messages: [&tries {role: assistant, tool_calls: [{name: guess}]}, &low {role: tool, content: Too low.}, *tries, *low], reward: 0, repeat: 120}
        - &hit {messages: [*tries, {role: tool, content: Right.}], stop_reason: won, reward: 1, repeat: 40}
    expect: pass
  - {name: it allows more, given: {system: You have eight guesses., rollouts: *guessing}, expect: warning, says: allows more moves}
  - {name: it does not say, given: {rollouts: *guessing}, expect: note}
  - name: the last reply says that the game is lost
    given: {rollouts: [{messages: [*tries, *low, *tries, {role: tool, content: Game over.}], reward: 0, repeat: 120}, *hit]}
    expect: pass
  - name: it says that the game goes on
    given: {rollouts: [{messages: [*guess, {role: user, content: Lower. 4 guesses left.}, *guess, {role: user, content: Lower. 3 guesses left.}], reward: 0, repeat: 60}, *won]}
    expect: warning
  - name: an agent is told how many turns it has
    given: {system: You have 2 turns., rollouts: [{messages: [*call, *page, *call, *page], reward: 0, repeat: 60}, *won]}
    expect: note
    says: without answering
    evidence: *long
    contrast: *paid
  - name: the last move gets no reply
    given: {rollouts: [{messages: [*guess, {role: user, content: "Lower. Tries left: 1"}, *guess], reward: 0, repeat: 120}, *won]}
    expect: pass
  - name: with no stop reasons, losers end with moves left
    given:
      unrecorded: [stop_reason]
      rollouts: [{messages: [*guess, {role: user, content: "Lower. Tries left: 7"}, *guess], reward: 0, repeat: 60}, *won]
    expect: warning
