{# Raise the 2, up to 49, in each release that changes what a package holds. #}
{% set build_number = [2, environ.get("MXFORGE_BUILD_NUMBER", 0) | int] | max %}

{# The variant, in one spelling. options.yaml describes its keys, and SCons refuses bad values.
   Selectors see a value as it was written, so they test one only where an extra package is harmless. #}
{% set device = device | trim | lower | replace("auto", "cpu") %}
{% set blas = blas | trim | lower | replace("auto", "openblas") %}
{% set origin = origin | trim | lower | replace("auto", "source") %}
{% set cuda = cuda_version | lower | replace("auto", "12.4" if device == "cuda12" else "11.8") %}
{% set off = ("false", "no", "off", "0") %}
{% set needs_opencv = origin == "source" and use_opencv | lower not in off %}

{# Apache's last wheel for Windows is 1.7.0. #}
{% set version = "1.7.0" if win and origin == "prebuilt" else "1.9.1" %}

{# A solver takes the highest build number, so the number states our order of preference.
   The usual pins are those of conda_build_config.yaml, and those of variants/aarch64.yaml. #}
{% set options = (cpp_package, cuda_version, cuda_arch, use_cudnn, use_nccl, use_cuda_rtc,
                  use_lapack, use_openmp, use_opencv, use_onednn, use_sse, use_f16c,
                  int64_tensors, debug) %}
{% set is_usual = options | map("lower") | unique | join == "auto"
                  and (c_compiler_version, cxx_compiler_version, c_stdlib_version, mkl, libopencv)
                      | join(" ") in ("11 11 2.17 2025 4.10", "14 14 2.28 2025 4.10") %}
{% set number = build_number
                + (400 if device == "cpu" else 0)
                + (200 if blas == "openblas" else 0)
                + (100 if origin == "prebuilt" else 0)
                + (50 if is_usual and device != "cuda12" else 0) %}

{# The variant's compiler keys describe Linux. nvcc 11 refuses the compiler of Visual Studio 2022. #}
{% set windows_compiler = "gxx_win-64 14.*" if build_platform != "win-64"
                          else "vs2019_win-64" if device == "cuda11"
                          else "vs2022_win-64" %}
{% set install = "install.bat" if build_platform == "win-64" else "install.sh" %}
{% set root = (environ.get("MXFORGE_ROOT") or environ.get("FEEDSTOCK_ROOT") or "..") | replace("'", "''") %}

{# What libmxnet links to. The build needs these, and the output takes their run exports. #}
{% set libraries %}
{% if blas == "mkl" %}
- mkl {{ mkl }}.*
{% else %}
- libopenblas
{% endif %}
- libgomp  # [linux]
- vcomp14  # [win]
{% if needs_opencv %}
- libopencv {{ libopencv }}.* headless*
{% endif %}
{% if device == "cuda11" %}
- cudatoolkit {{ cuda }}.*
{% elif device == "cuda12" %}
- cuda-version {{ cuda }}.*
- cuda-cudart-dev
- cuda-driver-dev
- cuda-nvrtc-dev
- cuda-nvtx-dev
- cuda-profiler-api
- libcublas-dev
- libcufft-dev
- libcurand-dev
- libcusolver-dev
{% endif %}
{% if device != "cpu" and use_cudnn | lower not in off %}
- cudnn {{ "8.9.*" if device == "cuda12" else "8.*" }}
{% endif %}
{% if device != "cpu" and use_nccl | lower not in off %}
- nccl 2.*  # [linux]
{% endif %}
{% endset %}

{# conda-smithy chooses a job's runner only if it finds this key here: {{ github_actions_labels }} #}

package:
  name: mxnet-split
  version: {{ version }}

# SCons downloads MXNet itself, by the name and hash in releases.yaml.
source:
  - path: '{{ root }}/SConstruct'
  - path: '{{ root }}/LICENSE'
  - path: '{{ root }}/site_scons'
    folder: site_scons
  - path: '{{ root }}/cpp-package'
    folder: cpp-package
  - path: '{{ root }}/julia-package'
    folder: julia-package
  - path: '{{ root }}/mends'
    folder: mends
  - path: '{{ root }}/python-package'
    folder: python-package
  - path: .
    folder: recipe

build:
  number: {{ number }}
  # Only SCons reads most keys, so conda-build would take them for unused.
  force_use_keys: [
    target_platform, device, origin, blas, cpp_package, cuda_version, cuda_arch, use_cudnn,
    use_nccl, use_cuda_rtc, use_lapack, use_openmp, use_opencv, use_onednn, use_sse, use_f16c,
    int64_tensors, debug, c_compiler, c_compiler_version, cxx_compiler, cxx_compiler_version,
    cuda_compiler, c_stdlib, c_stdlib_version, mkl, libopencv]
  # These are the user's settings, caches, proxies and package index. conda-build writes each value
  # into a script between double quotes, where it needs escapes to stay text. A value that needs
  # none goes by its name alone, which keeps passwords out of the rendered recipe.
  script_env:
{% set passed = ("MXFORGE_", "MXNET_SOURCE", "CUDA_HOME", "CUDA_PATH", "CUDNN_PATH", "MKLROOT",
                 "CCACHE_", "DISTCC_", "PIP_", "SCONSFLAGS", "TMPDIR", "XDG_", "http_proxy",
                 "https_proxy", "all_proxy", "no_proxy", "ALL_PROXY", "NO_PROXY") %}
{% for name, value in dict(os.environ, MXFORGE_START=os.environ.get("PWD", "")).items() if name.startswith(passed) %}
  {% set escaped = value.replace("%", "%%") if build_platform == "win-64"
                   else value.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$").replace("`", "\\`") %}
    {# A bracket would start a selector. #}
    - {{ (name if escaped == os.environ.get(name) else name ~ "=" ~ escaped) | tojson | replace("[", "\\u005b") }}
{% endfor %}

requirements:
  build:
    - {{ compiler("c") }}  # [linux]
    - {{ compiler("cxx") }}  # [linux]
    - {{ stdlib("c") }}  # [linux]
    - {{ windows_compiler }}  # [win]
{% if device == "cuda12" %}
    # conda-forge has no nvcc 11, so SCons finds or downloads that one.
    - {{ compiler("cuda") }}
    - cuda-version {{ cuda }}.*
{% endif %}
    - patchelf  # [linux]
    - patch  # [build_platform != "win-64"]
    - m2-patch  # [build_platform == "win-64"]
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
    - requests  # [origin != "prebuilt"]
    - tenacity  # [origin != "prebuilt"]
    - ccache >=4.8,<4.15  # [origin != "prebuilt" and linux]
    - cmake  # [origin != "prebuilt" and use_onednn not in ("auto", False)]
    - ninja  # [origin != "prebuilt" and use_onednn not in ("auto", False)]
    - auditwheel  # [environ.get("MXFORGE_WHEEL_DIR")]
    - qemu-execve-aarch64  # [aarch64 and build_platform != target_platform]
  host:
    {{ libraries | indent(4) }}
    - {{ "mkl-devel" if blas == "mkl" else "openblas" }}  # [origin != "prebuilt"]
    # Under qemu, this Python loads the library to check it and to read its operators.
    - python 3.13.*  # [aarch64 and build_platform != target_platform]

# The build leaves one folder for each output, which its script only copies. No output includes
# the recipe, whose sources are folders of the build machine. A cross build can run no program, so
# it only checks that libmxnet and its libraries are installed.
outputs:
  - name: libmxnet
    script: {{ install }}
    build:
      string: {{ device }}_{{ blas }}_{{ origin }}_h{{ PKG_HASH }}_{{ number }}
      # The same keys again, for the hash. conda-build reads the outputs apart from the rest.
      force_use_keys: &variant_keys [
        target_platform, device, origin, blas, cpp_package, cuda_version, cuda_arch, use_cudnn,
        use_nccl, use_cuda_rtc, use_lapack, use_openmp, use_opencv, use_onednn, use_sse, use_f16c,
        int64_tensors, debug, c_compiler, c_compiler_version, cxx_compiler, cxx_compiler_version,
        cuda_compiler, c_stdlib, c_stdlib_version, mkl, libopencv]
      include_recipe: false
      activate_in_script: false
      # No file needs the prefix written into it, so installing can hard-link the library.
      detect_binary_files_with_prefix: false
      # Any version serves Apache's DLL, and asking for the newest would shut out older NumPy.
      ignore_run_exports:  # [win and origin == "prebuilt"]
        - vcomp14  # [win and origin == "prebuilt"]
      missing_dso_whitelist:
        - "*/libcuda.so.1"
        - "*/nvcuda.dll"  # [win]
        # vcomp14 has it in small letters, and conda-build minds the case where Windows does not.
        - "*/VCOMP140.DLL"  # [win]
    requirements:
      build:
        - {{ compiler("cxx") }}  # [linux]
        - {{ stdlib("c") }}  # [linux]
        - {{ windows_compiler }}  # [build_platform == "win-64" and origin != "prebuilt"]
      host:
        {{ libraries | indent(8) }}
      # Besides these, it gets the C++ runtime, OpenBLAS, cuDNN, NCCL and CUDA 12's libraries.
      run:
        - vcomp14  # [win]
        - libopenblas  # [win and blas != "mkl"]
{% if blas == "mkl" %}
        - mkl {{ mkl }}.*
{% endif %}
{% if needs_opencv %}
        # OpenCV's own export would let in a build with Qt.
        - libopencv {{ libopencv }}.* headless*
{% endif %}
{% if device != "cpu" %}
        - {{ "cudatoolkit" if device == "cuda11" else "cuda-version" }} {{ cuda }}.*
{% endif %}
      run_constrained:
        # Up to build 1, the Python package accepted the library of either origin.
        - mxnet * py_{{ origin }}_*
{% if blas == "mkl" %}
        # NumPy then shares the BLAS and its threads.
        - libblas * *mkl
{% endif %}
{% if device != "cpu" and use_cuda_rtc | lower not in off %}
        # Kernel fusion hands the driver PTX, which an older one refuses.
        - __cuda >={{ cuda }}
{% endif %}
    test:
      requires:
        - python  # [build_platform == "win-64"]
      files:
        - tests/libmxnet.sh
        - tests/libmxnet_dll.py
      commands:
        - bash tests/libmxnet.sh {{ blas }}  # [linux and build_platform == target_platform]
        - python tests/libmxnet_dll.py  # [build_platform == "win-64"]
        - cd "$PREFIX/lib" && ls libmxnet.so libopenblas.so.0 libstdc++.so.6  # [linux and build_platform != target_platform]
        - cd "$PREFIX/Library/bin" && ls libmxnet.dll openblas.dll vcomp140.dll  # [win and build_platform != "win-64"]

  - name: mxnet
    script: {{ install }}
    build:
      noarch: python
      string: py_{{ origin }}_h{{ PKG_HASH }}_{{ number }}
      force_use_keys: *variant_keys
      include_recipe: false
      activate_in_script: false
      entry_points:
        - im2rec.py = mxnet.tools:run_im2rec
        - mxnet-convert = mxnet.convert.command:main  # [not (win and origin == "prebuilt")]
    requirements:
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
        - python >=3.10
        - numpy >=1.23,<3
        - requests
    test:
      requires:
        - pip
        # It compiles a stub of the GPU driver, where there is none.
        - {{ compiler("c") }}  # [linux and device != "cpu"]
      files:
        - tests/compute.py
        - tests/with-driver.sh
      commands:
        - pip check  # [build_platform == target_platform]
        - bash tests/with-driver.sh python tests/compute.py  # [linux and build_platform == target_platform]
        - python tests/compute.py  # [build_platform == "win-64"]

  - name: mxnet-cpp-dev
    script: {{ install }}
    build:
      string: {{ device }}_{{ blas }}_{{ origin }}_h{{ PKG_HASH }}_{{ number }}
      force_use_keys: *variant_keys
      include_recipe: false
      activate_in_script: false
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
    test:
      requires:
        - {{ compiler("cxx") }}  # [linux]
        - {{ stdlib("c") }}  # [linux]
        - {{ windows_compiler }}  # [win]
      files:
        - tests/mxnet-cpp-dev.sh
        - tests/mxnet-cpp-dev.bat
        - tests/compute.cpp
        - tests/with-driver.sh
      commands:
        - bash tests/mxnet-cpp-dev.sh  # [linux and build_platform == target_platform]
        - call tests\mxnet-cpp-dev.bat  # [build_platform == "win-64"]

  - name: mxnet-cpp-examples
    script: {{ install }}
    build:
      string: {{ device }}_{{ blas }}_{{ origin }}_h{{ PKG_HASH }}_{{ number }}
      force_use_keys: *variant_keys
      include_recipe: false
      activate_in_script: false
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
{% if blas == "mkl" and needs_opencv %}
        # This is solved before libmxnet exists to constrain it, and OpenCV would bring OpenBLAS.
        - libblas * *mkl
{% endif %}
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
    test:
      requires:
        - {{ compiler("c") }}  # [linux and device != "cpu"]
      files:
        - tests/mxnet-cpp-examples.sh
        - tests/with-driver.sh
      commands:
        - bash tests/with-driver.sh bash tests/mxnet-cpp-examples.sh {{ cpp_package | lower }}  # [linux and build_platform == target_platform]
        - mxnet-example-{{ "test_kvstore" if cpp_package | lower == "upstream" else "mlp" }}  # [build_platform == "win-64"]

  - name: mxnet-julia
    script: {{ install }}
    build:
      skip: true  # [not linux64]
      noarch: generic
      string: {{ origin }}_h{{ PKG_HASH }}_{{ number }}
      force_use_keys: *variant_keys
      include_recipe: false
      activate_in_script: false
    requirements:
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
        - julia >=1.10,<2
    # The test installs Julia, which is large, so it runs only on request.
    test:
      requires:
        - {{ compiler("c") }}  # [device != "cpu"]
      files:
        - tests/compute.jl
        - tests/with-driver.sh
      commands:
        - bash tests/with-driver.sh julia tests/compute.jl  # [environ.get("MXFORGE_TEST_JULIA")]

  # The last two are empty. `conda update` would prefer the CPU and OpenBLAS, unless one of
  # these holds the environment on its flavour.
  - name: libmxnet-gpu
    build:
      skip: {{ device == "cpu" }}
      noarch: generic
      number: {{ build_number }}
      string: hold_{{ build_number }}
      include_recipe: false
    requirements:
      run:
        - libmxnet {{ version }} cuda*
    test:
      commands:
        - ls "$PREFIX"/conda-meta/libmxnet-*-cuda*.json  # [linux]
    about: &holder
      home: https://mxnet.apache.org
      license: Apache-2.0
      summary: Holds an environment on one flavour of libmxnet

  - name: libmxnet-mkl
    build:
      skip: {{ blas != "mkl" }}
      noarch: generic
      number: {{ build_number }}
      string: hold_{{ build_number }}
      include_recipe: false
    requirements:
      run:
        - libmxnet {{ version }} *_mkl_*
    test:
      commands:
        - ls "$PREFIX"/conda-meta/libmxnet-*_mkl_*.json  # [linux]
    about: *holder

about:
  home: https://mxnet.apache.org
{% if origin == "prebuilt" %}
  # With the projects that Apache's wheel has compiled in. Its NOTICE lists them.
  license: Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND IJG AND Libpng AND libtiff AND Zlib AND {{ "JasPer-2.0" if win else "BSL-1.0 AND LGPL-3.0-or-later AND MPL-2.0" }}
{% else %}
  license: Apache-2.0
{% endif %}
  license_file: stage/licenses/
  summary: Apache MXNet, a deep learning library, for C, C++, Python and Julia
  dev_url: https://github.com/apache/mxnet

extra:
  feedstock-name: mxnet
  recipe-maintainers:
    - mxforge
