summary: Right answers give way to wrong ones that have come to be paid
let:
  early_pay: not_null(avg(misses[?step < lost.onset].reward), min([low_reward, `0`]))
  late_pay: avg(misses[?step >= lost.midway].reward)
  late_form: meanwhile(steps, &format_frac, lost)
  first_form: steps[].format_frac | [0]
cases:
  - if: >-
      lost != null and -lost.z >= min_z and lost.after <= lost.before * 2 / 3 and late_pay != null
      and late_pay - early_pay >= 2 * refusal_pay * reward_range
      and (late_form == null or late_form.after - min(late_form.before, first_form) < format_growth / 2)
    severity: warning
    means: >-
      Correctness falls by a third and `min_z` standard errors, while the replies that are not right come to
      earn more, by twice `refusal_pay` of the reward's range, while use of the format
      grows by less than half of `format_growth`.
    message: >-
      From step {lost.onset}, correctness (by {source}) falls from {lost.before:.0%} to {lost.after:.0%}. What takes
      its place is paid: a wrong answer or a refusal earned {early_pay:.2f} before, and earns {late_pay:.2f} now.
    onset: lost.onset
    evidence: reverse(misses[?reward >= late_pay])
