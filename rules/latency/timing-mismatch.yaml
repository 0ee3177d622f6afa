summary: A cache's timing block disagrees with its rows
topic: the timing block
help: |
  For a cache, envlint reports the `timing` block, as rlenv-audit does. If the rows give other
  figures, one of the two was edited or merged, and the latency verdict may not be about these rows.
  A block that counts more or fewer rollouts than the file has is out of date, and the rows' figures
  are reported instead. The tolerance allows for rounding.
params:
  tolerance_frac: {default: 0.05, stricter: lower}
  tolerance_s: {default: 0.01, stricter: lower}
let:
  block: run.saved_timing || stats.timing
  rows: row_timing
when: run.format == 'cache'
cases:
  - if: >-
      abs(block.mean_s - rows.mean_s) > tolerance_s + tolerance_frac * rows.mean_s
      or abs(block.p50_s - rows.p50_s) > tolerance_s + tolerance_frac * rows.p50_s
      or abs(block.p90_s - rows.p90_s) > tolerance_s + tolerance_frac * rows.p90_s
      or abs(block.max_s - rows.max_s) > tolerance_s + tolerance_frac * rows.max_s
      or abs(block.total_s - rows.total_s) > tolerance_s * rows.calls + tolerance_frac * rows.total_s
      or abs(block.calls - rows.calls) > tolerance_frac * rows.calls
    severity: warning
    means: >-
      A time in a cache's `timing` block differs from that of its rows by more than `tolerance_frac` plus
      `tolerance_s` seconds (a rollout, for the total), or its count by more than `tolerance_frac`.
    message: >-
      The timing block disagrees with the rows. It gives {block.calls} calls, mean {seconds(block.mean_s)},
      p50 {seconds(block.p50_s)}, p90 {seconds(block.p90_s)}, max {seconds(block.max_s)} and total
      {seconds(block.total_s)}; the rows give {rows.calls}, {seconds(rows.mean_s)}, {seconds(rows.p50_s)},
      {seconds(rows.p90_s)}, {seconds(rows.max_s)} and {seconds(rows.total_s)}.
details:
  - {if: stats.timing.calls != block.calls, message: The rows' figures are the ones reported.}
fix: Generate the cache again.
examples:
  bad: |
    "timing": {"calls": 160, "mean_s": 2.1}, above 320 rows merged from two caches
  good: |
    "timing": {"calls": 320, "mean_s": 5.4}, written with those rows by one run
tests:
  - {name: the mean is 7% off, given: {stats: {timing: {mean_s: 1.07}}}, expect: warning}
  - {name: the mean is 5% off, given: {stats: {timing: {mean_s: 1.05}}}, expect: pass}
  - name: rows were removed
    given: {run: {saved_timing: {calls: 200, mean_s: 1, p50_s: 1, p90_s: 1, max_s: 1, total_s: 200}}}
    expect: warning
    says: The rows' figures are the ones reported.
  - {name: not a cache, given: {run: {format: results}}, expect: skipped}
