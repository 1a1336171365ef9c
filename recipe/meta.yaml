{% set build_number = 0 %}

{# Settle each option as site_scons/mxforge/config does; `environ` holds the variant's keys. #}
{% set options = load_file_data("options.yaml", from_recipe_dir=True) %}
{% set releases = load_file_data("releases.yaml", from_recipe_dir=True)["releases"] %}
{% set spellings = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"} %}
{% set asked = {} %}
{% set value = {} %}
{% set faults = [] %}
{% for key, option in options.items() %}
  {% set text = environ.get(key, "auto") | string | trim | lower %}
  {% set text = spellings.get(text, text) if option.get("choices") == "switch" else text %}
  {% set choices = ["true", "false"] if option.get("choices") == "switch" else option.get("choices") or [text] %}
  {% if text != "auto" and text not in choices %}
    {% set _ = faults.append("'%s' is not a value of %s. Choose from: %s." % (text, key, choices | join(", "))) %}
  {% endif %}
  {% set _ = asked.update({key: text} if text != "auto" else {}) %}
  {% set _ = value.update({key: asked.get(key, option.default)}) %}
{% endfor %}
{% set release = {} %}
{% for row in releases if row.target_platform == value.target_platform and row.origin == value.origin and value.device in row.devices and value.blas in row.blas %}
  {% set _ = release.update(row) %}
{% endfor %}
{% if releases and not release and not faults %}
  {% set _ = faults.append("There is no MXNet for target_platform=%(target_platform)s, origin=%(origin)s, device=%(device)s, blas=%(blas)s. See releases.yaml." % value) %}
  {% set _ = faults.extend(releases | selectattr("target_platform", "eq", value.target_platform) | selectattr("origin", "eq", value.origin) | map(attribute="limits", default="")) %}
{% endif %}
{% for key, text in asked.items() %}
  {% if options[key].get("cuda_only") and value.device == "cpu" and text != "false" %}
    {% set _ = faults.append("%s=%s needs CUDA. Use the cuda11 variant, or leave %s out." % (key, text, key)) %}
  {% elif release.get("fixed", {}).get(key, text) != text %}
    {% set reason = "on %(target_platform)s. %(limits)s Leave" % release if release.origin == "source" else "with origin=prebuilt. Build from source, or leave" %}
    {% set _ = faults.append("%s=%s cannot be honoured %s %s out." % (key, text, reason, key)) %}
  {% endif %}
{% endfor %}
{% set is_windows = value.get("target_platform") == "win-64" %}
{% set is_cross = is_windows and build_platform != "win-64" %}
{% if is_cross and value.origin == "source" %}
  {% set _ = faults.append("target_platform=win-64 with origin=source needs MSVC, which runs only on Windows. Build it there, or add the prebuilt variant.") %}
{% endif %}
{% set _ = value.update(release.get("fixed", {})) %}
{# Jinja cannot raise, but it reports the name of a template that it does not find. #}
{% if faults and "device" in environ %}
  {% include "In the variant files: " ~ faults | join(" ") %}
{% endif %}

{% set version = release.get("version", "0") %}
{% set flavour = [value.get("device"), value.get("blas"), value.get("origin")] | join("_") %}
{% set is_cuda = value.get("device", "cpu") != "cpu" %}
{% set is_mkl = value.get("blas") == "mkl" %}
{% set is_compiled = value.get("origin") == "source" %}
{# The solver takes the highest number: CPU before CUDA, then OpenBLAS, then the makers' binary. #}
{% set ranked_number = build_number + (0 if is_cuda else 400) + (0 if is_mkl else 200) + (0 if is_compiled else 100) %}
{# Only the graph reads most keys, so conda-build would leave them out of the hash. #}
{% set hashed_keys = "- " ~ options | join("\n- ") %}
{% set root = environ.get("MXFORGE_ROOT") or environ.get("FEEDSTOCK_ROOT") or ".." %}

{% set libraries = ["mkl" if is_mkl else "libopenblas"] %}
{% set _ = libraries.extend(["vcomp14" if is_windows else "libgomp"] if value.get("use_openmp") == "true" else []) %}
{% set cuda_libraries = [] %}
{% if is_cuda %}
  {% set _ = cuda_libraries.append("cudatoolkit %s.*" % value.cuda_version) %}
  {% set _ = cuda_libraries.extend(["cudnn 8.*"] if value.use_cudnn == "true" else []) %}
  {% set _ = cuda_libraries.extend(["nccl 2.*"] if value.use_nccl == "true" else []) %}
{% endif %}
{% set has_opencv = is_compiled and value.get("use_opencv") == "true" %}
{# The variant's compiler keys describe Linux. #}
{% set windows_compiler = "gxx_win-64 14.*" if is_cross else "vs2022_win-64" %}
{% set on_windows = is_windows and not is_cross %}
{% set install = "install.bat" if on_windows else "install.sh" %}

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
  - path: .
    folder: recipe

build:
  number: {{ ranked_number }}
  force_use_keys:
    {{ hashed_keys | indent(4) }}
  script_env:
    - {{ ("MXFORGE_START=" ~ environ.get("PWD", "")) | tojson }}
{% for name in environ if name in ["SCONSFLAGS", "MXNET_SOURCE", "CUDA_HOME", "CUDA_PATH", "CUDNN_PATH", "MKLROOT", "MXFORGE_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PIP_CONFIG_FILE", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_CERT", "PIP_CLIENT_CERT", "PIP_PROXY", "PIP_TRUSTED_HOST", "PIP_DEFAULT_TIMEOUT"] %}
    - {{ name }}
{% endfor %}
{% for name in environ if name in ["MXFORGE_MEMORY", "MXFORGE_PCH", "MXFORGE_NVCC_THREADS", "MXFORGE_CCACHE", "MXFORGE_SHARD"] or name.startswith(("CCACHE_", "DISTCC_")) %}
    - {{ name }}
{% endfor %}

requirements:
  build:
{% if is_windows %}
    - {{ windows_compiler }}
{% else %}
    - {{ compiler("c") }}
    - {{ compiler("cxx") }}
    - {{ stdlib("c") }}
    - patchelf
{% endif %}
    - python 3.13.*
    - pip
    - scons >=4.10,<5
    - filelock
    - jinja2
    - {{ "m2-patch" if on_windows else "patch" }}
    - psutil
    - py-lief
    - pyelftools
    - pyyaml
    - rich
{% if is_compiled and not is_windows %}
    - ccache >=4.8
{% endif %}
{% if is_compiled and value.use_onednn == "true" %}
    - cmake
    - ninja
{% endif %}
  host:
{% for library in libraries + cuda_libraries %}
    - {{ library }}
{% endfor %}
{% if is_compiled %}
    - {{ "mkl-devel" if is_mkl else "openblas" }}
{% endif %}
{% if has_opencv %}
    - libopencv {{ libopencv }}.* headless*
{% endif %}

outputs:
  - name: libmxnet
    script: {{ install }}
    build:
      number: {{ ranked_number }}
      string: {{ flavour }}_h{{ PKG_HASH }}_{{ ranked_number }}
      force_use_keys:
        {{ hashed_keys | indent(8) }}
      # No file needs the prefix written into it, so installing can hard-link the library.
      detect_binary_files_with_prefix: false
      missing_dso_whitelist:
        - "*/libcuda.so.1"
{% if is_windows %}
        # vcomp14 has it in small letters, and conda-build minds the case where Windows does not.
        - "*/VCOMP140.DLL"
{% endif %}
{% if is_windows and not is_compiled %}
      # Any version serves the makers' DLL, and asking for the newest would shut out older NumPy.
      ignore_run_exports:
        - vcomp14
{% endif %}
    requirements:
      build:
{% if not is_windows %}
        - {{ compiler("cxx") }}
        - {{ stdlib("c") }}
{% elif is_compiled %}
        - {{ windows_compiler }}
{% endif %}
      host:
{% for library in libraries + cuda_libraries %}
        - {{ library }}
{% endfor %}
{% if has_opencv %}
        - libopencv {{ libopencv }}.* headless*
{% endif %}
      run:
{% if is_mkl %}
        - mkl {{ mkl }}.*
{% endif %}
{% for library in libraries if is_windows and library != "mkl" %}
        - {{ library }}
{% endfor %}
{% for library in cuda_libraries %}
        - {{ library }}
{% endfor %}
{% if is_mkl %}
      run_constrained:
        # NumPy then shares the BLAS and its threads.
        - libblas * *mkl
{% endif %}
    test:
{% if on_windows %}
      requires:
        - python
{% endif %}
      files:
        - tests/
      commands:
{% if on_windows %}
        - python tests/libmxnet_dll.py
{% elif is_cross %}
        # No Windows program runs here, so this is a cross build's only package test.
        - cd "$PREFIX/Library/bin" && ls libmxnet.dll openblas.dll vcomp140.dll
{% else %}
        - bash tests/libmxnet.sh {{ value.get("blas") }}
{% endif %}

  - name: mxnet
    script: {{ install }}
    build:
      noarch: python
      number: {{ build_number }}
      string: py_{{ value.get("origin") }}_{{ build_number }}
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
{% if is_cuda %}
        - {{ compiler("c") }}
{% endif %}
      files:
        - tests/
      commands:
        - pip check
        - {{ "" if is_windows else "bash tests/with-driver.sh " }}python tests/train.py
{% endif %}

  - name: mxnet-cpp-dev
    script: {{ install }}
    build:
      number: {{ ranked_number }}
      string: {{ flavour }}_h{{ PKG_HASH }}_{{ ranked_number }}
      force_use_keys:
        {{ hashed_keys | indent(8) }}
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
{% if is_windows %}
        - {{ windows_compiler }}
{% else %}
        - {{ compiler("cxx") }}
        - {{ stdlib("c") }}
{% endif %}
      files:
        - tests/
      commands:
        - {{ "call tests\\mxnet-cpp-dev.bat" if is_windows else "bash tests/mxnet-cpp-dev.sh" }}
{% endif %}

  - name: mxnet-cpp-examples
    script: {{ install }}
    build:
      number: {{ ranked_number }}
      string: {{ flavour }}_h{{ PKG_HASH }}_{{ ranked_number }}
      force_use_keys:
        {{ hashed_keys | indent(8) }}
{% if is_cross %}
      # conda-build takes MinGW's sysroot for Windows itself.
      missing_dso_whitelist:
        - "*/KERNEL32.dll"
{% endif %}
    requirements:
      build:
{% if is_windows %}
        - {{ windows_compiler }}
{% else %}
        - {{ compiler("cxx") }}
        - {{ stdlib("c") }}
{% endif %}
      host:
        - {{ pin_subpackage("libmxnet", exact=True) }}
{% if is_mkl and has_opencv %}
        # This is solved before libmxnet exists to constrain it, and OpenCV would bring OpenBLAS.
        - libblas * *mkl
{% endif %}
      run:
        - {{ pin_subpackage("libmxnet", exact=True) }}
{% if not is_cross %}
    test:
{% if is_cuda %}
      requires:
        - {{ compiler("c") }}
{% endif %}
      files:
        - tests/
      commands:
{% if is_windows %}
        - mxnet-example-{{ "test_kvstore" if value.cpp_package == "upstream" else "mlp" }}
{% else %}
        - bash tests/with-driver.sh bash tests/mxnet-cpp-examples.sh {{ value.get("cpp_package") }}
{% endif %}
{% endif %}

about:
  home: https://mxnet.apache.org
  license: Apache-2.0
  license_file: stage/licenses/
  summary: Apache MXNet, a deep learning library, for C, C++ and Python
  dev_url: https://github.com/apache/mxnet

extra:
  feedstock-name: mxnet
  recipe-maintainers:
    - mxforge
