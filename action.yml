name: envlint
description: Lint the saved rollouts of RL environments, with annotations and a step summary.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Files or folders to lint, one a line. With none, the policy chooses.
    default: ""
  probe:
    description: >-
      An environment whose grader to probe, by its name or its path, in place of linting saved runs.
    default: ""
  probe-python:
    description: >-
      The venv or Python that has verifiers and what the environment imports. With none, a grader
      file's own, or else the job's `python`.
    default: ""
  probe-args:
    description: Arguments for the environment, as a JSON object. With none, a grader file's own.
    default: ""
  policy:
    description: The policy to use in place of the nearest .envlint.yaml.
    default: ""
  enforce:
    description: Policies to apply first, whatever the repository's own says, one a line.
    default: ""
  baseline:
    description: An earlier run to compare with, or a folder of them.
    default: ""
  fail-on:
    description: The status that fails the step (fail, warn or never).
    default: fail
  working-directory:
    description: The folder to run in.
    default: .
  packages:
    description: More pip requirements, one a line, such as a package that holds a policy.
    default: ""
  python-version:
    description: The Python to run envlint with. The job's own Python is left as it is.
    default: "3.12"

outputs:
  exit-code:
    description: envlint's exit code.
    value: ${{ steps.lint.outputs.exit-code }}
  reports:
    description: >-
      A folder that holds envlint.json, envlint.sarif, envlint.xml, envlint.md and envlint.html.
      Empty if envlint stopped before it could write them.
    value: ${{ steps.lint.outputs.reports }}

# Inputs reach the script as variables only, so that no value can be run as a command.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install envlint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PACKAGES: ${{ inputs.packages }}

    - id: lint
      name: Run envlint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/lint.sh"
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROGRAM: ${{ steps.install.outputs.program }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_PROBE: ${{ inputs.probe }}
        INPUT_PROBE_PYTHON: ${{ inputs.probe-python }}
        INPUT_PROBE_ARGS: ${{ inputs.probe-args }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_ENFORCE: ${{ inputs.enforce }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
