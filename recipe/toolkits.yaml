# The CUDA toolkits, one for each value of `device` but cpu. config/toolkits.py describes each key.
# After a change, run tools/rerender.
cuda11:
  versions: ["11.2", "11.3", "11.4", "11.5", "11.6", "11.7", "11.8"]
  default_version: "11.8"
  # conda-forge has no nvcc before 12.
  compiler: debian
  host_compiler: GCC 11 for CUDA 11.8, or GCC 10 for an earlier CUDA
  packages: [cudatoolkit VERSION.*]
  cudnn: 8.*
  libraries: [libcudart.so.11.0, libcublas.so.11, libcufft.so.10, libcurand.so.10, libcusolver.so.11, libnvToolsExt.so.1]
  nvrtc: libnvrtc.so.11.2
  architectures: [35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90]
  added_in: {87: "11.4", 89: "11.8", 90: "11.8"}
  default_architectures: [50, 60, 70, 80, 86, 90]

cuda12:
  experimental: true
  # Later ones are not packaged beside cuDNN 8, and cuDNN 9 lacks functions that MXNet calls.
  versions: ["12.0", "12.1", "12.2", "12.3", "12.4", "12.5", "12.6"]
  default_version: "12.4"
  compiler: conda
  host_compiler: GCC 11 or 12
  packages: [cuda-version VERSION.*]
  development_packages: [cuda-cudart-dev, cuda-driver-dev, cuda-nvrtc-dev, cuda-nvtx-dev, cuda-profiler-api, libcublas-dev, libcufft-dev, libcurand-dev, libcusolver-dev]
  cudnn: 8.9.*
  libraries: [libcudart.so.12, libcublas.so.12, libcufft.so.11, libcurand.so.10, libcusolver.so.11, libnvToolsExt.so.1]
  nvrtc: libnvrtc.so.12
  architectures: [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90]
  default_architectures: [50, 60, 70, 80, 86, 90]
  forced_headers: [mxforge_cuda12.h]
