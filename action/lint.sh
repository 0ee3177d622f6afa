#!/usr/bin/env bash
# Lint once, and hand GitHub the annotations, the step summary and the reports.
set -euo pipefail
source "$(dirname "$0")/library-path.sh"

reports=$(mktemp -d "$RUNNER_TEMP/envlint-reports.XXXXXX")
arguments=(check)
targets=$INPUT_PATHS
if [[ -n $INPUT_PROBE ]]; then
  if [[ -n $INPUT_PATHS ]]; then
    echo "::error title=envlint::Give probe or paths, not both: use a step for each."
    exit 2
  fi
  arguments=(probe "--out=$reports/probes.json")
  # A flag would replace a grader file's own value, so an input that is not set gives none.
  arguments+=(${INPUT_PROBE_PYTHON:+"--python=$INPUT_PROBE_PYTHON"})
  arguments+=(${INPUT_PROBE_ARGS:+"--env-args=$INPUT_PROBE_ARGS"})
  # The action's own venv lacks what a grader imports.
  export ENVLINT_PYTHON=${ENVLINT_PYTHON:-python}
  targets=$INPUT_PROBE
fi
arguments+=("--fail-on=$INPUT_FAIL_ON" "--report=github=$reports.annotations")
for pair in json=json sarif=sarif junit=xml markdown=md html=html; do
  arguments+=("--report=${pair%=*}=$reports/envlint.${pair#*=}")
done

# Add an argument, made of a prefix and the line, for each line that is not blank.
add() {
  while read -r line; do
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<< "$2"
}
add --policy= "$INPUT_POLICY"
add --enforce= "$INPUT_ENFORCE"
add --baseline= "$INPUT_BASELINE"
arguments+=(--)
add "" "$targets"

code=0
"$PROGRAM" "${arguments[@]}" || code=$?

echo "exit-code=$code" >> "$GITHUB_OUTPUT"
if [[ -f $reports/envlint.md ]]; then
  echo "reports=$reports" >> "$GITHUB_OUTPUT"
  cat "$reports.annotations"
  cat "$reports/envlint.md" >> "$GITHUB_STEP_SUMMARY"
else
  stopped="envlint stopped with exit code $code and wrote no report. The step's log says why."
  echo "::error title=envlint::$stopped"
  echo "$stopped" >> "$GITHUB_STEP_SUMMARY"
fi
exit "$code"
