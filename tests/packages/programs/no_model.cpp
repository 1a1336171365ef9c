#include <mxnet-cpp/predictor.h>

#ifndef MXNET_CPP_PRECOMPILED
#error "MXNet::predictor should bring the compiled predictor"
#endif

int main() {
  try {
    mxnet::cpp::inference::Predictor predictor("absent");
  } catch (const dmlc::Error& error) {
    std::cout << error.what() << '\n';
  }
}
