# Both are verbose because pre-commit hides the output of a hook that passes, warnings included.
- id: envlint
  name: envlint
  description: Lint the saved rollouts of RL environments.
  entry: envlint check
  language: python
  files: '(?i)(^|/)(results\.jsonl|traces\.jsonl|[^/]*rollouts[^/]*\.json)(\.gz)?$'
  require_serial: true  # envlint uses every core itself, and prints one overview
  verbose: true

- id: envlint-policy
  name: envlint policy
  description: Validate envlint policies, and run the tests of their rules.
  entry: envlint validate --test
  args: [--all]
  language: python
  files: '(?i)\.ya?ml$'
  pass_filenames: false  # a change to one file can break any policy that loads it
  verbose: true
