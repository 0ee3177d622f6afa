# A rule that reads every rollout's text, in another order than the file's.
version: 1
extends: ["envlint:recommended"]
define:
  rollout_quality/slow-doubts:
    summary: Slow rollouts doubt themselves
    let: {doubting: "sort_by(rollouts, &latency_s)[?contains(text, 'wait wait')]"}
    cases: [{if: share(doubting) > 0.9, severity: warning, message: Most of them do.}]
