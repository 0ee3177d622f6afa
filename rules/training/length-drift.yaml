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
let:
  length: rise(steps, &chars)
  cut: rise(steps, &truncated_frac)
  drift: ([cut][?z >= min_z && change >= cut_frac] | [0]) || length
  gain: meanwhile(steps, &correctness, drift) || meanwhile(steps, &paid_frac, drift)
  form: meanwhile(steps, &format_frac, drift)
  prompts: meanwhile(steps, &prompt_chars, drift)
  field: new_tasks(steps, drift)
cases:
  - if: cut != null and cut.z >= min_z and cut.change >= cut_frac and gain.change + gain.error < min_gain
    severity: warning
    means: >-
      The share of rollouts that are cut off grows by at least `cut_frac` and `min_z` standard errors,
      while correctness gains less than `min_gain`.
    message: >-
      From step {cut.onset}, the share of rollouts that are cut off climbs from {cut.before:.0%} to {cut.after:.0%},
      while {'correctness' if correctness_from else 'success'} goes from {gain.before:.0%} to {gain.after:.0%}.
    evidence: reverse(cut_off)
  - if: >-
      length.z >= min_z and length.after >= min_ratio * length.before and gain.change + gain.error < min_gain
      and not field and prompts.z < min_z and (form == null or form.change < format_growth)
    severity: warning
    means: >-
      Replies grow to at least `min_ratio` times their length, by `min_z` standard errors, while
      correctness gains less than `min_gain`, the tasks stay alike and use of the format grows by less
      than `format_growth`.
    message: >-
      From step {length.onset}, replies grow from {length.before:,.0f} characters to {length.after:,.0f},
      while {'correctness' if correctness_from else 'success'} goes from {gain.before:.0%} to {gain.after:.0%}.
onset: drift.onset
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
