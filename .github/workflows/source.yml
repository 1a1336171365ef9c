# Compiles the release archive. It takes hours, so it runs on tags and by hand.
# See docs/publishing.md.
name: Build from source

on:
  push:
    tags: ["*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  MXNET_SOURCE: archive/mxnet.tar.gz
  # One run should show every file that does not compile.
  SCONSFLAGS: --keep-going
  # A CUDA build needs about 16 GB, and a runner promises only 14 beside tools such as these.
  UNUSED_TOOLS: /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /usr/share/swift

defaults:
  run:
    shell: bash

jobs:
  # Apache's server bans an address that downloads too often, so only this job does.
  archive:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - name: Download and check the release
        run: |
          release() { yq ".releases[0].archive.$1" recipe/releases.yaml; }
          curl --fail --location --retry 5 --retry-all-errors --create-dirs \
            --output "$MXNET_SOURCE" "$(release url)"
          sha256sum --check <<<"$(release sha256)  $MXNET_SOURCE"
      - uses: actions/upload-artifact@v7
        with:
          name: archive
          path: archive
          retention-days: 3

  shard:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        variant: [cuda11, cuda11 mkl, cuda12, cuda12 mkl]
        shard: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
    env:
      VARIANT: ${{ matrix.variant }}
      MXFORGE_CACHE: /home/runner/mxforge
      CCACHE_DIR: /home/runner/mxforge/ccache
      CCACHE_MAXSIZE: 20G
    steps:
      - name: Make room
        run: xargs sudo rm -rf <<<"$UNUSED_TOOLS"
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/download-artifact@v8
        with: {name: archive, path: archive}
      - name: Compile a share
        # Short of the job's limit, so that what was compiled is still saved.
        timeout-minutes: 210
        run: |
          read -ra variant <<<"$VARIANT"
          ./run mxforge build "${variant[@]}" --verbose --shard ${{ matrix.shard }}/12
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ccache-${{ matrix.variant }}-shard-${{ matrix.shard }}
          path: /home/runner/mxforge/ccache
          retention-days: 3
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.variant }}-${{ matrix.shard }}
          path: |
            /home/runner/mxforge/logs
            /home/runner/mxforge/timings

  package:
    needs: [archive, shard]
    # It compiles whatever a failed shard left out.
    if: ${{ !cancelled() && needs.archive.result == 'success' }}
    runs-on: ${{ contains(matrix.variant, 'aarch64') && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        variant: [cpu, cpu mkl, cpu aarch64, cuda11, cuda11 mkl, cuda12, cuda12 mkl]
    env:
      VARIANT: ${{ matrix.variant }}
      MXFORGE_CACHE: /home/runner/mxforge
      CCACHE_DIR: /home/runner/mxforge/ccache
      CCACHE_MAXSIZE: 20G
    steps:
      - name: Make room
        run: xargs sudo rm -rf <<<"$UNUSED_TOOLS"
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/download-artifact@v8
        with: {name: archive, path: archive}
      - uses: actions/download-artifact@v8
        if: startsWith(matrix.variant, 'cuda')
        with:
          pattern: ccache-${{ matrix.variant }}-shard-*
          path: /home/runner/shards
      - name: Merge the shards
        if: startsWith(matrix.variant, 'cuda')
        run: |
          mkdir -p /home/runner/shards "$CCACHE_DIR"
          find /home/runner/shards -mindepth 1 -maxdepth 1 -exec cp -R {}/. "$CCACHE_DIR" ';'
          rm -r /home/runner/shards
      - name: Build and test the packages
        timeout-minutes: 270
        run: |
          read -ra variant <<<"$VARIANT"
          ./run mxforge build "${variant[@]}" --verbose
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.variant }}
          path: dist
      # The package tests only compute a little, and a CUDA library needs a driver to load.
      - name: Train with the packages
        if: startsWith(matrix.variant, 'cpu')
        run: |
          micromamba create --yes --name trial -c "file://$PWD/dist" -c conda-forge \
            mxnet mxnet-cpp-examples
          micromamba run --name trial mxnet-example-mlp
          micromamba run --name trial python tests/packages/programs/train.py
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.variant }}
          # conda-build moves a package that fails its tests to broken/.
          path: |
            /home/runner/mxforge/logs
            /home/runner/mxforge/timings
            /home/runner/mxforge/conda-bld/broken

  windows:
    needs: archive
    # It has MSVC 14.44, and the 14.29 that nvcc 11 accepts.
    runs-on: windows-2022
    strategy:
      fail-fast: false
      matrix:
        variant: [cpu win64, cpu mkl win64, cuda11 win64, cuda11 mkl win64]
    env:
      VARIANT: ${{ matrix.variant }}
      # Short, since MSVC cannot open a path of over 260 characters.
      MXFORGE_CACHE: C:\mx
      CONDA_BLD_PATH: C:\bld
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: build
          create-args: conda-build=26
          init-shell: powershell
      - uses: actions/download-artifact@v8
        with: {name: archive, path: archive}
      - name: Install NVIDIA's toolkit, without the driver
        if: startsWith(matrix.variant, 'cuda')
        shell: pwsh
        run: |
          $site = 'https://developer.download.nvidia.com/compute/cuda/11.8.0/network_installers'
          Invoke-WebRequest "$site/cuda_11.8.0_windows_network.exe" -OutFile cuda.exe
          $libraries = 'cublas', 'cufft', 'curand', 'cusolver', 'cusparse', 'nvrtc'
          $parts = 'nvcc', 'cudart', 'thrust', 'cuda_profiler_api'
          $parts += $libraries | ForEach-Object { $_, "${_}_dev" }
          $words = @('-s') + ($parts | ForEach-Object { "${_}_11.8" })
          if ((Start-Process .\cuda.exe $words -Wait -PassThru).ExitCode) { exit 1 }
          "CUDA_PATH=$env:ProgramFiles\NVIDIA GPU Computing Toolkit\CUDA\v11.8" >> $env:GITHUB_ENV
      - name: Build and test the packages
        timeout-minutes: 335
        shell: pwsh
        run: |
          $env:MXNET_SOURCE = Resolve-Path $env:MXNET_SOURCE
          $files = -split $env:VARIANT | ForEach-Object { '-m', "variants\$_.yaml" }
          conda-build recipe @files --channel conda-forge --override-channels --output-folder dist
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.variant }}
          path: dist
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.variant }}
          path: |
            C:\mx\timings
            C:\bld\broken
