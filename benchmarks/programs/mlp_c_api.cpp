// mlp.cpp's loop on the bare C API, with every look-up done ahead of it.
#include <mxnet/c_api.h>
#include <nnvm/c_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

using Words = std::vector<const char*>;
using Handles = std::vector<void*>;
constexpr uint32_t kBatch = 100, kClasses = 10, kEpochs = 4;

void Check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "%s\n", MXGetLastError());
  std::exit(1);
}

void* Op(const char* name) {
  OpHandle op;
  Check(NNGetOpHandle(name, &op));
  return op;
}

// Inputs after the first, such as weights and labels, become new variables.
SymbolHandle Layer(const char* op, const std::string& name, SymbolHandle input, Words keys,
                   Words values) {
  SymbolHandle layer;
  Check(MXSymbolCreateAtomicSymbol(Op(op), keys.size(), keys.data(), values.data(), &layer));
  Check(MXSymbolCompose(layer, name.c_str(), 1, nullptr, &input));
  return layer;
}

NDArrayHandle Array(std::vector<uint32_t> shape) {
  NDArrayHandle array;
  Check(MXNDArrayCreate(shape.data(), shape.size(), 1, 0, 0, &array));
  return array;
}

struct Call {
  void* op;
  Words keys, values;

  void operator()(NDArrayHandle* inputs, int count, NDArrayHandle output) {
    int outputs = 1;
    NDArrayHandle* into = &output;
    Check(MXImperativeInvoke(op, count, inputs, &outputs, &into, keys.size(), keys.data(),
                             values.data()));
  }
};

DataIterHandle Batches(const char* images, const char* labels) {
  uint32_t count, arguments;
  DataIterCreator* creators;
  Check(MXListDataIters(&count, &creators));
  DataIterCreator mnist = *std::find_if(creators, creators + count, [&](DataIterCreator each) {
    const char *name, *description, **names, **types, **descriptions;
    Check(MXDataIterGetIterInfo(each, &name, &description, &arguments, &names, &types,
                                &descriptions));
    return std::strcmp(name, "MNISTIter") == 0;
  });
  Words keys{"image", "label", "batch_size", "flat", "silent"};
  Words values{images, labels, "100", "1", "1"};
  DataIterHandle batches;
  Check(MXDataIterCreateIter(mnist, keys.size(), keys.data(), values.data(), &batches));
  return batches;
}

int CountCorrect(NDArrayHandle label, NDArrayHandle output) {
  float labels[kBatch], scores[kBatch][kClasses];
  Check(MXNDArraySyncCopyToCPU(label, labels, kBatch));
  Check(MXNDArraySyncCopyToCPU(output, scores, kBatch * kClasses));
  int correct = 0;
  for (uint32_t i = 0; i < kBatch; ++i) {
    correct += std::max_element(scores[i], scores[i] + kClasses) - scores[i] == labels[i];
  }
  return correct;
}

}  // namespace

int main(int, char** argv) {
  SymbolHandle net;
  Check(MXSymbolCreateVariable("data", &net));
  Handles arrays{Array({kBatch, 784})}, gradients{Array({kBatch, 784})};
  uint32_t inputs = 784;
  for (uint32_t units : {128u, 64u, kClasses}) {
    const std::string name = std::to_string(units);
    if (units != 128) net = Layer("Activation", "relu" + name, net, {"act_type"}, {"relu"});
    net = Layer("FullyConnected", "dense" + name, net, {"num_hidden"}, {name.c_str()});
    for (Handles* list : {&arrays, &gradients}) {
      list->insert(list->end(), {Array({units, inputs}), Array({units})});
    }
    inputs = units;
  }
  net = Layer("SoftmaxOutput", "softmax", net, {}, {});
  for (Handles* list : {&arrays, &gradients}) list->push_back(Array({kBatch}));

  Call randomise{Op("_random_uniform"), {"low", "high"}, {"-0.1", "0.1"}};
  Call copy{Op("_copyto"), {}, {}};
  Call update{Op("sgd_update"), {"lr", "wd", "rescale_grad"}, {"0.1", "0.01", "0.01"}};
  for (NDArrayHandle array : arrays) randomise(nullptr, 0, array);
  std::vector<uint32_t> write(arrays.size(), 1);
  ExecutorHandle executor;
  Check(MXExecutorBind(net, 1, 0, arrays.size(), arrays.data(), gradients.data(), write.data(), 0,
                       nullptr, &executor));
  uint32_t count;
  NDArrayHandle* outputs;
  Check(MXExecutorOutputs(executor, &count, &outputs));
  NDArrayHandle output = outputs[0];
  DataIterHandle batches = Batches(argv[1], argv[2]);

  std::chrono::steady_clock::time_point started;
  int samples = 0, correct = 0;
  for (uint32_t epoch = 0; epoch <= kEpochs; ++epoch) {
    if (epoch == 1) started = std::chrono::steady_clock::now(), samples = 0;
    Check(MXDataIterBeforeFirst(batches));
    correct = 0;
    for (int more; Check(MXDataIterNext(batches, &more)), more; samples += kBatch) {
      NDArrayHandle data, label;
      Check(MXDataIterGetData(batches, &data));
      Check(MXDataIterGetLabel(batches, &label));
      copy(&data, 1, arrays.front());
      copy(&label, 1, arrays.back());
      Check(MXNDArrayWaitAll());
      Check(MXExecutorForward(executor, 1));
      Check(MXExecutorBackward(executor, 0, nullptr));
      for (size_t i = 1; i + 1 < arrays.size(); ++i) {
        NDArrayHandle pair[] = {arrays[i], gradients[i]};
        update(pair, 2, arrays[i]);
      }
      correct += CountCorrect(label, output);
      Check(MXNDArrayFree(data));
      Check(MXNDArrayFree(label));
    }
  }
  Check(MXNDArrayWaitAll());
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
  std::printf("%f %f\n", samples / spent.count(), 1.0 * correct * kEpochs / samples);
  MXNotifyShutdown();
}
