{# Raise the 1, up to 49, in each release that changes what a package holds. #}
{% set build_number = [1, environ.get("MXFORGE_BUILD_NUMBER", 0) | int] | max %}

{# conda-smithy's lint reads no other file, and gets an empty table. #}
{% set table = load_file_data("builds.generated.json", from_recipe_dir=True) %}
{% if table %}
  {% from "lookup.jinja" import value, version, number, flavour, build_string, toolkit, toolchain, is_cross, emulator, variables with context %}
{% else %}
  {% set toolkit = {} %}
{% endif %}

{# conda-smithy divides its jobs, and chooses their runners, only by keys that it finds in this
   text: {{ device }} {{ blas }} {{ origin }} {{ github_actions_labels }} #}
{% set keys = "- " ~ table.get("options", {}) | join("\n- ") %}
{% set root = environ.get("MXFORGE_ROOT") or environ.get("FEEDSTOCK_ROOT") or ".." %}
{% set is_compiled = value.origin == "source" %}
{% set opencv = "libopencv %s.* headless*" % libopencv if is_compiled and value.use_opencv == "true" else "" %}
{% set install = "install.bat" if toolchain == "msvc" else "install.sh" %}
{# The variant's compiler keys describe Linux. #}
{% set windows_compiler = (toolkit.get("host_package") or "vs2022_win-64") if toolchain == "msvc" else "gxx_win-64 14.*" %}
{% set cuda_libraries = [] %}
{% if toolkit %}
  {% set _ = cuda_libraries.extend(toolkit.packages | map("replace", "VERSION", value.cuda_version)) %}
  {% set _ = cuda_libraries.append("cudnn " ~ toolkit.cudnn) if value.use_cudnn == "true" %}
  {% set _ = cuda_libraries.append("nccl 2.*") if value.use_nccl == "true" %}
{% endif %}
{% set openmp = ("libgomp" if toolchain == "gnu" else "vcomp14") if value.use_openmp == "true" else "" %}
{% set libraries = (["mkl" if value.blas == "mkl" else "libopenblas", openmp, opencv] + cuda_libraries + toolkit.get("development_packages", [])) | select | list %}

package:
  name: mxnet-split
  version: {{ version }}

# MXNet itself is downloaded by the graph, by the name and hash in releases.yaml.
source:
  - path: {{ (root ~ "/SConstruct") | tojson }}
  - path: {{ (root ~ "/LICENSE") | tojson }}
  - path: {{ (root ~ "/site_scons") | tojson }}
    folder: site_scons
  - path: {{ (root ~ "/cpp-package") | tojson }}
    folder: cpp-package
  - path: {{ (root ~ "/julia-package") | tojson }}
    folder: julia-package
  - path: {{ (root ~ "/mends") | tojson }}
    folder: mends
  - path: {{ (root ~ "/python-package") | tojson }}
    folder: python-package
  - path: .
    folder: recipe

build:
  number: {{ number }}
  # Only the graph reads most keys, so conda-build would take them for unused.
  force_use_keys:
    {{ keys | indent(4) }}
  script_env:
    - {{ variables | join("\n    - ") }}

requirements:
  build:
    - {{ compiler("c") }}  # [linux]
    - {{ compiler("cxx") }}  # [linux]
    - {{ stdlib("c") }}  # [linux]
    - patchelf  # [linux]
    - {{ windows_compiler }}  # [win]
    - {{ "m2-patch" if toolchain == "msvc" else "patch" }}
    - python 3.13.*
    - pip
    - scons >=4.10,<5
    - filelock
    - humanfriendly
    - jinja2
    - msgspec
    - packaging >=26
    - psutil
    - py-lief
    - pyelftools
    - python-installer
    - pyyaml
    - rich
{% if environ.get("MXFORGE_WHEEL_DIR") %}
    - auditwheel
{% endif %}
{% if is_compiled %}
    - ccache >=4.8,<4.15  # [linux]
    - requests
    - tenacity
{% endif %}
{% if is_compiled and value.use_onednn == "true" %}
    - cmake
    - ninja
{% endif %}
{% if is_compiled and toolkit.get("compiler") == "conda" %}
    - {{ compiler("cuda") }}
    - cuda-version {{ value.cuda_version }}.*
{% endif %}
{% if emulator %}
    - {{ emulator }}
{% endif %}
  host:
    - {{ libraries | join("\n    - ") }}
{% if emulator %}
    # It loads the library, to check it and to read its operators.
    - python 3.13.*
{% endif %}
{% if is_compiled %}
    - {{ "mkl-devel" if value.blas == "mkl" else "openblas" }}
{% endif %}

# No output includes the recipe, whose sources are folders of the build machine. Their script
# only copies files, so it needs no activation.
outputs:
  - name: libmxnet
    script: {{ install }}
    build:
      number: {{ number }}
      string: {{ build_string }}
      include_recipe: false
      activate_in_script: false
      force_use_keys:
        {{ keys | indent(8) }}
      # No file needs the prefix written into it, so installing can hard-link the library.
      detect_binary_files_with_prefix: false
      missing_dso_whitelist:
        - "*/libcuda.so.1"
        - "*/nvcuda.dll"  # [win]
        # vcomp14 has it in small letters, and conda-build minds the case where Windows does not.
        - "*/VCOMP140.DLL"  # [win]
{% if not is_compiled %}
      # Any version serves Apache's DLL, and asking for the newest would shut out older NumPy.
      ignore_run_exports:  # [win]
        - vcomp14  # [win]
{% endif %}
    requirements:
      build:
        - {{ compiler("cxx") }}  # [linux]
        - {{ stdlib("c") }}  # [linux]
{% if is_compiled %}
        - {{ windows_compiler }}  # [win]
{% endif %}
      host:
        - {{ libraries | join("\n        - ") }}
      run:
        # OpenCV's own export would let in a build with Qt.
{% for library in (cuda_libraries + [opencv, "mkl %s.*" % mkl if value.blas == "mkl" else ""]) | select %}
        - {{ library }}
{% endfor %}
{% for library in libraries if library in ("libopenblas", "vcomp14") %}
        - {{ library }}  # [win]
{% endfor %}
      run_constrained:
{% if value.blas == "mkl" %}
        # NumPy then shares the BLAS and its threads.
        - libblas * *mkl
{% endif %}
{% if value.use_cuda_rtc == "true" %}
        # Kernel fusion hands the driver PTX, which an older one refuses.
        - __cuda >={{ value.cuda_version }}
{% endif %}
    test:
      files:
        - tests/
{% if toolchain == "msvc" %}
      requires:
        - python
      commands:
        - python tests/libmxnet_dll.py
{% elif emulator %}
      # The graph has loaded it, but a test environment cannot hold the emulator.
      commands:
        - cd "$PREFIX/lib" && ls libmxnet.so libopenblas.so.0 libstdc++.so.6
{% else %}
      commands:
        - bash tests/libmxnet.sh {{ value.blas }}  # [linux]
        # No Windows program runs here, so this is a cross build's only package test.
        - cd "$PREFIX/Library/bin" && ls libmxnet.dll openblas.dll vcomp140.dll  # [win]
{% endif %}

  - name: mxnet
    script: {{ install }}
    build:
      noarch: python
      entry_points:
        - im2rec.py = mxnet.tools:run_im2rec
      include_recipe: false
      activate_in_script: false
      number: {{ build_number }}
      string: py_{{ value.origin }}_{{ build_number }}
    requirements:
      run:
        - libmxnet {{ version }}.*
        - python >=3.10
        - numpy >=1.23,<3
        - requests
{% if not is_cross %}
    test:
      requires:
        - libmxnet {{ version }} {{ flavour }}_*
        - pip
{% if toolkit and toolchain == "gnu" %}
        - {{ compiler("c") }}
{% endif %}
      files:
        - tests/
      commands:
        - pip check
        - {{ "bash tests/with-operators.sh " if toolchain == "gnu" else "" }}python tests/train.py
{% endif %}

  - name: mxnet-cpp-dev
    script: {{ install }}
    build:
      number: {{ number }}
      string: {{ build_string }}
      include_recipe: false
      activate_in_script: false
      force_use_keys:
        {{ keys | indent(8) }}
      # Every variant has the same C API, so a program built against one runs on all.
      run_exports:
        - {{ pin_subpackage("libmxnet", max_pin="x.x") }}
    requirements:
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
      run_constrained:
        # These own include/dmlc and include/dlpack too, in versions that MXNet's do not match.
        - dmlc <0a0
        - dlpack <0a0
{% if not is_cross %}
    test:
      requires:
        - {{ compiler("cxx") }}  # [linux]
        - {{ stdlib("c") }}  # [linux]
        - {{ windows_compiler }}  # [win]
      files:
        - tests/
      commands:
        - bash tests/mxnet-cpp-dev.sh  # [linux]
        - call tests\mxnet-cpp-dev.bat  # [win]
{% endif %}

  - name: mxnet-cpp-examples
    script: {{ install }}
    build:
      number: {{ number }}
      string: {{ build_string }}
      include_recipe: false
      activate_in_script: false
      force_use_keys:
        {{ keys | indent(8) }}
      # conda-build takes MinGW's sysroot for Windows itself.
      missing_dso_whitelist:  # [win]
        - "*/KERNEL32.dll"  # [win]
    requirements:
      build:
        - {{ compiler("cxx") }}  # [linux]
        - {{ stdlib("c") }}  # [linux]
        - {{ windows_compiler }}  # [win]
      host:
        - {{ pin_subpackage("libmxnet", exact=True) }}
{% if value.blas == "mkl" and opencv %}
        # This is solved before libmxnet exists to constrain it, and OpenCV would bring OpenBLAS.
        - libblas * *mkl
{% endif %}
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
{% if not is_cross %}
    test:
{% if toolkit %}
      requires:  # [linux]
        - {{ compiler("c") }}  # [linux]
{% endif %}
      files:
        - tests/
      commands:
        - bash tests/with-driver.sh bash tests/mxnet-cpp-examples.sh {{ value.cpp_package }}  # [linux]
        - mxnet-example-{{ "test_kvstore" if value.cpp_package == "upstream" else "mlp" }}  # [win]
{% endif %}

# Empty packages. `conda update` takes the highest build number, unless one of these holds it.
{% if toolkit %}
  - name: libmxnet-gpu
    build:
      noarch: generic
      include_recipe: false
      number: {{ build_number }}
      string: hold_{{ build_number }}
    requirements:
      run:
        - libmxnet {{ version }} cuda*
{% endif %}
{% if value.blas == "mkl" %}
  - name: libmxnet-mkl
    build:
      noarch: generic
      include_recipe: false
      number: {{ build_number }}
      string: hold_{{ build_number }}
    requirements:
      run:
        - libmxnet {{ version }} *_mkl_*
{% endif %}

about:
  home: https://mxnet.apache.org
{% if value.origin == "prebuilt" %}
  # With the projects that Apache's wheel has compiled in. Its NOTICE lists them.
  license: Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND IJG AND Libpng AND libtiff AND Zlib AND {{ "JasPer-2.0" if value.target_platform == "win-64" else "BSL-1.0 AND LGPL-3.0-or-later AND MPL-2.0" }}
{% else %}
  license: Apache-2.0
{% endif %}
  license_file: stage/licenses/
  summary: Apache MXNet, a deep learning library, for C, C++ and Python
  dev_url: https://github.com/apache/mxnet

extra:
  feedstock-name: mxnet
  recipe-maintainers:
    - mxforge
