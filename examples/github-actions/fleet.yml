# Copy this to .github/workflows/. It checks and tests the project's definitions on every
# pull request, at no cost in tokens, and each night, if the tests fail, leaves a patch that mends them.
name: fleet

on:
  pull_request:
  schedule: [{ cron: "17 3 * * *" }]
  workflow_dispatch:

permissions:
  contents: read

env:
  FLEET_MODULE: github.com/fleet/fleet/cmd/fleet@latest # pin a version

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-go@v5
        with: { go-version: "1.26", cache: false }
      - run: go install "$FLEET_MODULE"
      - run: fleet check
      - run: fleet test
        if: hashFiles('.fleet/**/*.test.yaml') != ''

  fix:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false } # agents can read the checkout, so leave no token in it
      - uses: actions/setup-go@v5
        with: { go-version: "1.26", cache: false }
      - run: go install "$FLEET_MODULE"
      - run: npm install --global @anthropic-ai/claude-code
      # Install here what your tests need.
      - run: fleet /fixer-loop --provider claude --budget-usd 5 >> "$GITHUB_STEP_SUMMARY"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - run: fleet diff last > "$RUNNER_TEMP/fix.patch"
      - uses: actions/upload-artifact@v4
        with: { name: fix, path: "${{ runner.temp }}/fix.patch" }
