# Copy to .github/workflows/envlint.yml, and replace YOUR-ORG.
name: envlint

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  envlint:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          persist-credentials: false

      - id: envlint
        uses: YOUR-ORG/envlint@main  # pin a tag or a commit

      - name: Keep the reports
        if: ${{ !cancelled() && steps.envlint.outputs.reports != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: envlint
          path: ${{ steps.envlint.outputs.reports }}

      # Without code scanning, delete this step and the job's permissions.
      - name: Send the findings to code scanning
        if: ${{ !cancelled() && steps.envlint.outputs.reports != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.envlint.outputs.reports }}/envlint.sarif
          category: envlint
