summary: Prompts are blank or hold an unfilled template
help: |
  The model is graded on a question that it was never shown. This looks for `{name}`, `{{ name }}`,
  `${name}` and `%(name)s` outside code, LaTeX and format examples, for a user message with no
  text and no image, and for one prompt that stands for several golds.
  If those tasks are paid more often than guessing would be, the prompt is taken to
  be as intended.
params:
  warn_tasks: {default: 2, stricter: lower}
  max_paid_frac: {default: 0.35, stricter: higher, description: Of those tasks' rollouts}
let:
  broken: samples[?(placeholder || blank_prompt || shares_prompt) && size > `0`]
  blank: broken[?blank_prompt]
  alike: broken[?shares_prompt && !placeholder && !blank_prompt]
  placeholders: distinct(broken[].placeholder)
  paid_count: sum(broken[].paid)
  scored: sum(broken[].size)
cases:
  - if: len(broken) >= warn_tasks and paid_count / scored <= max_paid_frac
    severity: warning
    message: >-
      {len(broken)} of {count(samples, 'task')} have a prompt that was not filled in, and
      {paid_count} of their {count(scored, 'rollout')} were paid.
details:
  - {if: placeholders, message: "Left in: {placeholders}."}
  - {if: blank, message: "Blank: {count(blank, 'task')}."}
  - {if: alike, message: "{len(alike)} have the same prompt as a task with another gold."}
evidence: broken
quote: prompt
fix: Fill the template for every row of the dataset, and drop rows whose question is missing.
explains: [rollout_quality/suspect-gold]
explains_if:
  rollout_quality/format-missed: share(broken) >= 0.25
  rollout_quality/flat-groups: share(broken) >= 0.25
  rollout_quality/saturation: share(broken) >= 0.5
tests:
  - name: two tasks
    given: {rollouts: [{prompt: &unfilled "What is {first} + {second}?", reward: 0, repeat: 2}, {repeat: 18}]}
    expect: warning
    says: "Left in: {first}"
  - name: one task
    given: {rollouts: [{prompt: *unfilled, reward: 0}, {repeat: 19}]}
    expect: pass
  - name: blank tasks
    given: {rollouts: [{prompt: " ", reward: 0, repeat: 2}, {repeat: 18}]}
    expect: warning
  - name: a placeholder after an instruction
    given: {rollouts: [{prompt: "Answer the following question, number $task: {QUESTION}", reward: 0, repeat: 20}]}
    expect: warning
  - name: one prompt for several golds
    given: {rollouts: [{prompt: "Question: None", reward: 0, repeat: 3}, {repeat: 17}]}
    expect: warning
  - name: they are paid as usual
    given: {rollouts: [{prompt: *unfilled, repeat: 160}]}
    expect: pass
  - name: LaTeX and a format example
    given: {rollouts: [{prompt: 'Part $task. Find \text{area} of $$x_{max}$$. Use the form {value}.', reward: 0, repeat: 20}]}
    expect: pass
