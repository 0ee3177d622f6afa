summary: How expensive is a rollout, end to end?
let:
  dummy: run.dummy
  mean: stats.timing.mean_s
  p90: stats.timing.p90_s
  total: stats.timing.total_s
  calls: stats.timing.calls
  concurrency: run.concurrency
  error_frac: stats.error_frac
without_run: no model endpoint provided
not_applicable:
  - {if: dummy, message: dummy rollouts — no real timing}
  - {if: not recorded('stats.timing'), message: no timing recorded}
justification:
  - - message: Mean {seconds(mean)} and p90 {seconds(p90)} a rollout;
  - - if: concurrency
      message: "{seconds(total)} in total for {count(calls, 'rollout')}, under load at concurrency {concurrency}."
    - message: "{seconds(total)} in total for {count(calls, 'rollout')}."
  - - {if: error_frac >= 0.01, message: "Error rate {error_frac:.0%}."}
    - {if: error_frac > 0, message: Error rate under 1%.}
