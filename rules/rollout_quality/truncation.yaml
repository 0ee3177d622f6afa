summary: Rollouts are cut off before they finish
help: |
  A reply that is cut off loses its answer and its reward, so the model learns to be short instead of
  right. The rule warns on the observed `truncated_frac`. It fails only if most of the cut rollouts
  are unpaid and the lower confidence bound is over the line, so that a small run does not flap.
  Where the answer comes before the cut and is paid, the cost is only wasted tokens.
params:
  warn_frac: {default: 0.10, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  frac: stats.truncated_frac
  cut: rollouts[?truncated]
  unpaid: cut[?!paid]
  late: cut[?timed_out]
  overflowed: cut[?prompt_too_long]
  silent: cut[?empty && !interrupted]
  looping: cut[?loops]
  out_of_turns: cut[?stop_reason == 'max_turns']
  all_silent: rollouts[?empty && !interrupted]
  all_looping: rollouts[?loops]
  cap: run.max_tokens
  rise_z: baseline.change.truncated_frac.z
cases:
  - if: frac > fail_frac and share(unpaid, cut) > 0.5 and share_at_least(cut, rollouts, confidence) > fail_frac
    severity: error
    message: >-
      truncated_frac is {frac:.0%} ({len(cut)} of {len(rollouts)}), over the limit of {fail_frac:.0%};
      {len(unpaid)} of those went unpaid.
  - if: frac > warn_frac
    severity: warning
    message: >-
      truncated_frac is {frac:.0%} ({len(cut)} of {len(rollouts)}), over the limit of {warn_frac:.0%};
      {len(unpaid)} of those went unpaid.
details:
  - if: frac > fail_frac and share(unpaid, cut) > 0.5 and share_at_least(cut, rollouts, confidence) <= fail_frac
    message: Only the small sample keeps this from failing.
  - {if: "cap and len(late) + len(overflowed) + len(out_of_turns) < len(cut)", message: "The token cap is {cap}."}
  - {if: late, message: "A time limit, not the token cap, ended {len(late)}."}
  - {if: out_of_turns, message: "The turn limit, not the token cap, ended {len(out_of_turns)}."}
  - {if: silent, message: "{len(silent)} used up the cap before writing any reply, as long reasoning does."}
  - {if: looping, message: "{len(looping)} were repeating themselves, which a higher cap will not cure."}
evidence: unpaid || cut
contrast: rollouts[?paid && finished]
fix: Raise the limit that cuts them (usually max tokens), or ask for a shorter answer.
explains_if:
  rollout_quality/regression: rise_z > 2
  rollout_quality/saturation: &mostly share(unpaid) >= 0.5
  rollout_quality/flat-groups: *mostly
  rollout_quality/format-missed: *mostly
  rollout_quality/empty-reply: share(silent, all_silent) > 0.5
  rollout_quality/repetition: share(looping, all_looping) > 0.5
tests:
  - name: half are cut off
    given: {rollouts: [{truncated: true, repeat: 80}, {repeat: 80}]}
    expect: error
  - name: half are cut off after a paid answer
    given: {rollouts: [{truncated: true, reward: 1, repeat: 80}, {repeat: 80}]}
    expect: warning
  - name: a third of a small run
    given: {tasks: 5, rollouts: [{truncated: true, repeat: 5}, {repeat: 10}]}
    expect: warning
    says: Only the small sample
  - name: a third of a small run, on the observed share
    given: {tasks: 5, rollouts: [{truncated: true, repeat: 5}, {repeat: 10}]}
    params: {confidence: 0.5}
    expect: error
  - name: a quarter, on the observed share
    given: {rollouts: [{truncated: true, repeat: 40}, {repeat: 120}]}
    params: {confidence: 0.5}
    expect: warning
  - name: just over a tenth
    given: {rollouts: [{truncated: true, repeat: 17}, {repeat: 143}]}
    expect: warning
  - name: a tenth
    given: {rollouts: [{truncated: true, repeat: 16}, {repeat: 144}]}
    expect: pass
  - {name: no flag, given: {unrecorded: [truncated]}, expect: not_checked}
