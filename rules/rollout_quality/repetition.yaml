summary: Replies fall into a loop
topic: loops
help: |
  A reply that repeats one passage until the cap burns the most tokens for the least signal. It points
  to a wrong chat template, a missing stop token or a temperature that is too low. Only exact repeats at
  the end of a reply count, so grids, tables and numbered steps do not. Nor does a passage that is
  repeated about as often as the prompt or the gold asks.
params:
  warn_frac: {default: 0.05, stricter: lower}
  min_rollouts: {default: 2, stricter: lower}
let:
  repeating: rollouts[?loops]
  looping: repeating[?loop_asked != 'count']
  asked_for: looping[?best_paid && finished]
  invited: looping[?loop_asked == 'vaguely' && finished]
conditions:
  # The first test spares reading the prompts of most runs again.
  is_common: share(repeating) >= warn_frac and looping and share(looping) >= warn_frac and len(looping) >= min_rollouts
cases:
  - if: is_common and share(asked_for, looping) < 0.5 and share(invited, looping) < 0.5
    severity: warning
    means: >-
      At least `warn_frac` of the rollouts, and `min_rollouts` or more, end in one passage repeated over
      and over, and under half of those finish and earn the top reward.
    message: &seen "{len(looping)} of {count(rollouts, 'rollout')} ({share(looping):.0%}) end in one passage repeated over and over."
  - if: is_common and share(asked_for, looping) < 0.5
    severity: note
    means: The same, where half or more of them end by themselves and the prompt asks to repeat those words.
    message: *seen
    details:
      - message: Either that is what the prompt asks for, or they overdo it.
    fix: Read them, as `--format rollouts` lists them.
evidence: looping
fix: Check the chat template and the stop tokens, and the temperature or repetition penalty.
explains:
  - rules: [rollout_quality/truncation, rollout_quality/hidden-cut, rollout_quality/format-missed]
    same_rollouts: true
outgrown: true
examples:
  bad: |
    temperature = 0.1  # "So x is 4. So x is 4. So x is 4. ..." up to the cap
  good: |
    temperature = 0.7
tests:
  - name: 5%
    given:
      rollouts:
        - text: &loop >-
            Let me check the sum again. Let me check the sum again. Let me check the sum again.
            Let me check the sum again. Let me check the sum again. Let me check the sum again.
            Let me check the sum again. Let me check the sum again. Let me check the sum again.
            Let me check the sum again. Let me check the sum again. Let me check the sum again.
          reward: 0
          repeat: 8
        - {repeat: 152}
    expect: warning
    evidence: rollouts[?contains(text, 'again')]
  - {name: under 5%, given: {rollouts: [{text: *loop, reward: 0, repeat: 7}, {repeat: 153}]}, expect: pass}
  - {name: one of ten, given: {rollouts: [{text: *loop, reward: 0}, {repeat: 9}]}, expect: pass}
  - {name: the task asks for it, given: {rollouts: [{text: *loop, reward: 1, repeat: 80}, {repeat: 80}]}, expect: pass}
  - name: a loop with no spaces
    given: {rollouts: [{gold: "3333333333333333333333333333333333333333", text: "0.$gold$gold$gold$gold$gold$gold$gold$gold", reward: 0, repeat: 20}]}
    expect: warning
  - name: loops run into the cap
    given: {rollouts: [{text: *loop, truncated: true, repeat: 60}, {repeat: 100}]}
    expect: warning
    explains: [rollout_quality/truncation]
  - name: loops run into the cap, unflagged
    given: {run: {max_tokens: 512}, rollouts: [{text: *loop, output_tokens: 512, reward: 0, repeat: 60}, {repeat: 100}]}
    expect: warning
    explains: [rollout_quality/format-missed, rollout_quality/hidden-cut]
  - name: the prompt asks for about so many
    given: {rollouts: [{prompt: Write it ten times., text: *loop, reward: 0, repeat: 60}, {repeat: 100}]}
    expect: pass
  - name: it asks for far fewer
    given: {rollouts: [{prompt: Write it 3 times., text: *loop, reward: 0, repeat: 60}, {repeat: 100}]}
    expect: warning
  - name: it gives no number
    given: {rollouts: [{prompt: "Repeat: let me check the sum again.", text: *loop, reward: 0, repeat: 60}, {repeat: 100}]}
    expect: note
    evidence: rollouts[?contains(text, 'again')]
