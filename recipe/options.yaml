# Every option. Name a new one in conda_build_config.yaml and meta.yaml too, and run tools/rerender.
#
#   choices      the allowed values, or the name of a list: switch, devices, platforms, cuda_versions
#   compiled_in  a prebuilt library has it fixed, at the value in releases.yaml
#   cuda_only    it means something only on a CUDA device
#   needs        a switch that must be on when this one is
#   effects      for each value, or `otherwise`: MXNet's macros, and the feature that it then reports
#
# Every key also takes "auto": it means `default`, or whatever a prebuilt library has.
# A macro that upstream leaves undefined when it is off stays so, since its code may use #ifdef.
device:
  help: What the library computes on
  choices: devices
  default: cpu
  effects:
    cpu:
      macros: {MSHADOW_USE_CUDA: 0}
    otherwise:
      feature: CUDA
      macros: {MSHADOW_USE_CUDA: 1, MXNET_USE_CUDA: 1, MSHADOW_FORCE_STREAM: 1}
origin:
  help: Compile libmxnet from source, or take it from Apache's wheel
  choices: [source, prebuilt]
  default: source
blas:
  help: The BLAS and LAPACK library
  choices: [openblas, mkl]
  default: openblas
  effects:
    openblas:
      feature: BLAS_OPEN
      macros: {MSHADOW_USE_CBLAS: 1, MSHADOW_USE_MKL: 0, MXNET_USE_BLAS_OPEN: 1}
    mkl:
      feature: BLAS_MKL
      macros: {MSHADOW_USE_CBLAS: 0, MSHADOW_USE_MKL: 1, MXNET_USE_BLAS_MKL: 1}
target_platform:
  help: The conda platform of the packages; by default this machine's
  choices: platforms
  default: linux-64
cpp_package:
  help: Whose C++ frontend and examples to package; upstream means the source tree's
  choices: [mxforge, upstream]
  default: mxforge
  compiled_in: true
cuda_version:
  help: The CUDA toolkit's version; by default 11.8 for cuda11 and 12.4 for cuda12
  choices: cuda_versions
  cuda_only: true
cuda_arch:
  help: >-
    GPU architectures, as one string such as "8.0 sm_86 90+PTX"; by default 5.0, 6.0, 7.0, 8.0, 8.6
    and, where the toolkit has it, 9.0, with PTX for the newest; on Windows 6.1, 7.5 and 8.6+PTX
  compiled_in: true
  cuda_only: true
use_cudnn:
  help: Convolutions and recurrent layers through cuDNN 8
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
  effects:
    "true": {feature: CUDNN, macros: {MSHADOW_USE_CUDNN: 1}}
use_nccl:
  help: The NCCL key-value store, for several GPUs
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
  effects:
    "true": {feature: NCCL, macros: {MXNET_USE_NCCL: 1}}
    otherwise: {macros: {MXNET_USE_NCCL: 0}}
use_cuda_rtc:
  help: Runtime compilation and kernel fusion; the library then needs a driver to load
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
  effects:
    "true": {feature: CUDA_RTC, macros: {MXNET_ENABLE_CUDA_RTC: 1}}
use_lapack:
  help: The linear-algebra operators
  choices: switch
  default: "true"
  compiled_in: true
  effects:
    "true": {feature: LAPACK, macros: {MXNET_USE_LAPACK: 1}}
use_openmp:
  help: Several threads within one CPU operator
  choices: switch
  default: "true"
  compiled_in: true
  effects:
    "true": {feature: OPENMP, macros: {MXNET_USE_OPENMP: 1, MXNET_USE_OPERATOR_TUNING: 1}}
use_opencv:
  help: Image decoding, the image iterators and im2rec
  choices: switch
  default: "true"
  compiled_in: true
  effects:
    "true": {feature: OPENCV, macros: {MXNET_USE_OPENCV: 1}}
    otherwise: {macros: {MXNET_USE_OPENCV: 0}}
use_onednn:
  help: oneDNN's CPU kernels, built from the source tree's own copy
  choices: switch
  default: "false"
  compiled_in: true
  effects:
    "true": {feature: MKLDNN, macros: {MXNET_USE_MKLDNN: 1}}
use_sse:
  help: SSE3 instructions
  choices: switch
  default: "true"
  compiled_in: true
  effects:
    "true": {feature: CPU_SSE3, macros: {MSHADOW_USE_SSE: 1}}
    otherwise: {macros: {MSHADOW_USE_SSE: 0}}
use_f16c:
  help: F16C instructions for float16; the library then needs a processor with AVX and F16C
  choices: switch
  default: "false"
  compiled_in: true
  needs: use_sse
  effects:
    # Left undefined, the macro is on for the host compiler and off for nvcc, as it must be.
    "true": {feature: F16C}
    otherwise: {macros: {MSHADOW_USE_F16C: 0}}
int64_tensors:
  help: Tensors of more than 2^31 elements
  choices: switch
  default: "false"
  compiled_in: true
  effects:
    "true": {feature: INT64_TENSOR_SIZE, macros: {MSHADOW_INT64_TENSOR_SIZE: 1}}
    otherwise: {macros: {MSHADOW_INT64_TENSOR_SIZE: 0}}
debug:
  help: Debug information and checks, without optimisation
  choices: switch
  default: "false"
  compiled_in: true
  effects:
    "true": {feature: DEBUG}
    otherwise: {macros: {NDEBUG: 1}}
