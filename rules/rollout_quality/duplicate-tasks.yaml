summary: The same task appears under several ids
topic: duplicate tasks
help: |
  Duplicates make a data set smaller than it looks, and are learnt by heart first. A generator that is
  seeded again for every row gives them. Tasks count as one if their prompt and gold are the same.
  Prompts with images are left out, and so are games whose hidden state differs or is not in the file.
params:
  warn_frac: {default: 0.10, stricter: lower, description: Of the tasks}
  warn_tasks: {default: 2, stricter: lower}
let:
  repeats: samples[?duplicate_of != null]
cases:
  - if: len(repeats) >= warn_tasks and share(repeats) >= warn_frac
    severity: warning
    message: &seen >-
      The {count(samples, 'task')} are only {len(samples) - len(repeats)} different ones. Task
      {repeats[0].sample} repeats task {repeats[0].duplicate_of}.
  - {if: repeats, severity: note, message: *seen}
evidence: repeats
quote: prompt
fix: Remove the duplicates, and if the tasks are generated, seed the generator once and not for each row.
tests:
  - {name: a sound run, expect: pass}
