# All are verbose because pre-commit hides the output of a hook that passes, warnings included.
- id: envlint
  name: envlint
  description: Lint the saved rollouts of RL environments.
  entry: envlint check --changed
  language: python
  # envlint tells by its content whether such a file is a run, or a part of one.
  files: |
    (?ix)(^|/)(
      (?!metadata\.)[^/]*\.(json|eval)
      | (results|traces|stream|[^/]*(rollout|completions|rank))[^/]*\.(jsonl|parquet|csv|tsv|xlsx)
      | [^/]*\d(_evals)?(/[^/]+|[^/]*)\.(jsonl|parquet|csv|tsv|xlsx|arrow)
    )(\.(gz|zstd?|bz2|xz))?$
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

# It probes every grader file. To probe others, name them in `args`, and narrow `files`.
- id: envlint-probe
  name: envlint probe
  description: Probe graders when their source or their data changes.
  entry: envlint probe
  args: ['**/*.grader.yaml']
  language: python
  files: '(?i)\.(py|grader\.ya?ml|jsonl?|[ct]sv|parquet|xlsx|arrow)$'
  pass_filenames: false
  verbose: true
