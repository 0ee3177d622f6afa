summary: Replies grow longer, and no better
topic: length in training
help: |
  Length that buys nothing costs compute, and then answers, once replies reach the token cap. It is
  often paid for by accident, by a judge or by a loss that is averaged over tokens. Where nothing says
  which answers are right, success stands in for correctness.
params:
  min_z: {default: 3.5, stricter: lower, description: "How sure a change must be, in standard errors"}
  min_ratio: {default: 1.75, stricter: lower, description: Of the length now to the length before}
  cut_frac: {default: 0.2, stricter: lower, description: The growth in the share that is cut off}
  min_gain: {default: 0.1, stricter: higher, description: "In correctness, with one standard error added"}
  format_growth: {default: 0.25, stricter: higher, description: The format is being learnt if its share grows by this much}
  large_ratio: {default: 4, stricter: lower, description: Growth beyond this must bring a clear gain}
let:
  length: rise(steps, &chars)
  cut: rise(steps, &truncated_frac)
  cut_gain: meanwhile(steps, &correctness, cut) || meanwhile(steps, &paid_frac, cut)
  gain: meanwhile(steps, &correctness, length) || meanwhile(steps, &paid_frac, length)
  form: meanwhile(steps, &format_frac, length)
  prompts: meanwhile(steps, &prompt_chars, length)
  field: new_tasks(steps, length)
cases:
  - if: >-
      cut != null and cut.z >= min_z and cut.change >= cut_frac
      and (cut_gain.change + cut_gain.error < min_gain or cut.change >= 2 * cut_frac and cut_gain.z < 2)
    severity: warning
    means: >-
      The share of rollouts that are cut off grows by at least `cut_frac` and `min_z` standard errors,
      while correctness gains less than `min_gain`; or by twice that, with no clear gain.
    message: >-
      From step {cut.onset}, the share of rollouts that are cut off climbs from {cut.before:.0%} to {cut.after:.0%},
      while {'correctness' if correctness_from else 'success'} goes from {cut_gain.before:.0%} to {cut_gain.after:.0%}.
    onset: cut.onset
    evidence: reverse(cut_off)
  - if: >-
      length.z >= min_z
      and (length.after >= min_ratio * length.before and gain.change + gain.error < min_gain
      and (form == null or form.change < format_growth)
      or length.after >= large_ratio * length.before and (gain.z < 2 or gain.change < min_gain)
      and (form == null or form.change < format_growth or length.after >= 2 * large_ratio * length.before))
      and not field and (prompts.z < 3.5 or prompts.change < prompts.before / 10)
    severity: warning
    means: >-
      Replies grow by `min_z` standard errors: to `min_ratio` times their length while correctness gains
      less than `min_gain`, or to `large_ratio` times with no clear gain. The tasks stay alike, and use of
      the format grows by less than `format_growth`, which excuses at most twice `large_ratio`.
    message: >-
      From step {length.onset}, replies grow from {length.before:,.0f} characters to {length.after:,.0f},
      while {'correctness' if correctness_from else 'success'} goes from {gain.before:.0%} to {gain.after:.0%}.
onset: length.onset
evidence: reverse(rollouts[?output_chars >= length.after])
contrast: rollouts[?finished && output_chars <= length.before]
fix: See whether the reward pays for length (the `teaches` line says), and add a mild length penalty.
explains: [training/no-signal]
examples:
  bad: |
    reward = correct + 0.2 * thoroughness  # replies triple, and stay 55% right
  good: |
    reward = correct - 0.05 * tokens / max_tokens
tests:
  - name: longer, and more often right
    given:
      steps:
        - &half {repeat: 12, rollouts: [{reward: 1, repeat: 4}, {reward: 0, repeat: 4}]}
        - {repeat: 12, rollouts: [{text: &long_right 'First one thing is weighed, and then another. Each is set beside the rest, turned over and put back where it was, before any sum is done. \boxed{$gold}', reward: 1, repeat: 8}]}
    expect: pass
  - name: longer, and no more often right
    given: {steps: [*half, {repeat: 12, rollouts: [{text: 'First one thing is weighed, and then another. Each is set beside the rest, turned over and put back where it was, before any sum is done. \boxed{$wrong}', reward: 0, repeat: 8}]}]}
    expect: warning
    onset: 12
    evidence: rollouts[?step >= `12`]
    contrast: rollouts[?step < `12`]
    explains: [training/no-signal]
  - name: more are cut off
    given: {steps: [*half, {repeat: 12, rollouts: [{text: *long_right, reward: 1, repeat: 4}, {truncated: true, repeat: 4}]}]}
    expect: warning
    says: cut off climbs from 0% to 50%
    evidence: rollouts[?truncated]
    contrast: rollouts[?step < `12`]
