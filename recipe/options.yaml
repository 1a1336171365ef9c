# Every variant key. meta.yaml, `mxforge build`, `scons -h` and docs/variants.md all read this.
#
#   choices      the allowed values; "switch" stands for true and false
#   compiled_in  a prebuilt library has it fixed, at the value in releases.yaml
#   cuda_only    means something only on a CUDA device
#
# Every key also takes "auto", as conda_build_config.yaml does: it means `default`, or whatever a
# prebuilt library has. That is how a request is told apart from a default.
device:
  help: What the library computes on
  choices: [cpu, cuda11]
  default: cpu
origin:
  help: Compile libmxnet from source, or take the makers' wheel
  choices: [source, prebuilt]
  default: source
blas:
  help: The BLAS and LAPACK library
  choices: [openblas, mkl]
  default: openblas
target_platform:
  help: The conda platform of the packages
  choices: [linux-64, win-64]
  default: linux-64
cpp_package:
  help: Whose C++ frontend and examples to package; upstream means the source tree's
  choices: [mxforge, upstream]
  default: mxforge
  compiled_in: true
cuda_version:
  help: The CUDA toolkit's version
  choices: ["11.2", "11.3", "11.4", "11.5", "11.6", "11.7", "11.8"]
  default: "11.8"
  cuda_only: true
cuda_arch:
  help: GPU architectures, as one string such as "8.0 sm_86 90+PTX"
  default: 5.0 6.0 7.0 8.0 8.6+PTX
  compiled_in: true
  cuda_only: true
use_cudnn:
  help: Convolutions and recurrent layers through cuDNN 8
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
use_nccl:
  help: The NCCL key-value store, for several GPUs
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
use_cuda_rtc:
  help: Runtime compilation and kernel fusion; the library then needs a driver to load
  choices: switch
  default: "true"
  compiled_in: true
  cuda_only: true
use_lapack:
  help: The linear-algebra operators
  choices: switch
  default: "true"
  compiled_in: true
use_openmp:
  help: Several threads within one CPU operator
  choices: switch
  default: "true"
  compiled_in: true
use_opencv:
  help: Image decoding, the image iterators and im2rec
  choices: switch
  default: "true"
  compiled_in: true
use_onednn:
  help: oneDNN's CPU kernels, built from the source tree's own copy
  choices: switch
  default: "false"
  compiled_in: true
use_sse:
  help: SSE3 instructions
  choices: switch
  default: "true"
  compiled_in: true
use_f16c:
  help: F16C instructions for float16; the library then needs a processor with AVX and F16C
  choices: switch
  default: "false"
  compiled_in: true
int64_tensors:
  help: Tensors of more than 2^31 elements
  choices: switch
  default: "false"
  compiled_in: true
debug:
  help: Debug information and checks, without optimisation
  choices: switch
  default: "false"
  compiled_in: true
