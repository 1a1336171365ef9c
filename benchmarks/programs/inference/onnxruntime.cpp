// ONNX Runtime at its best: called from C++, with every optimisation, its input and output in
// place, and a fixed batch size unless the kind is "onnxruntime-any-batch".
#include <onnxruntime_cxx_api.h>

#include "contestant.h"

int main(int argc, char** argv) {
  Task task(argc, argv);
  Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
  environment.DisableTelemetryEvents();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(task.threads).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  const bool any_batch = task.kind == "onnxruntime-any-batch";
  const std::string batch = any_batch ? "any" : std::to_string(task.shape[0]);
  const std::string file = task.model + '-' + batch + ".onnx";
  Ort::Session session(environment, file.c_str(), options);

  const std::string input_name = session.GetInputNames()[0];
  const std::string output_name = session.GetOutputNames()[0];
  const char *const inputs[] = {input_name.c_str()}, *const outputs[] = {output_name.c_str()};
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  Ort::Value input(nullptr), output(nullptr);
  const Ort::RunOptions run;
  const Call call = [&](std::vector<float>* copy) {
    session.Run(run, inputs, &input, 1, outputs, &output, 1);
    if (!copy) return;
    const float* const values = output.GetTensorData<float>();
    copy->assign(values, values + output.GetTensorTypeAndShapeInfo().GetElementCount());
  };
  Serve(&task, [&] {
    const std::vector<int64_t> shape(task.shape.begin(), task.shape.end());
    input = Ort::Value::CreateTensor(memory, task.input.data(), task.input.size(), shape.data(),
                                     shape.size());
    output = Ort::Value(nullptr);
    return call;
  });
}
