# Each rule names its `population`, the `noun` for one of them, and what the judge `says` by a yes.
summary: What the judge found in a sample is common enough
params:
  sample_size: {default: 12, stricter: higher, description: The rollouts that the judge reads}
  warn_frac: {default: 0.15, stricter: lower, description: Of the rollouts that the sample is drawn from}
  run_frac: {default: 0.05, stricter: lower, description: Of all the rollouts}
  warn_tasks: {default: 2, stricter: lower}
  confidence: {default: 0.95, stricter: lower, description: That the share is at least `warn_frac`}
  close_frac: {default: 0.8, stricter: higher, description: "If unpaid rollouts earn more than this of what paid ones do, the line between them means little"}
let:
  faulty: answered_yes
  telling: faulty
  read: "[judged, answered_unsure][]"
conditions:
  is_by_degree: pay.usual_failure != None and pay.usual_success != None and pay.usual_failure > close_frac * pay.usual_success > 0
  is_common: >-
    tasks(telling) >= warn_tasks and share_at_least(telling, read, confidence) >= warn_frac
    and share(telling, read) * share(population) >= run_frac and not is_by_degree
cases:
  - if: faulty and is_common
    severity: warning
    means: >-
      That is so in `warn_tasks` or more tasks, of at least `warn_frac` of such rollouts (at `confidence`), and so of
      `run_frac` of the run. Unpaid rollouts earn at most `close_frac` of what paid ones do.
    message: &seen >-
      The judge {judge} {says} in {len(faulty)} of {count(read, noun)}, drawn from {len(population)}.
  - if: faulty
    severity: note
    means: It is so of any.
    message: *seen
unchecked:
  - {if: len(judged) < len(answered_unsure), message: "the judge {judge} was unsure of {len(answered_unsure)} of the {len(read)} rollouts that it read"}
details:
  - {if: answered_unsure, message: "It was unsure of {len(answered_unsure)}."}
evidence: faulty
