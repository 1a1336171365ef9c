# The flags of MXNet's own CMake build on x86-64 Linux, with OpenBLAS and otherwise its defaults;
# with CUDA, NCCL is on too. They are from its build files of commits near 1.9.1. -DX is written as
# -DX=1, which means the same.
g++: -std=gnu++11 -O3 -fPIC -fopenmp -msse3 -mf16c -Wall -Wno-unknown-pragmas -Wno-sign-compare
nvcc: -std=c++11 -O3 -Xcompiler=-fPIC -Xfatbin=-compress-all
every file: >
  -DNDEBUG=1 -DDMLC_USE_CXX11=1 -DDMLC_MODERN_THREAD_LOCAL=0 -DDMLC_LOG_STACK_TRACE_SIZE=0
  -DDMLC_LOG_FATAL_THROW=1 -DDMLC_CORE_USE_CMAKE=1 -D__USE_XOPEN2K8=1
  -Iinclude -Isrc -I3rdparty/tvm/nnvm/include -I3rdparty/tvm/include -I3rdparty/dmlc-core/include
  -I3rdparty/dlpack/include -I3rdparty/mshadow
dmlc-core: >
  -DDMLC_USE_HDFS=0 -DDMLC_USE_S3=0 -DDMLC_USE_AZURE=0 -D_XOPEN_SOURCE=700 -D_POSIX_SOURCE=1
  -D_POSIX_C_SOURCE=200809L -D_DARWIN_C_SOURCE=1
mxnet: >
  -DMSHADOW_IN_CXX11=1 -DMSHADOW_INT64_TENSOR_SIZE=0 -DMSHADOW_USE_SSE=1 -DMSHADOW_USE_CBLAS=1
  -DMSHADOW_USE_MKL=0 -DMXNET_USE_BLAS_OPEN=1 -DMXNET_USE_LAPACK=1 -DMXNET_USE_OPENMP=1
  -DMXNET_USE_OPERATOR_TUNING=1 -DMXNET_USE_OPENCV=1 -DMXNET_USE_MKLDNN=1 -DMXNET_USE_INTGEMM=1
  -DMXNET_USE_SIGNAL_HANDLER=1 -I3rdparty/mkldnn/include -I3rdparty/intgemm
cpu: -DMSHADOW_USE_CUDA=0
cuda: >
  -DMSHADOW_USE_CUDA=1 -DMXNET_USE_CUDA=1 -DMSHADOW_FORCE_STREAM=1 -DMSHADOW_USE_CUDNN=1
  -DUSE_CUDNN=1 -DMXNET_USE_NCCL=1 -DMXNET_ENABLE_CUDA_RTC=1 -DMXNET_USE_NVTX=1
link: -fopenmp -pthread -ldl -lrt -lm
library: -shared -Wl,-soname,libmxnet.so
program: ""
onednn: >
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DDNNL_LIBRARY_TYPE=STATIC
  -DDNNL_BUILD_TESTS=OFF -DDNNL_BUILD_EXAMPLES=OFF -DDNNL_ARCH_OPT_FLAGS=
  -DDNNL_ENABLE_JIT_PROFILING=OFF -DDNNL_ENABLE_CONCURRENT_EXEC=ON -DDNNL_CPU_RUNTIME=OMP
