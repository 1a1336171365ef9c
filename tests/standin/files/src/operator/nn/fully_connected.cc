#include "./fully_connected-inl.h"

// Here, not in c_api/, since mxnet/base.h takes seconds to compile.
int MXGetVersion(int* out) {
  *out = MXNET_VERSION;
  return 0;
}

extern "C" const char* StandinDescription() { return "A dense layer." ADD_FILELINE; }

STANDIN_CHECK(gemm) {
  mshadow::Stream<mshadow::cpu> stream;
  return standin::FullyConnected(out, &stream);
}

STANDIN_CHECK(index_bytes) {
  out[0] = sizeof(mshadow::index_t);
  return 1;
}

STANDIN_CHECK(half) {
  volatile float third = 1.0f / 3;
  out[0] = static_cast<float>(mshadow::half::half_t(static_cast<float>(third)));
  return 1;
}

STANDIN_CHECK(failed_check_throws) {
  try {
    CHECK(out == nullptr);
  } catch (const dmlc::Error&) {
    out[0] = 1;
  }
  return 1;
}
