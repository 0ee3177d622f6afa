summary: Sandboxes died, and their rollouts were scored all the same
topic: dead sandboxes
help: |
  A rollout whose sandbox has died earns nothing, whatever the model did, and a trainer takes that for a
  bad rollout. envlint goes by the file's own column, such as `docker_error`, where there is one. Otherwise
  a sandbox died if every command fails alike from some point on, or if a rollout ends early on a call
  that got no reply. Such rollouts are left out of what the report says of the reward.

  Add your own column to `measure.sandbox_flags`. A budget of tokens looks like a dead sandbox, unless the file
  has a reason for stopping.
params:
  warn_frac: {default: 0.02, stricter: lower}
  warn_rollouts: {default: 2, stricter: lower}
  error_frac: {default: 0.25, stricter: lower}
let:
  dead: rollouts[?sandbox_failure]
  flagged: dead[?sandbox_failure == 'flagged']
  failing: dead[?sandbox_failure == 'commands_fail']
  unanswered: dead[?sandbox_failure == 'unanswered']
when: dead or tools
cases:
  - if: len(flagged) >= warn_rollouts and share(flagged) >= error_frac
    severity: error
    means: The file itself flags at least `error_frac` of the rollouts, and `warn_rollouts` or more.
    message: &seen The sandbox died in {len(dead)} of {count(rollouts, 'rollout')}.
  - if: len(dead) >= warn_rollouts and share(dead) >= warn_frac
    severity: warning
    means: A sandbox died in at least `warn_frac` of the rollouts, and in `warn_rollouts` or more.
    message: *seen
  - if: dead
    severity: note
    means: Any sandbox died.
    message: *seen
details:
  - {if: flagged, message: "The file flags {len(flagged)}."}
  - {if: failing, message: "In {len(failing)}, the last replies show it."}
  - {if: unanswered, message: "{len(unanswered)} ended early, on a call that got no reply."}
  - {if: dead, message: Their rewards are left out of what the reward teaches.}
evidence: dead
quote: last_tool_reply
fix: Find out why they die, from the sandboxes' own logs. Retry such a rollout or mask it, and do not give it 0.
explains:
  - {rules: [rollout_quality/tool-errors], same_rollouts: true}
examples:
  bad: |
    except DockerError:
        return 0.0
  good: |
    except DockerError:
        return None  # masked, and left out of its group's mean
tests:
  - name: the file flags them
    given: {rollouts: [{metrics: &flagged {docker_error: 1}, reward: 0, repeat: 10}, &alive {metrics: {docker_error: 0}, repeat: 30}]}
    expect: error
    evidence: &zero rollouts[?metrics.docker_error == `1`]
  - {name: fewer, given: {rollouts: [{metrics: *flagged, reward: 0, repeat: 9}, *alive]}, expect: warning, evidence: *zero}
  - {name: one, given: {rollouts: [{metrics: *flagged, reward: 0, repeat: 1}, *alive]}, expect: note, evidence: *zero}
  - name: every command fails alike
    given:
      rollouts:
        - messages:
            - &lists {role: assistant, tool_calls: [{name: bash, arguments: ls}]}
            - &gone {role: tool, content: "Error: the service is unavailable"}
            - {role: assistant, tool_calls: [{name: bash, arguments: pwd}]}
            - *gone
            - &tests {role: assistant, tool_calls: [{name: bash, arguments: pytest}]}
            - *gone
          reward: 0
          repeat: 20
        - &works
          messages: [*lists, &files {role: tool, content: app.py}, *tests, {role: tool, content: 1 passed}, &ends {role: assistant, tool_calls: [{name: finish}]}]
          repeat: 30
    expect: warning
    says: In 20, the last replies
    quotes: unavailable
    explains: [rollout_quality/tool-errors]
  - name: a call gets no reply
    given: {rollouts: [{messages: [*lists], reward: 0, stop_reason: null, repeat: 5}, *works]}
    expect: warning
    says: 5 ended early
  - name: they end by handing in, or at the limit of turns
    given:
      rollouts:
        - {messages: [*ends], reward: 0, stop_reason: null, repeat: 5}
        - {messages: [*lists, *files, *lists, *files, *tests], reward: 0, stop_reason: null, repeat: 5}
        - *works
    expect: pass
  - name: the model repeats its own failing command
    given: {rollouts: [{messages: [*tests, *gone, *tests, *gone, *tests, *gone], reward: 0, repeat: 5}, *works]}
    expect: pass
  - name: its own broken edit fails every program
    given:
      rollouts:
        - messages:
            - *tests
            - &broken {role: tool, content: "Error: cannot import name 'parse'"}
            - {role: assistant, tool_calls: [{name: bash, arguments: python app.py}]}
            - *broken
            - {role: assistant, tool_calls: [{name: bash, arguments: make}]}
            - *broken
          reward: 0
          repeat: 5
        - *works
    expect: pass
  - {name: a time limit is no flag, given: {rollouts: [{messages: [*lists, *files, *ends], metrics: {sandbox_timeout: 600}, repeat: 5}]}, expect: pass}
  - {name: no tools, expect: skipped}
