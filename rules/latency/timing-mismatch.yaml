summary: A cache's timing block disagrees with its rows
help: |
  For a cache, envlint reports the `timing` block, as rlenv-audit does. If the rows give other
  figures, one of the two was edited or merged, and the latency verdict may not be about these rows.
  The tolerance allows for rounding.
params:
  tolerance_frac: {default: 0.05, stricter: lower}
  tolerance_s: {default: 0.01, stricter: lower}
let:
  is_cache: run.format == 'cache'
  mean: stats.timing.mean_s
  p50: stats.timing.p50_s
  p90: stats.timing.p90_s
  longest: stats.timing.max_s
  calls: stats.timing.calls
  total: stats.timing.total_s
  row_mean: row_timing.mean_s
  row_p50: row_timing.p50_s
  row_p90: row_timing.p90_s
  row_longest: row_timing.max_s
  row_calls: row_timing.calls
  row_total: row_timing.total_s
when: is_cache
cases:
  - if: >-
      abs(mean - row_mean) > tolerance_s + tolerance_frac * row_mean
      or abs(p50 - row_p50) > tolerance_s + tolerance_frac * row_p50
      or abs(p90 - row_p90) > tolerance_s + tolerance_frac * row_p90
      or abs(longest - row_longest) > tolerance_s + tolerance_frac * row_longest
      or abs(total - row_total) > tolerance_s * row_calls + tolerance_frac * row_total
      or abs(calls - row_calls) > tolerance_frac * row_calls
    severity: warning
    message: >-
      The timing block disagrees with the rows. It gives {calls} calls, mean {seconds(mean)},
      p50 {seconds(p50)}, p90 {seconds(p90)}, max {seconds(longest)} and total {seconds(total)};
      the rows give {row_calls}, {seconds(row_mean)}, {seconds(row_p50)}, {seconds(row_p90)},
      {seconds(row_longest)} and {seconds(row_total)}.
fix: Generate the cache again.
tests:
  - {name: the mean is 7% off, given: {stats: {timing: {mean_s: 1.07}}}, expect: warning}
  - {name: the mean is 5% off, given: {stats: {timing: {mean_s: 1.05}}}, expect: pass}
  - {name: rows were removed, given: {stats: {timing: {calls: 200}}}, expect: warning}
  - {name: not a cache, given: {run: {format: results}}, expect: skipped}
