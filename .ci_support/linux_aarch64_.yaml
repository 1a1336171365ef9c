blas:
- openblas
c_compiler:
- gcc
c_compiler_version:
- '11'
c_stdlib:
- sysroot
c_stdlib_version:
- '2.17'
channel_sources:
- conda-forge
channel_targets:
- conda-forge main
cpp_package:
- auto
cuda_arch:
- auto
cuda_compiler:
- cuda-nvcc
cuda_version:
- auto
cxx_compiler:
- gxx
cxx_compiler_version:
- '11'
debug:
- auto
device:
- cpu
docker_image:
- condaforge/linux-anvil-aarch64:alma9
int64_tensors:
- auto
libopencv:
- '4.10'
mkl:
- '2025'
origin:
- prebuilt
target_platform:
- linux-aarch64
use_cuda_rtc:
- auto
use_cudnn:
- auto
use_f16c:
- auto
use_lapack:
- auto
use_nccl:
- auto
use_onednn:
- auto
use_opencv:
- auto
use_openmp:
- auto
use_sse:
- auto
