# The CUDA toolkits, one for each value of `device` but cpu. config/toolkits.py describes each key.
# After a change, run tools/rerender.
cuda11:
  versions: ["11.2", "11.3", "11.4", "11.5", "11.6", "11.7", "11.8"]
  default_version: "11.8"
  # conda-forge has no nvcc before 12.
  compiler: debian
  host_compiler: >-
    Set CXX (cxx_compiler_version in a variant file) to GCC 11 for CUDA 11.8, or GCC 10 for an
    earlier CUDA.
  packages: [cudatoolkit VERSION.*]
  headers: &headers [cuda.h, cublas_v2.h, cufft.h, curand.h, cusolverDn.h, cub/cub.cuh, thrust/version.h, nvToolsExt.h]
  macros: &macros {MXNET_USE_NVTX: 1}
  libraries: [libcudart.so.11.0, libcublas.so.11, libcufft.so.10, libcurand.so.10, libcusolver.so.11, libnvToolsExt.so.1]
  nvrtc: libnvrtc.so.11.2
  architectures: [35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90]
  added_in: {87: "11.4", 89: "11.8", 90: "11.8"}
  default_architectures: [50, 60, 70, 80, 86, 90]
  stable_names_in: ["11.8"]
  platforms:
    win-64:
      compiler: nvidia
      host_compiler: >-
        Use MSVC 14.29, the package vs2019_win-64, which Visual Studio 2022 offers as its v142 build
        tools (vcvars64.bat -vcvars_ver=14.29). No nvcc 11 accepts 14.40 or later.
      unfit_hosts:
        "19.28": MXNet's CUDA files fail on its <random> header (apache/mxnet 20206)
      # NVTX is no part of the toolkit there.
      headers: [cuda.h, cublas_v2.h, cufft.h, curand.h, cusolverDn.h, cub/cub.cuh, thrust/version.h]
      macros: {}
      libraries: [cudart.lib, cublas.lib, cufft.lib, curand.lib, cusolver.lib]
      nvrtc: nvrtc.lib
      # Upstream makes a DLL for each architecture, and ours is one DLL, which must stay under
      # 2 GB. These serve GeForce cards from the 10 series on.
      default_architectures: [61, 75, 86]
      stable_names_in: []

cuda12:
  experimental: true
  # Later ones are not packaged beside cuDNN 8, and cuDNN 9 lacks functions that MXNet calls.
  versions: ["12.0", "12.1", "12.2", "12.3", "12.4", "12.5", "12.6"]
  default_version: "12.4"
  compiler: conda
  host_compiler: Set CXX (cxx_compiler_version in a variant file) to GCC 11 or 12.
  packages: [cuda-version VERSION.*]
  development_packages: [cuda-cudart-dev, cuda-driver-dev, cuda-nvrtc-dev, cuda-nvtx-dev, cuda-profiler-api, libcublas-dev, libcufft-dev, libcurand-dev, libcusolver-dev]
  headers: *headers
  macros: *macros
  libraries: [libcudart.so.12, libcublas.so.12, libcufft.so.11, libcurand.so.10, libcusolver.so.11, libnvToolsExt.so.1]
  nvrtc: libnvrtc.so.12
  architectures: [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90]
  default_architectures: [50, 60, 70, 80, 86, 90]
  stable_names_in: ["12.4"]
  forced_headers: [mxforge_cuda12.h]
