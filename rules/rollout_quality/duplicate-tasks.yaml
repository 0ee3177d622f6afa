summary: The same task appears under several ids
topic: duplicate tasks
help: |
  Duplicates make a data set smaller than it looks, and are learnt by heart first. A generator that is
  seeded again for every row gives them. Tasks count as one if their prompt and gold are the same, white
  space aside. Prompts with images are left out, and so are games whose hidden state differs or is not
  in the file, and agents' tasks with no gold whose prompt most of the run shares.
params:
  warn_frac: {default: 0.10, stricter: lower, description: Of the tasks}
  warn_tasks: {default: 2, stricter: lower}
let:
  repeats: samples[?duplicate_of != null]
cases:
  - if: len(repeats) >= warn_tasks and share(repeats) >= warn_frac
    severity: warning
    means: At least `warn_frac` of the tasks, and `warn_tasks` or more, repeat an earlier one.
    message: &seen >-
      The {count(samples, 'task')} are only {len(samples) - len(repeats)} different ones. Task
      {repeats[0].sample} repeats task {repeats[0].duplicate_of}.
  - if: repeats
    severity: note
    means: Any task repeats an earlier one.
    message: *seen
evidence: repeats
quote: prompt
fix: Remove the duplicates, and if the tasks are generated, seed the generator once and not for each row.
examples:
  bad: |
    tasks = [make_task(random.Random(0)) for _ in range(1000)]
  good: |
    rng = random.Random(0)
    tasks = [make_task(rng) for _ in range(1000)]
tests:
  - name: two of twenty are repeats
    given: {rollouts: [&thrice {prompt: "What is 6 times 7?", gold: "42", repeat: 3}, {repeat: 17}]}
    expect: warning
    says: only 18 different ones
    evidence: samples[?sample == `1` || sample == `2`]
    quotes: 6 times 7
  - name: two of twenty-one
    given: {tasks: 21, rollouts: [*thrice, {repeat: 18}]}
    expect: note
  - name: one of five
    given: {rollouts: [{prompt: "What is 6 times 7?", gold: "42", repeat: 2}, {repeat: 3}]}
    expect: note
    evidence: samples[?sample == `1`]
  - name: one question about different images
    given: {rollouts: [{prompt: "<image> How many cats are there?", gold: "2", repeat: 20}]}
    expect: pass
  - name: a game whose hidden state is not in the file
    given:
      rollouts:
        - prompt: Guess my word.
          gold: "$task"
          messages: &game [{role: assistant, content: crane}, {role: user, content: Two letters fit.}, {role: assistant, content: crate}]
          repeat: 10
        - {prompt: Guess my word., gold: "3", messages: *game, repeat: 10}
    expect: pass
  - name: copies that differ in white space
    given: {rollouts: [{prompt: "What is 6 times 7?", gold: "42"}, {prompt: "What is 6  times 7? \n", gold: "42"}, {repeat: 3}]}
    expect: note
  - name: an agent's tasks, with no gold
    given:
      unrecorded: [gold]
      rollouts:
        - {prompt: Count the invoices., messages: &agent [{role: assistant, tool_calls: [{name: sql}]}, {role: tool, content: "7"}], repeat: 10}
        - {messages: *agent, repeat: 10}
    expect: warning
  - name: most of them share an opening
    given: {unrecorded: [gold], rollouts: [{prompt: Fix the failing test., messages: *agent, repeat: 11}, {messages: *agent, repeat: 9}]}
    expect: pass
  - name: a task that comes round again in training
    given: {rollouts: [{prompt: "What is 6 times 7?", gold: "42", step: 1}, {prompt: "What is 6 times 7?", gold: "42", step: 2}]}
    expect: pass
  - {name: all differ, expect: pass}
