summary: The system and user prompts ask for different answer formats
topic: conflicting formats
help: |
  The model can obey only one, and the parser reads only one. This happens when a dataset's questions
  carry their own instruction. Formats that nest, such as a box inside a tag, do not conflict.
params:
  warn_tasks: {default: 2, stricter: lower, description: With an unpaid right answer}
let:
  torn: samples[?formats_conflict]
  unpaid: right_answers[?!paid && formats_conflict]
cases:
  - if: torn and recorded('correct') and tasks(unpaid) >= warn_tasks
    severity: warning
    means: >-
      In at least `warn_tasks` tasks, the two prompts ask for different formats and a right answer goes
      unpaid.
    message: &seen >-
      In {count(torn, 'task')} the system prompt asks for {torn[0].system_formats} and the user
      prompt for {torn[0].user_formats}.
    details: [{message: "{count(unpaid, 'right answer')} went unpaid."}]
    evidence: unpaid
    contrast: right_answers[?paid]
    explains: [rollout_quality/correct-unpaid, rollout_quality/format-missed]
  - if: torn
    severity: note
    means: In some task the two prompts ask for different formats.
    message: *seen
    evidence: torn
    quote: prompt
fix: Keep the one instruction that the reward's parser follows, and remove the other.
examples:
  bad: |
    system: Give the result in \boxed{}.
    user:   What is 17 * 3? Write the result after ####.
  good: |
    system: Give the result in \boxed{}.
    user:   What is 17 * 3?
tests:
  - name: right answers of two tasks go unpaid
    given:
      rollouts:
        - {prompt: &hashes 'What is 100 + $task? Write the result after ####.', text: '#### $gold', reward: 0, repeat: 2}
        - {prompt: *hashes, repeat: 158}
    expect: warning
    evidence: rollouts[?contains(text, '####')]
    contrast: rollouts[?reward == `1`]
    explains: [rollout_quality/correct-unpaid]
  - name: the model follows neither
    given: {rollouts: [{prompt: *hashes, text: The answer is $gold., reward: 0, repeat: 80}, {repeat: 80}]}
    expect: warning
    explains: [rollout_quality/correct-unpaid, rollout_quality/format-missed]
  - name: some tasks carry their own instruction, to no harm
    given: {rollouts: [{prompt: *hashes, repeat: 5}, {repeat: 155}]}
    expect: note
    evidence: samples[?sample < `5`]
  - name: right answers go unpaid only in other tasks
    given: {rollouts: [{prompt: *hashes, sample: 0, repeat: 8}, {sample: 1, text: '\boxed{$gold}', reward: 0}, {sample: 2, text: '\boxed{$gold}', reward: 0}]}
    expect: note
  - name: of one task
    given: {rollouts: [{prompt: *hashes, text: '#### $gold', reward: 0}, {prompt: *hashes, repeat: 159}]}
    expect: note
  - name: a box inside a tag
    given: {rollouts: [{prompt: "What is 100 + $task? Reply in <answer></answer> tags.", repeat: 160}]}
    expect: pass
