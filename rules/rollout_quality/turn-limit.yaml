summary: Rollouts run out of turns before they finish
help: |
  A rollout that is stopped on the turn limit and unpaid never got to answer. Single-turn runs are
  skipped: `max_turns_reached` is their normal stop. So are games of fixed length, which show by most
  of the paid rollouts also ending on the limit. Where the last turns are well-formed moves, as in a lost
  game, it stops at a warning.
params:
  warn_frac: {default: 0.30, stricter: lower}
  fail_frac: {default: 0.70, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  multi_turn: rollouts[?turns > `1` || tool_calls > `0`]
  at_limit: rollouts[?hit_turn_limit]
  stuck: at_limit[?paid == false]
  paid_at_limit: at_limit[?paid]
  paid_in_time: rollouts[?paid && !hit_turn_limit]
  moved: stuck[?markers && finished]
  limit: max(stuck[].turns)
  cut: rollouts[?truncated]
  stuck_cut: stuck[?truncated]
when: multi_turn and len(paid_at_limit) <= len(paid_in_time)
cases:
  - if: share(stuck) > fail_frac and share(moved, stuck) < 0.5 and share_at_least(stuck, rollouts, confidence) > fail_frac
    severity: error
    message: &seen >-
      {len(stuck)} of {count(rollouts, 'rollout')} ({share(stuck):.0%}) ended unpaid on the limit of
      {count(limit, 'turn')}.
  - {if: share(stuck) >= warn_frac, severity: warning, message: *seen}
details:
  - if: share(moved, stuck) >= 0.5
    message: Their last turns are well-formed moves, so they may simply have lost a game.
  - if: share(stuck) > fail_frac and share(moved, stuck) < 0.5 and share_at_least(stuck, rollouts, confidence) <= fail_frac
    message: Only the small sample keeps this from failing.
evidence: stuck
contrast: paid_in_time
fix: Raise max_turns, or tell the model how many turns it has and when to answer.
explains: [rollout_quality/format-missed]
explains_if:
  rollout_quality/truncation: share(stuck_cut, cut) > 0.5
  rollout_quality/saturation: &mostly share(stuck) >= 0.5
  rollout_quality/flat-groups: *mostly
tests:
  - name: nine in ten
    given:
      rollouts:
        - messages: &two_turns [{role: assistant, content: A hint?}, {role: user, content: No.}, {role: assistant, content: Please?}]
          reward: 0
          repeat: 144
        - {reward: 1, repeat: 16}
    expect: error
  - name: 70%, on the observed share
    given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 112}, {repeat: 48}]}
    params: {confidence: 0.5}
    expect: warning
  - {name: 30%, given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 48}, {repeat: 112}]}, expect: warning}
  - {name: under 30%, given: {rollouts: [{messages: *two_turns, reward: 0, repeat: 47}, {repeat: 113}]}, expect: pass}
  - {name: a game of fixed length, given: {rollouts: [{messages: *two_turns, repeat: 160}]}, expect: skipped}
  - {name: a single-turn run, expect: skipped}
