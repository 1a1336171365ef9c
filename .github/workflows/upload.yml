# Nothing is uploaded unless someone starts this by hand. See docs/publishing.md.
name: Upload packages

on:
  workflow_dispatch:
    inputs:
      run:
        description: The id of the successful run whose packages to upload
        required: true
      channel:
        description: The user or organisation that owns the conda channel
        required: true

permissions:
  actions: read
  contents: read

jobs:
  upload:
    runs-on: ubuntu-24.04
    env:
      RUN: ${{ inputs.run }}
    steps:
      - name: Make room for the CUDA packages
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /usr/share/swift
      - uses: actions/checkout@v6
      - name: Fetch the packages, if their run passed
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          test "$(gh run view "$RUN" --json conclusion --jq .conclusion)" = success
          # A pull request's packages are a stranger's code.
          test "$(gh run view "$RUN" --json event --jq .event)" != pull_request
          gh run download "$RUN" --dir artifacts --pattern 'packages-*' --pattern 'conda_pkgs*'
          # conda-smithy packs its artifacts in either way, by its version.
          find artifacts -name '*.zip' -execdir unzip -q -o {} ';'
          find artifacts -name '*.tar.zst' -execdir tar -xf {} ';'
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: upload
          create-args: anaconda-client
      - name: Upload
        shell: bash -el {0}
        env:
          ANACONDA_API_TOKEN: ${{ secrets.ANACONDA_API_TOKEN }}
          CHANNEL: ${{ inputs.channel }}
        run: |
          ./run tools/files-to-upload artifacts "$CHANNEL" >files
          xargs --delimiter '\n' --arg-file files anaconda upload --user "$CHANNEL"
