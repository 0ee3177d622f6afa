summary: How expensive is a rollout, end to end?
let:
  timing: stats.timing
  waived: outcomes[?contains(['error', 'warning'], waived)] | [0]
without_run: no model endpoint provided
not_applicable:
  - {if: run.dummy and run.probes, message: made-up replies — no real timing}
  - {if: run.dummy, message: dummy rollouts — no real timing}
  - {if: not recorded('stats.timing'), message: no timing recorded}
unverified:
  - if: timing.calls < stats.rollouts / 2
    message: only {timing.calls} of {count(stats.rollouts, 'rollout')} have a time
justification:
  - - message: Mean {seconds(timing.mean_s)} and p90 {seconds(timing.p90_s)} a rollout;
  - - if: run.concurrency
      message: >-
        {seconds(timing.total_s)} in total for {count(timing.calls, 'rollout')}, under load at
        concurrency {run.concurrency}.
    - message: "{seconds(timing.total_s)} in total for {count(timing.calls, 'rollout')}."
  - - {if: stats.error_frac >= 0.01, message: "Error rate {stats.error_frac:.0%}."}
    - {if: stats.error_frac > 0, message: Error rate under 1%.}
  - - if: waived
      message: "{'Accepted' if waived.accepted else 'Waived'} finding: {waived.summary}."
  - - {if: unverified, message: "Not verified: {unverified}."}
