summary: A tool gives one reply, whatever the arguments
params:
  stuck_tasks: {default: 3, stricter: lower, description: That a tool with one reply must span}
  verdict_replies: {default: 2, stricter: lower, description: "A tool with so few different replies gives a verdict, such as yes or no"}
let:
  # An acknowledgement counts only if it costs pay.
  repeating: >-
    tools[?name && repeated_arguments >= min_replies && tasks >= stuck_tasks && argument_failures == `0`
    && (should_vary && repeated_frac >= constant_frac
    || repeated_frac >= warn_frac && repeated_paid_frac <= max_paid_frac && distinct_replies > verdict_replies
    && (should_vary || repeated_paid_frac < spared_paid_frac))]
  harmful: repeating[?should_vary && (repeated_frac >= constant_frac || failure_frac >= warn_frac) || repeated_paid_ratio < cost_ratio]
  stuck: harmful[0] || repeating[0]
cases:
  - if: harmful
    severity: warning
    means: >-
      A tool gives one reply to `min_replies` or more different arguments, in `stuck_tasks` or more tasks:
      on `constant_frac` of its calls where it should vary, or on `warn_frac` where that is a failure or costs
      the reward (`cost_ratio`).
    message: &same >-
      The tool {stuck.name} gave one reply to {stuck.repeated_frac:.0%} of its calls, whatever the
      arguments; {stuck.repeated_paid_frac:.0%} of the rollouts that got it were paid.
    evidence: &got_it users[?repeated_reply == stuck.repeated_reply]
    quote: repeated_reply
  - if: stuck
    severity: note
    means: >-
      A tool gives one reply to many different arguments, on at least `warn_frac` of its calls, and at
      most `max_paid_frac` of the rollouts that get it are paid.
    message: *same
    evidence: *got_it
    quote: repeated_reply
