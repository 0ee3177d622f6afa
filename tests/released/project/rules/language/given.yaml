summary: Every key of `given` reaches the facts
params: {show: {default: size}}
let:
  row: rollouts[0]
  task: samples[0]
  number: row.sample
  system: task.system_prompt
  prompt: task.prompt
  expected: task.gold
  said: row.text
  reward: row.reward
  style: row.metrics.style
  cut: row.truncated
  ended: row.stop_reason
  tokens: row.output_tokens
  failure: join(' ', [row.error, row.error_message])
  times: "[row.latency_s, row.setup_s, row.generation_s, row.model_s, row.env_s, row.scoring_s]"
  total_s: sum(times)
  turns: row.turns
  looping: rollouts[?loops]
  rewarded: rollouts[?reward == 1]
  cap: run.max_tokens
  p90: stats.timing.p90_s
cases:
  - if: show == 'size'
    severity: note
    message: "{len(rollouts)} of {len(samples)}, {len(rewarded)} rewarded, {len(looping)} loop."
  - if: show == 'text'
    severity: note
    message: "{number} | {system} | {prompt} | {expected} | {said} | {turns}."
  - if: show == 'values'
    severity: note
    message: "{reward:.2f} | {style:.1f} | {ended} | {tokens:.0f} | {failure} | {total_s:.0f}."
    details: [{if: cut, message: Cut.}]
  - {if: show == 'run', severity: note, message: "{cap:.0f} | {p90:.0f}."}
  - if: >-
      not (recorded('error') or recorded('truncated') or recorded('stop_reason')
      or recorded('output_tokens') or recorded('latency_s') or recorded('model_s')
      or recorded('turns') or recorded('correct'))
    severity: note
    message: Nothing is recorded.
tests:
  - {expect: note, says: "160 of 20, 80 rewarded, 0 loop."}
  - given: {tasks: 3, rollouts: [{repeat: 5, reward: 1}, {reward: 0, loops: true}]}
    expect: note
    says: 6 of 3, 5 rewarded, 1 loop.
  - params: {show: text}
    given:
      system: Be brief.
      rollouts: [{sample: 7, prompt: Task $task?, gold: "42", text: $gold $wrong $rollout $$}]
    expect: note
    says: 7 | Be brief. | Task 7? | 42 | 42 900 0 $ | 1.
  - params: {show: text}
    given:
      rollouts:
        - answer: "43"
          text: Two.
          messages:
            - {role: assistant, content: ""}
            - {role: user, content: Go on.}
            - {role: assistant, content: Two.}
    expect: note
    says: "| 43 | Two. | 2."
  - params: {show: values}
    given:
      rollouts:
        - {reward: 0.25, metrics: {style: 0.5}, stop_reason: done, output_tokens: 12,
           truncated: true, error: Boom, error_message: it broke,
           latency_s: 32, setup_s: 1, generation_s: 16, model_s: 8, env_s: 4, scoring_s: 2}
    expect: note
    says: 0.25 | 0.5 | done | 12 | Boom it broke | 63. Cut.
  - params: {show: run}
    given: {run: {max_tokens: 64}, stats: {timing: {p90_s: 9}}}
    expect: note
    says: 64 | 9.
  - {params: {show: recorded}, expect: pass}
  - params: {show: recorded}
    given:
      unrecorded: [error, truncated, stop_reason, output_tokens, latency_s, phases, messages, gold]
    expect: note
