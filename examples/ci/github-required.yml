# Keep this in the platform group's repository, as .github/workflows/envlint-required.yml, and
# require it with an organisation ruleset. It then runs in each repository, which cannot edit it.
name: envlint (required)

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  envlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          persist-credentials: false

      # Give no `paths` and no `working-directory`: only then do the locks decide what is linted.
      - uses: YOUR-ORG/envlint@main  # pin a tag or a commit
        with:
          enforce: git+https://github.com/YOUR-ORG/rl-policy@v1:organisation.yaml
