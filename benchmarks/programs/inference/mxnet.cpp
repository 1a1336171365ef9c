// The contestants on libmxnet: "predictor", "lowest-latency" and "executor".
// OMP_NUM_THREADS sets their threads, so that the predictor has its default options.
#include <mxnet-cpp/predictor.h>

#include "contestant.h"

using namespace mxnet::cpp;

void ServePredictor(const Task& task) {
  const inference::Predictor predictor(task.model);
  const NDArray input(task.input, Shape(task.shape), Context::cpu());
  Serve([&](std::vector<float>* copy) {
    const NDArray output = predictor.Predict(input);
    if (copy) output.SyncCopyToCPU(copy);
  });
}

void ServeLowestLatency(const Task& task) {
  inference::EnableLowestLatency();
  const inference::Predictor predictor(task.model);
  const Shape shape(task.shape);
  std::vector<float> output(predictor.Predict(NDArray(task.input, shape, Context::cpu())).Size());
  Serve([&](std::vector<float>* copy) {
    predictor.PredictInto(task.input.data(), shape, output.data(), output.size());
    if (copy) *copy = output;
  });
}

// At its best: the input is already in place, and the output is not copied.
void ServeExecutor(const Task& task) {
  const Symbol symbol = Symbol::Load(task.model + "-symbol.json");
  std::map<std::string, NDArray> saved = NDArray::LoadToMap(task.model + "-0000.params");
  saved["arg:data"] = NDArray(task.input, Shape(task.shape), Context::cpu());
  std::vector<NDArray> arguments, states;
  for (const std::string& name : symbol.ListArguments()) arguments.push_back(saved["arg:" + name]);
  for (const std::string& name : symbol.ListAuxiliaryStates())
    states.push_back(saved["aux:" + name]);
  Executor executor(symbol, Context::cpu(), arguments, {}, {}, states);
  Serve([&](std::vector<float>* copy) {
    executor.Forward(false);
    executor.outputs[0].WaitToRead();
    if (copy) executor.outputs[0].SyncCopyToCPU(copy);
  });
}

int main(int argc, char** argv) {
  const Task task(argc, argv);
  if (task.kind == "predictor") ServePredictor(task);
  if (task.kind == "lowest-latency") ServeLowestLatency(task);
  if (task.kind == "executor") ServeExecutor(task);
}
