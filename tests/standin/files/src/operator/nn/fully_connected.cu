#include "./fully_connected-inl.h"

STANDIN_CHECK(gpu_gemm) {
  mshadow::InitTensorEngine<mshadow::gpu>(0);
  auto* stream = mshadow::NewStream<mshadow::gpu>(true, MSHADOW_USE_CUDNN, 0);
  const int count = standin::FullyConnected(out, stream);
  mshadow::DeleteStream(stream);
  return count;
}
