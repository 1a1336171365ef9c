# The tool environment. ./run creates it, and makes a new one when this file changes.
name: mxforge
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pip
  # Packaging
  - conda-build >=26.3,<27
  - conda-index
  - auditwheel
  # The graph
  - scons >=4.10,<5
  - filelock
  - humanfriendly
  - jinja2
  - msgspec
  - patch
  - patchelf
  - psutil
  - py-lief
  - pyelftools
  - python-installer
  - pyyaml
  - requests
  - rich
  - tenacity
  # For the graph outside conda-build. nvcc 11.8 refuses any later GCC.
  - gcc 11.*
  - gxx 11.*
  - sysroot_linux-64 2.17.*
  - openblas
  - ccache
  - cmake
  - ninja
  - pkg-config
  # Checks
  - clang-format 22.*
  - conda-smithy 3.57.*
  - doxygen
  - git
  - hatchling
  - hypothesis
  - micromamba
  - mypy
  - pytest
  - ruff
  - types-psutil
  - types-pyyaml
  - types-requests
  - pip:
      - import-linter >=2,<3
