name: Lint and tests

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    # The tests take nvcc 11.8, Wine and data from Debian 12.
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: bash .ci/run
