summary: The gold goes unpaid where it stands in a sentence
cases:
  - if: worded
    severity: note
    means: An unpaid reply states the gold in a sentence, and not as its final answer.
    message: "{count(worded, 'unpaid rollout')} stated the gold answer in a sentence, in {count(tasks(worded), 'task')}."
    evidence: worded
    fix: Read them. If they are right, ask for a bare answer in a fixed format, or make the comparison more tolerant.
