summary: The prompt is missing an instruction or contradicts itself
topic: the judge's review of the prompt
help: |
  Needs a judge. A reader can see what no pattern can: an instruction that the reward depends on and the
  prompt leaves out, or two that cannot both be obeyed. With a judge, the justification's verdict on the
  system prompt is this rule's.
ask: |
  Does the prompt give the model all that it needs to earn the reward? Read the system prompt and the
  task prompts together; an empty system prompt is fine if the task prompts do its job.
  Pass if the task is stated, the form of the answer is stated wherever the reward depends on it, and
  no two instructions contradict each other.
  Warn if an instruction is ambiguous, or is missing and some rollouts lose reward for it.
  Fail if instructions contradict each other, or most rollouts lose reward for something never asked.
  A hard task, a brief prompt or a weak model is not a fault.
only_note: [warn]  # A few of eight rollouts are no count.
fix: Add the missing instruction to the prompt, or remove one side of the contradiction.
examples:
  bad: |
    Reply with the number only. Explain each step of your working.
  good: |
    Explain each step of your working, then give the number alone on the last line.
tests:
  - {name: a complaint stops at a warning, judge: fail, expect: warning}
  - {name: no complaint, judge: pass, expect: pass}
  - {name: no judge, expect: skipped}
