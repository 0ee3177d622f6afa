version: 1
extends: ["envlint:recommended"]
files: ["runs/**"]
define:
  size/too-small:
    summary: The run is too small
    params:
      min_rollouts: {default: 2, stricter: higher}
    cases:
      - {if: len(rollouts) < min_rollouts, severity: warning, message: "Under {min_rollouts}."}
rules:
  size/too-small: {severity: error, params: {min_rollouts: 3}, locked: true}
