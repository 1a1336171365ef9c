// Prints the seconds that one of two things takes:
//   scaling load LAYERS   loading a residual network of that many layers
//   scaling gpus COUNT    five calls of a predictor on each of that many GPUs, all at once
#include <mxnet-cpp/operator.h>
#include <mxnet-cpp/predictor.h>

#include <thread>

#include "contestant.h"

using namespace mxnet::cpp;

NDArray Ones(const Shape& shape) {
  return NDArray(std::vector<float>(shape.Size(), 1), shape, Context::cpu());
}

double SecondsToLoad(int layers) {
  const int kLayersInABlock = 4, kChannels = 4;
  std::map<std::string, NDArray> weights;
  Symbol net("data");
  for (int block = 0; block < layers / kLayersInABlock; ++block) {
    const std::string name = std::to_string(block);
    Operator convolution("Convolution");
    convolution.SetParam("kernel", Shape(1, 1)).SetParam("num_filter", kChannels);
    const Symbol image = convolution(net).CreateSymbol("conv" + name);
    const Symbol branch = Operator("BatchNorm")(image).CreateSymbol("norm" + name);
    net = Operator("Activation").SetParam("act_type", "relu")(branch + net).CreateSymbol();
  }
  for (const std::string& name : net.ListInputs()) {
    const bool is_kernel = name.find("weight") != name.npos;
    weights[name] = Ones(is_kernel ? Shape(kChannels, kChannels, 1, 1) : Shape(kChannels));
  }
  weights.erase("data");
  const double started = Now();
  const inference::Predictor predictor(net, weights);
  return Now() - started;
}

double SecondsOnGpus(int count) {
  const Symbol net = Operator("dot")(Symbol("data"), Symbol("w")).CreateSymbol();
  const NDArray matrix = Ones(Shape(8, 8));
  std::vector<inference::Predictor> predictors;
  for (int gpu = 0; gpu < count; ++gpu) {
    predictors.push_back(inference::Predictor(net, {{"w", matrix}}, Context::gpu(gpu)));
    predictors.back().Predict(matrix);
  }
  const double started = Now();
  std::vector<std::thread> callers;
  for (const inference::Predictor& predictor : predictors) {
    callers.emplace_back([&] {
      for (int call = 0; call < 5; ++call) predictor.Predict(matrix);
    });
  }
  for (std::thread& caller : callers) caller.join();
  return Now() - started;
}

int main(int, char** argv) {
  const int amount = std::stoi(argv[2]);
  if (argv[1] == std::string("gpus")) {
    std::cout << SecondsOnGpus(amount) << std::endl;
  } else {
    SecondsToLoad(40);  // The library sets itself up at the first.
    std::cout << SecondsToLoad(amount) << std::endl;
  }
}
