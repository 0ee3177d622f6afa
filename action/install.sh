#!/usr/bin/env bash
# Install the action's own copy of envlint into a new venv.
set -euo pipefail
source "$(dirname "$0")/library-path.sh"

venv=$(mktemp -d "$RUNNER_TEMP/envlint-venv.XXXXXX")
# Without -I, a venv.py or pip.py in the repository under test would run instead.
"$PYTHON" -I -m venv "$venv"
printf '%s\n' "$INPUT_PACKAGES" > "$venv/packages.txt"
"$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check \
  "$GITHUB_ACTION_PATH" --requirement "$venv/packages.txt"
echo "program=$venv/bin/envlint" >> "$GITHUB_OUTPUT"
