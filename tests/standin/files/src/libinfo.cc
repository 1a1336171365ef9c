// The real headers derive these values from the compiler's command line.
#include <mxnet/libinfo.h>

namespace {

#ifdef __SSE__
constexpr bool kSse = true;
#else
constexpr bool kSse = false;
#endif
#ifdef __SSE2__
constexpr bool kSse2 = true;
#else
constexpr bool kSse2 = false;
#endif
#ifdef __SSE3__
constexpr bool kSse3 = true;
#else
constexpr bool kSse3 = false;
#endif
#ifdef __AVX__
constexpr bool kAvx = true;
#else
constexpr bool kAvx = false;
#endif
#ifdef NDEBUG
constexpr bool kDebug = false;
#else
constexpr bool kDebug = true;
#endif

const LibFeature kFeatures[] = {
    {"CUDA", MXNET_USE_CUDA},
    {"CUDNN", MXNET_USE_CUDNN},
    {"NCCL", MXNET_USE_NCCL},
    {"CUDA_RTC", MXNET_ENABLE_CUDA_RTC},
    {"TENSORRT", MXNET_USE_TENSORRT},
    {"CPU_SSE", kSse},
    {"CPU_SSE2", kSse2},
    {"CPU_SSE3", kSse3},
    {"CPU_AVX", kAvx},
    {"OPENMP", MXNET_USE_OPENMP},
    {"F16C", MXNET_USE_F16C},
    {"BLAS_OPEN", MXNET_USE_BLAS_OPEN},
    {"BLAS_ATLAS", MXNET_USE_BLAS_ATLAS},
    {"BLAS_MKL", MXNET_USE_BLAS_MKL},
    {"BLAS_APPLE", MXNET_USE_BLAS_APPLE},
    {"LAPACK", MXNET_USE_LAPACK},
    {"MKLDNN", MXNET_USE_MKLDNN},
    {"OPENCV", MXNET_USE_OPENCV},
    {"CAFFE", MXNET_USE_CAFFE},
    {"DIST_KVSTORE", MXNET_USE_DIST_KVSTORE},
    {"CXX14", __cplusplus >= 201402L},
    {"INT64_TENSOR_SIZE", MXNET_USE_INT64_TENSOR_SIZE},
    {"SIGNAL_HANDLER", MXNET_USE_SIGNAL_HANDLER},
    {"DEBUG", kDebug},
    {"TVM_OP", MXNET_USE_TVM_OP},
};

}  // namespace

int MXLibInfoFeatures(const LibFeature** features, size_t* size) {
  *features = kFeatures;
  *size = sizeof kFeatures / sizeof *kFeatures;
  return 0;
}
