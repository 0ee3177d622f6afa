summary: Rollouts are cut off before they finish
topic: cut-off replies
help: |
  A reply that is cut off loses its answer and its reward, so the model learns to be short instead of
  right. The share is the run's `truncated_frac`. Where the answer comes before the cut and is paid, the
  cost is only wasted tokens.
params:
  warn_frac: {default: 0.10, stricter: lower}
  fail_frac: {default: 0.25, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: 0.5 fails on the observed share}
let:
  unpaid: cut_off[?!paid]
  late: cut_off[?timed_out]
  overflowed: cut_off[?prompt_too_long]
  out_of_turns: cut_off[?stop == 'turn_limit']
  silent: cut_off[?empty && !interrupted]
  looping: cut_off[?loops]
  capped: cut_off[?!interrupted && stop != 'turn_limit'] || `[]`
  caps: distinct(cut_off[].max_tokens) || run.max_tokens
cases:
  - if: >-
      stats.truncated_frac > fail_frac and share_at_least(cut_off, rollouts, confidence) > fail_frac
      and (share(unpaid, cut_off) > 0.5 or pay.basis == 'upper_part' and len(paid_replies) < len(paid_rollouts) / 2)
    severity: error
    means: >-
      More than `fail_frac` of the rollouts are cut off, at `confidence`, and most of those go unpaid or,
      under a graded reward, most paid rollouts never finish.
    message: >-
      truncated_frac is {stats.truncated_frac:.0%} ({len(cut_off)} of {len(rollouts)}), over the limit
      of {fail_frac:.0%}; {len(unpaid)} of those went unpaid.
  - if: stats.truncated_frac > warn_frac
    severity: warning
    means: More than `warn_frac` of the rollouts are cut off.
    message: >-
      truncated_frac is {stats.truncated_frac:.0%} ({len(cut_off)} of {len(rollouts)}), over the limit
      of {warn_frac:.0%}; {len(unpaid)} of those went unpaid.
details:
  - {if: "caps != null and capped", message: "The token cap is {caps}."}
  - {if: late, message: "A time limit, not the token cap, ended {len(late)}."}
  - {if: out_of_turns, message: "The turn limit, not the token cap, ended {len(out_of_turns)}."}
  - {if: silent, message: "{len(silent)} used up the cap before writing any reply, as long reasoning does."}
  - {if: looping, message: "{len(looping)} were repeating themselves, which a higher cap will not cure."}
evidence: "[unpaid, cut_off[?paid]][]"
contrast: paid_replies
fix: Raise max tokens, or ask for a shorter answer.
fix_if:
  - {if: "share(looping, cut_off) >= 0.5", message: "Stop the loops first: check the chat template, the stop tokens and the temperature."}
  - {if: "share(late, cut_off) >= 0.5", message: "Raise the time limit, or speed up what the rollouts wait for."}
  - {if: "share(overflowed, cut_off) >= 0.5", message: "Serve a longer context, or shorten the prompts and the tool output."}
  - {if: "share(out_of_turns, cut_off) >= 0.5", message: "Raise the limit of turns, or tell the model how many it has."}
explains:
  - {rules: [rollout_quality/empty-reply], same_rollouts: true}
outgrown: true
examples:
  bad: |
    max_tokens = 256  # "... so the total is 17 *" earns 0
  good: |
    max_tokens = 2048  # "... so the total is 17 * 3 = \boxed{51}" earns 1
tests:
  - name: half are cut off
    given: {rollouts: [{truncated: true, repeat: 80}, {repeat: 80}]}
    expect: error
    evidence: &cut rollouts[?truncated]
    contrast: &paid rollouts[?reward == `1`]
    advises: Raise max tokens
  - name: all are cut off while reasoning
    given: {rollouts: [{text: "", truncated: true, repeat: 160}]}
    expect: error
    explains: [rollout_quality/empty-reply, rollout_quality/flat-groups, rollout_quality/saturation]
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
    evidence: *cut
    contrast: *paid
  - name: a tenth
    given: {rollouts: [{truncated: true, repeat: 16}, {repeat: 144}]}
    expect: pass
  - {name: no flag, given: {unrecorded: [truncated]}, expect: not_checked}
  - {name: by loops, given: {rollouts: [{truncated: true, loops: true, repeat: 20}, &rest {repeat: 140}]}, expect: warning, advises: Stop the loops}
  - name: by a time limit
    given: {rollouts: [{truncated: true, stop_reason: agent_timeout, repeat: 20}, *rest]}
    expect: warning
    advises: Raise the time limit
  - name: by a full context
    given: {rollouts: [{truncated: true, stop_reason: context_length, repeat: 20}, *rest]}
    expect: warning
    advises: a longer context
  - name: by the limit of turns
    given: {rollouts: [{truncated: true, stop_reason: max_turns, messages: [{role: assistant, tool_calls: [{name: search}]}], repeat: 20}, *rest]}
    expect: warning
    advises: the limit of turns
