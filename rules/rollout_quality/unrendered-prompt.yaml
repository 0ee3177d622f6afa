summary: Prompts are blank or hold an unfilled template
topic: unfilled prompts
help: |
  The model is graded on a question that it was never shown. A prompt is unfilled if it holds `{name}`,
  `{{ name }}`, `${name}` or `%(name)s` outside code, LaTeX and format examples, has a field that reads
  None, has a user message with no text and no image, or stands for several golds, except in a game. If
  those tasks are paid more often than guessing would be, the prompt is taken to be as intended.
params:
  warn_tasks: {default: 2, stricter: lower}
  max_paid_frac: {default: 0.35, stricter: higher, description: Of those tasks' rollouts}
  min_empty_fields: {default: 3, stricter: lower, description: So many fields that read None count however the task is paid}
let:
  broken: samples[?(placeholder || blank_prompt || shares_prompt || empty_fields > `0`) && size > `0`]
  blank: broken[?blank_prompt]
  alike: broken[?shares_prompt && !placeholder && !blank_prompt]
  with_none: broken[?empty_fields > `0`]
  hollow: samples[?empty_fields >= min_empty_fields]
  encoded: samples[?embeds_media]
  placeholders: distinct(broken[].placeholder)
  paid_count: sum(broken[].paid)
  total: sum(broken[].size)
cases:
  - if: encoded
    severity: warning
    means: A prompt holds an image or a recording as base64 text.
    message: In {count(encoded, 'task')}, an image or a recording is in the prompt as base64 text, which the model cannot see.
    evidence: encoded
    fix: Send it as a content part of its own, such as image_url, and not inside the text.
  - if: >-
      len(hollow) >= warn_tasks or len(broken) >= warn_tasks and paid_count / total <= max_paid_frac
      and (len(with_none) < len(broken) or alike or paid_count / total < share(paid_rollouts, scored) / 2)
    severity: warning
    means: >-
      At least `warn_tasks` prompts have `min_empty_fields` or more fields that read None, or that many
      prompts are unfilled and at most `max_paid_frac` of their rollouts are paid (and under half the
      run's rate, if each has a field that reads None).
    message: >-
      {len(broken)} of {count(samples, 'task')} have a prompt that was not filled in, and
      {paid_count} of their {count(total, 'rollout')} were paid.
    details:
      - {if: placeholders, message: "Left in: {placeholders}."}
      - {if: blank, message: "Blank: {count(blank, 'task')}."}
      - {if: with_none, message: "Fields read None in {count(with_none, 'task')}."}
      - {if: alike, message: "{len(alike)} have the same prompt as a task with another gold."}
evidence: broken
quote: prompt
fix: Fill the template for every row of the dataset, and drop rows whose question is missing.
fix_if:
  - {if: with_none, message: "Check that the template reads the dataset's fields by their right names, and drop rows that lack them."}
explains:
  - rules:
      - rollout_quality/suspect-gold
      - rollout_quality/format-missed
      - rollout_quality/duplicate-tasks
      - rollout_quality/flat-groups
      - rollout_quality/saturation
    same_rollouts: true
examples:
  bad: |
    prompt = "Solve this: {question}"
  good: |
    prompt = f"Solve this: {question}"
tests:
  - name: two tasks
    given: {rollouts: [{prompt: &unfilled "What is {first} + {second}?", reward: 0, repeat: 2}, {repeat: 18}]}
    expect: warning
    says: "Left in: {first}"
    evidence: &first_two samples[?sample < `2`]
    advises: Fill the template
  - name: one task
    given: {rollouts: [{prompt: *unfilled, reward: 0}, {repeat: 19}]}
    expect: pass
  - name: blank tasks
    given: {rollouts: [{prompt: " ", reward: 0, repeat: 2}, {repeat: 18}]}
    expect: warning
  - name: a placeholder after an instruction
    given: {rollouts: [{prompt: "Here is puzzle number $task for you: {QUESTION}", reward: 0, repeat: 20}]}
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
  - name: an image as base64 text
    given:
      rollouts:
        - prompt: "What is in data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJgggAAAAAAAAAA?"
        - {repeat: 19}
    expect: warning
    says: base64 text
    evidence: samples[?sample == `0`]
  - name: three fields read None, however the task is paid
    given: {rollouts: [{prompt: "Patient $task. Age: None, weight: None, pulse: None", repeat: 2}, {repeat: 158}]}
    expect: warning
    evidence: *first_two
    advises: by their right names
  - name: two fields read None, and the task is paid as usual
    given: {rollouts: [{prompt: "Patient $task. Allergies: none, medication: none", repeat: 2}, {repeat: 158}]}
    expect: pass
  - name: a hidden-word game has one prompt and many golds
    given:
      rollouts:
        - prompt: Guess my number.
          messages: [{role: assistant, content: "50"}, {role: user, content: Higher.}, {role: assistant, content: "75"}]
          reward: 0
          repeat: 20
    expect: pass
  - name: no task is filled in, and the model asks for the question
    given: {rollouts: [{prompt: *unfilled, gold: "yes", text: "Which numbers do you mean?", reward: 0, repeat: 160}]}
    expect: warning
    explains: [rollout_quality/duplicate-tasks, rollout_quality/flat-groups, rollout_quality/format-missed, rollout_quality/saturation]
  - name: the model always makes the same guess
    given: {tasks: 2, rollouts: [{prompt: *unfilled, text: '\boxed{0}', reward: 0, repeat: 8}, {sample: 9, repeat: 4}]}
    expect: warning
    explains: [rollout_quality/suspect-gold]
