// A plugin that loads a model, predicts, and frees everything. host.cpp runs it.
#define MXNET_CPP_NO_SETENV
#include <mxnet-cpp/predictor.h>

using namespace mxnet::cpp;

extern "C" void Predict() {
  // The first is planned, the second has constants to fold, and the third goes the general way.
  for (const std::string model : {"small", "folded", "mask"}) {
    const NDArray input = NDArray::LoadToMap(model + "-calls.params").at("0/in/data");
    inference::Predictor(model).Predict(input);
  }
}
