summary: A penalty makes a right answer worse than a wrong one
let:
  doubtful: excused[?penalised == 'likely' && reward < pay_of_failure]
  pay_of_failure: pay.usual_failure
cases:
  - if: doubtful and tasks(doubtful) >= warn_tasks
    severity: note
    means: >-
      In at least `warn_tasks` tasks, right answers earn less than wrong ones by a penalty for conduct that
      the prompt or the penalty's name suggests is meant.
    message: >-
      {count(doubtful, 'rollout')} with a right answer earned less than a wrong one usually does, by a
      penalty. Either that conduct is meant to be worse than being wrong, or the penalty is too steep.
    details: []
    evidence: doubtful
    contrast: paid_rollouts[?!penalised]
    fix: If it is meant, say so in the prompt. If not, soften it and compare with `envlint rescore`.
