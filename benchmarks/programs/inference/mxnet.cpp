// The contestants on libmxnet: "predictor", "lowest-latency" and "executor". The last two keep
// their first input. OMP_NUM_THREADS sets their threads, so that the predictor has its default
// options.
#include <mxnet-cpp/predictor.h>

#include "contestant.h"

using namespace mxnet::cpp;

void ServePredictor(Task& task) {
  const inference::Predictor predictor(task.model);
  Serve(&task, [&]() -> Call {
    const NDArray input(task.input, Shape(task.shape), Context::cpu());
    return [&predictor, input](std::vector<float>* copy) {
      const NDArray output = predictor.Predict(input);
      if (copy) output.SyncCopyToCPU(copy);
    };
  });
}

void ServeLowestLatency(Task& task) {
  inference::EnableLowestLatency();
  const inference::Predictor predictor(task.model);
  const Shape shape(task.shape);
  std::vector<float> output(predictor.Predict(NDArray(task.input, shape, Context::cpu())).Size());
  const Call call = [&](std::vector<float>* copy) {
    predictor.PredictInto(task.input.data(), shape, output.data(), output.size());
    if (copy) *copy = output;
  };
  Serve(&task, [&] { return call; });
}

// At its best: the input is already in place, and the output is not copied.
void ServeExecutor(Task& task) {
  const Symbol symbol = Symbol::Load(task.model + "-symbol.json");
  std::map<std::string, NDArray> saved = NDArray::LoadToMap(task.model + "-0000.params");
  saved["arg:data"] = NDArray(task.input, Shape(task.shape), Context::cpu());
  std::vector<NDArray> arguments, states;
  for (const std::string& name : symbol.ListArguments()) arguments.push_back(saved["arg:" + name]);
  for (const std::string& name : symbol.ListAuxiliaryStates())
    states.push_back(saved["aux:" + name]);
  Executor executor(symbol, Context::cpu(), arguments, {}, {}, states);
  const Call call = [&](std::vector<float>* copy) {
    executor.Forward(false);
    executor.outputs[0].WaitToRead();
    if (copy) executor.outputs[0].SyncCopyToCPU(copy);
  };
  Serve(&task, [&] { return call; });
}

int main(int argc, char** argv) {
  Task task(argc, argv);
  if (task.kind == "predictor") ServePredictor(task);
  if (task.kind == "lowest-latency") ServeLowestLatency(task);
  if (task.kind == "executor") ServeExecutor(task);
}
