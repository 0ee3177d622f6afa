summary: A penalty takes the whole pay of a right answer
let:
  docked: denied[?penalised && penalised != 'stated']
cases:
  - if: docked
    severity: note
    means: Right answers lose their pay to a penalty that the prompt does not clearly announce.
    message: >-
      {count(docked, 'rollout')} gave the gold answer and earned no more than a wrong one, which a penalty
      seems to account for. Either it is meant to cost that much, or it is too steep.
    evidence: docked
    fix: If it is meant, say so in the prompt. If not, soften it and compare with `envlint rescore`.
