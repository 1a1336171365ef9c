# Compiles the release archive. It takes hours, so it runs on tags and by hand. See docs/ci.md.
name: Build from source

on:
  push:
    tags: ["*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  MXFORGE_CACHE: /mxforge
  CCACHE_DIR: /mxforge/ccache
  CCACHE_MAXSIZE: 20G
  # One run should show every file that does not compile.
  SCONSFLAGS: --keep-going

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        variant: [cuda11, cuda11 mkl]
        shard: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
    env:
      VARIANT: ${{ matrix.variant }}
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Compile a share
        # Short of the job's limit, so that what was compiled is still saved.
        timeout-minutes: 210
        run: |
          CUDA_HOME=$(./run tools/get-cuda-toolkit)
          export CUDA_HOME
          read -ra variant <<<"$VARIANT"
          ./run mxforge build "${variant[@]}" --verbose --shard ${{ matrix.shard }}/12
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ccache-${{ matrix.variant }}-shard-${{ matrix.shard }}
          path: /mxforge/ccache
          retention-days: 3
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.variant }}-${{ matrix.shard }}
          path: |
            /mxforge/logs
            /mxforge/timings

  package:
    needs: shard
    # It compiles whatever a failed shard left out.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        variant: [cpu, cpu mkl, cuda11, cuda11 mkl]
    env:
      VARIANT: ${{ matrix.variant }}
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        if: startsWith(matrix.variant, 'cuda')
        with:
          pattern: ccache-${{ matrix.variant }}-shard-*
          path: /shards
      - name: Merge the shards, and get nvcc
        if: startsWith(matrix.variant, 'cuda')
        run: |
          mkdir -p /shards "$CCACHE_DIR"
          find /shards -mindepth 1 -maxdepth 1 -exec cp -R {}/. "$CCACHE_DIR" ';'
          rm -r /shards
          toolkit=$(./run tools/get-cuda-toolkit)
          echo "CUDA_HOME=$toolkit" >>"$GITHUB_ENV"
      - name: Build and test the packages
        timeout-minutes: 270
        run: |
          read -ra variant <<<"$VARIANT"
          ./run mxforge build "${variant[@]}" --verbose
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.variant }}
          path: dist
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.variant }}
          # conda-build moves a package that fails its tests to broken/.
          path: |
            /mxforge/logs
            /mxforge/timings
            /mxforge/conda-bld/broken
