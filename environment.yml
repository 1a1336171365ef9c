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
  - packaging >=26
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
  - zstandard
  # For the graph outside conda-build. nvcc 11.8 refuses any later GCC.
  - gcc 11.*
  - gxx 11.*
  - sysroot_linux-64 2.17.*
  - openblas
  # Later releases drop the built-in Redis and HTTP storage.
  - ccache 4.14.*
  - cmake
  - ninja
  - pkg-config
  # Checks. Those whose verdict changes from release to release are pinned.
  - clang-format 22.*
  - conda-smithy 3.57.*
  - doxygen 1.18.*
  - git
  - hatchling
  - hypothesis
  - micromamba
  - mypy 1.20.*
  - numpy
  - pytest 9.*
  - pytest-xdist >=3.8
  - ruff 0.16.*
  - types-psutil
  - types-pyyaml
  - types-requests
  - pip:
      - import-linter >=2,<3
