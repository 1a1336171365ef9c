// `mlp IMAGES LABELS` trains a 128-64-10 perceptron. It prints the samples per second after one
// epoch of warming up, and the last epoch's accuracy.
#include <chrono>

#include "mxnet-cpp/MxNetCpp.h"

using namespace mxnet::cpp;

int main(int, char** argv) {
  const int kBatch = 100, kEpochs = 4;
  Symbol net = Symbol::Variable("data");
  for (int units : {128, 64, 10}) {
    const std::string name = std::to_string(units);
    if (units != 128) net = Activation(net, ActivationActType::kRelu);
    net = FullyConnected(net, Symbol::Variable("w" + name), Symbol::Variable("b" + name), units);
  }
  net = SoftmaxOutput(net, Symbol::Variable("label"));

  const Context cpu = Context::cpu();
  std::map<std::string, NDArray> known{{"data", NDArray(Shape(kBatch, 784), cpu)}};
  std::unique_ptr<Executor> executor(net.SimpleBind(cpu, known));
  std::vector<NDArray>& arrays = executor->arg_arrays;
  for (NDArray& array : arrays) NDArray::SampleUniform(-0.1f, 0.1f, &array);
  std::unique_ptr<Optimizer> optimizer(OptimizerRegistry::Find("sgd"));
  optimizer->SetParam("lr", 0.1)->SetParam("wd", 0.01)->SetParam("rescale_grad", 1.0 / kBatch);
  auto batches = MXDataIter("MNISTIter")
                     .SetParam("image", argv[1])
                     .SetParam("label", argv[2])
                     .SetParam("batch_size", kBatch)
                     .SetParam("flat", 1)
                     .SetParam("silent", 1)
                     .CreateDataIter();
  Accuracy accuracy;

  std::chrono::steady_clock::time_point started;
  int samples = 0;
  for (int epoch = 0; epoch <= kEpochs; ++epoch) {
    if (epoch == 1) started = std::chrono::steady_clock::now(), samples = 0;
    batches.Reset();
    accuracy.Reset();
    for (; batches.Next(); samples += kBatch) {
      DataBatch batch = batches.GetDataBatch();
      batch.data.CopyTo(&arrays.front());
      batch.label.CopyTo(&arrays.back());
      NDArray::WaitAll();
      executor->Forward(true);
      executor->Backward();
      for (size_t i = 1; i + 1 < arrays.size(); ++i) {
        optimizer->Update(i, arrays[i], executor->grad_arrays[i]);
      }
      accuracy.Update(batch.label, executor->outputs[0]);
    }
  }
  NDArray::WaitAll();
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
  std::printf("%f %f\n", samples / spent.count(), accuracy.Get());
  MXNotifyShutdown();
}
