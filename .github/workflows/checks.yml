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
    container:
      image: debian:bookworm
      # Without an init process nothing reaps orphans, and the tests would count them as alive.
      options: --init
      # The job cannot reach the runner's disk in any other way.
      volumes:
        - /usr/local/lib/android:/unused/android
        - /usr/share/dotnet:/unused/dotnet
    timeout-minutes: 60
    steps:
      - name: Make room on the disk
        run: find /unused -mindepth 2 -delete
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: bash .ci/run
