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
        part: [main, longest]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the gate compares with BASE
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # The agents' clients run in a network namespace of their own, and so do Codex's sandbox and the gate.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run "$PART"
        env:
          PART: ${{ matrix.part }}
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}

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
