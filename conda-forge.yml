# conda-smithy's settings. tools/rerender applies them; see docs/publishing.md.
provider:
  linux_64: github_actions
  linux_aarch64: github_actions
  win_64: github_actions
  osx_64: null
conda_build:
  error_overlinking: true
  pkg_format: "2"
github:
  branch_name: main
  repo_name: mxforge
github_actions:
  # The CUDA variants unpack several gigabytes.
  free_disk_space: true
  store_build_artifacts: true
  # Only the upload workflow uploads, and only by hand.
  upload_packages: false
secrets: []
skip_render:
  - README.md
  - LICENSE
  - LICENSE.txt
  - .gitignore
  - .gitattributes
  - build-locally.py
