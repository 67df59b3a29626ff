name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        tests: [not longest, longest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # The agents' clients run in a network namespace of their own, and Codex's sandbox needs one too.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run "$TESTS"
        env:
          TESTS: ${{ matrix.tests }}

  # The action, on this repository's own change.
  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - run: scripts/install dev
      - uses: ./
        with:
          args: --only format,compile,lint,invariants
