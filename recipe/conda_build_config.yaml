# One value per key, never a matrix: each command then renders exactly one build.
# Keep to block lists, since conda-build reads [brackets] as a selector.

# The options, which options.yaml describes.
device:
  - cpu
origin:
  - source
blas:
  - openblas
cpp_package:
  - auto
cuda_version:
  - auto
cuda_arch:
  - auto
use_cudnn:
  - auto
use_nccl:
  - auto
use_cuda_rtc:
  - auto
use_lapack:
  - auto
use_openmp:
  - auto
use_opencv:
  - auto
use_onednn:
  - auto
use_sse:
  - auto
use_f16c:
  - auto
int64_tensors:
  - auto
debug:
  - auto

# The pins. After a change, correct `is_usual` in meta.yaml.
# nvcc 11.8 refuses any GCC after 11.
c_compiler:
  - gcc
c_compiler_version:
  - "11"
cxx_compiler:
  - gxx
cxx_compiler_version:
  - "11"
# Only cuda12 uses it, at the version of the option cuda_version.
cuda_compiler:
  - cuda-nvcc
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.17"

mkl:
  - "2025"
# MXNet 1.9.1 is known to compile with 4.9, but that cannot be installed beside this MKL.
libopencv:
  - "4.10"
