# Every key of a rule but `ask`, of a param, of a case and of a test but `judge`.
summary: The model apologises
help: An apology that is paid becomes a habit.
params:
  warn_frac: {default: 0.05, stricter: lower, description: The share that warns}
  min_rollouts: {default: 2, stricter: higher}
  slow_s: {default: 60, plot: latency}
  word: {default: sorry}
  enabled: {default: true}
  stop_reasons: {default: [gave_up]}
let:
  sorry: rollouts[?contains(lower(text), word)]
  others: rollouts[?!contains(lower(text), word)]
  quitters: rollouts[?contains(stop_reasons, stop_reason)]
  slow: rollouts[?latency_s > slow_s]
when: enabled and len(rollouts) >= min_rollouts
cases:
  - if: quitters
    severity: error
    message: "{len(quitters)} gave up."
    fix: Pay for trying.
    evidence: quitters
    contrast: others
    quote: prompt
    details: [{if: slow, message: "{len(slow)} took long."}]
    explains: [style/slower]
    explains_if: {latency/slow-mean: slow}
  - {if: share(sorry) > warn_frac, severity: warning, message: "{share(sorry):.0%} say {word}."}
  - {if: sorry, severity: note, message: A few do., quote: tool_failure}
  - {if: slow, severity: note, message: Slow., quote: repeated_reply}
evidence: sorry
contrast: others
quote: reply
details: [{message: It is a habit.}]
explains: [style/slower]
explains_if: {latency/slow-mean: len(slow) > 1}
fix: Stop paying for "{word}".
tests:
  - {name: none does, expect: pass}
  - given: {rollouts: [{text: Sorry., repeat: 16}, {repeat: 144}]}
    expect: warning
    says: 10% say sorry. It is a habit.
  - {given: {rollouts: [{text: Alas.}, {repeat: 99}]}, params: {word: alas}, expect: note}
  - given: {rollouts: [{stop_reason: gave_up, latency_s: 61}, {repeat: 3}]}
    expect: error
    says: 1 gave up. 1 took long.
  - {params: {enabled: false}, expect: skipped}
  - {given: {unrecorded: [stop_reason]}, expect: not_checked}
