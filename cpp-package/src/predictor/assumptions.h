// All that the predictor assumes of libmxnet beyond what its C API promises. The numbers are those
// of the tests in tests/predictor/programs/assumptions.cpp, which run on Apache's own library.
#ifndef MXNET_CPP_PREDICTOR_ASSUMPTIONS_H_
#define MXNET_CPP_PREDICTOR_ASSUMPTIONS_H_

#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

#include "graph.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// 1. The engine gives each CPU device number a thread of its own, and makes new ones at a fork.
//    A mxnet::Context is laid out as two ints.
//
// Queues `work` there, after what writes `reads`. The engine leaves `work` out if one of those has
// failed or if it is shutting down, but it always calls `finally`.
inline void PushToDevice(const cpp::Context& device, Handles reads, EngineSyncFunc work,
                         EngineFuncParamDeleter finally, void* argument) {
  WaitAtExit::NoteWork();
  const int context[] = {device.GetDeviceType(), device.GetDeviceId()};
  Check(MXEnginePushSyncND(work, argument, finally, context, reads.data(),
                           static_cast<int>(reads.size()), nullptr, 0),
        "cannot reach the library's engine");
}

// Whether the engine runs each operation on the thread that asks for it. This starts the engine.
inline bool EngineIsInline() {
  static const bool is_inline = [] {
    static thread_local bool ran_here = false;
    const auto note_thread = [](void*, void*) { ran_here = true; };
    PushToDevice(cpp::Context::cpu(1), Handles(), note_thread, nullptr, nullptr);
    return ran_here;
  }();
  return is_inline;
}

// 2. The library's own wait for an unfinished array goes through the thread of cpu(0), so it
//    queues behind the program's work there. This one goes through the thread of `device`.
class Completion {
 public:
  Completion(const Arrays& arrays, const cpp::Context& device) : arrays_(arrays) {
    if (EngineIsInline()) return;
    reached_ = false;
    PushToDevice(device, HandlesOf(arrays), [](void*, void*) {}, &Completion::Reach, this);
  }

  // Must be called. It looks at every array before it throws, which clears all of their errors.
  void Wait() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!reached_) changed_.wait(lock);
    std::string error;
    for (const cpp::NDArray& array : arrays_) {
      const bool failed = MXNDArrayWaitToRead(array.GetHandle()) != 0;
      if (failed && error.empty()) error = MXGetLastError();
    }
    if (!error.empty()) Fail(error);
  }

 private:
  static void Reach(void* erased) {
    Completion* const self = static_cast<Completion*>(erased);
    const std::lock_guard<std::mutex> lock(self->mutex_);
    self->reached_ = true;
    self->changed_.notify_one();
  }

  const Arrays arrays_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool reached_ = true;
};

// 3. An operator may leave an array of three axes or more in a layout of oneDNN's. Asking for its
//    address then converts it and waits as in 2, whereas a queued copy converts it on its device.
inline bool MayHaveOneDnnLayout(const Extents& shape) { return shape.size() >= 3; }

// 4. The "shared buffer" of MXExecutorSimpleBindEx is the one way to give an executor arrays that
//    are on another CPU device. The call makes the labels and the auxiliary states itself.
//
// Returns those states. A failed call leaks the graph, so check shapes and types first.
inline Arrays BindSharing(const cpp::Symbol& symbol, const NamedArrays& arrays,
                          const cpp::Context& device, ExecutorHandle* executor) {
  std::vector<const char*> names;
  std::vector<int> extents, dtypes;
  Extents starts(1, 0);
  Handles handles;
  for (const auto& entry : arrays) {
    names.push_back(entry.first.c_str());
    handles.push_back(entry.second.GetHandle());
    dtypes.push_back(entry.second.GetDType());
    for (mx_uint extent : entry.second.GetShape()) extents.push_back(static_cast<int>(extent));
    starts.push_back(static_cast<mx_uint>(extents.size()));
  }
  const mx_uint count = static_cast<mx_uint>(names.size());
  int shared_count = static_cast<int>(count);
  const char** shared_names = nullptr;
  NDArrayHandle *shared = nullptr, *arguments = nullptr, *gradients = nullptr, *states = nullptr;
  mx_uint argument_count = 0, state_count = 0;
  const PlainNumbers plain_numbers;
  Check(MXExecutorSimpleBindEx(symbol.GetHandle(), device.GetDeviceType(), device.GetDeviceId(), 0,
                               nullptr, nullptr, nullptr, 0, nullptr, nullptr, count, names.data(),
                               extents.data(), starts.data(), count, names.data(), dtypes.data(), 0,
                               nullptr, nullptr, 0, nullptr, &shared_count, names.data(),
                               handles.data(), &shared_names, &shared, &argument_count, &arguments,
                               &gradients, &state_count, &states, nullptr, executor),
        "cannot plan the model");
  Adopt(shared, static_cast<size_t>(shared_count));
  Adopt(arguments, argument_count);
  return Adopt(states, state_count);
}

// 5. An executor tells the size of its intermediate values in its description.
inline size_t IntermediateBytes(ExecutorHandle executor) {
  const char* const label = "\nTotal ";  // "Total 12 MB allocated"
  const char* text = nullptr;
  Check(MXExecutorPrint(executor, &text), "cannot describe the plan");
  const char* const total = std::strstr(text, label);
  if (total == nullptr) return 0;
  return static_cast<size_t>(std::strtoul(total + std::strlen(label), nullptr, 10)) << 20;
}

// 6. Once fused, these operators go on using the weights of their first call.
//
// Returns the end of those inputs, which begin with the second.
inline size_t EndOfKeptWeights(const Node& node) {
  if (node.Is(Kind::kRecurrent)) return 2;
  const bool keeps = node.Is(Kind::kConvolution) || node.Is(Kind::kDeconvolution) ||
                     node.Is(Kind::kDense) || node.Is(Kind::kBatchNorm);
  return keeps ? node.inputs.size() : 0;
}

// Whether each executor holds a copy of the operator's weight, in oneDNN's layout.
inline bool PacksWeight(const Node& node) {
  return node.Is(Kind::kRecurrent) || node.Is(Kind::kFusedConvolution) ||
         node.Is(Kind::kFusedDense);
}

// 7. These operators change the layout of their weight in place, if the library has oneDNN, and no
//    others change a weight. A Deconvolution fails on a weight that another layer has changed.
inline bool RearrangesWeight(const Node& node) {
  return node.Is(Kind::kConvolution) || node.Is(Kind::kDeconvolution) || node.Is(Kind::kDense) ||
         node.op() == "_contrib_quantized_conv" ||
         node.op() == "_contrib_quantized_fully_connected";
}

// 8. The fusion pass of Apache's library merges an operator into one of these even if something
//    else reads the value between them, which then is wrong. It merges nothing across a BlockGrad.
inline bool FusesItsReader(const Node& node) {
  return node.Is(Kind::kConvolution) || node.Is(Kind::kDense) || node.Is(Kind::kBatchNorm) ||
         node.Is(Kind::kAdd);
}

inline bool IsNeverFusedIntoItsInput(const Node& node) {
  return node.Is(Kind::kConvolution) || node.Is(Kind::kDense) || node.Is(Kind::kPooling) ||
         node.Is(Kind::kConcat);
}

// 9. In Apache's library, oneDNN's softmax can crash on an input in oneDNN's layout. A softmax
//    with a temperature does not go to oneDNN.
inline void KeepSoftmaxFromOneDnn(Node* softmax) {
  if (softmax->Attribute("temperature", "None") == "None") {
    softmax->SetAttribute("temperature", "1");
  }
}

// 10. In Apache's library, oneDNN's Deconvolution refuses a target_shape. One in float64 does not
//     go to oneDNN.
inline bool HasTargetShape(const Node& node) {
  if (!node.Is(Kind::kDeconvolution)) return false;
  for (long extent : IntegersIn(node.Attribute("target_shape"))) {
    if (extent != 0) return true;
  }
  return false;
}

// 11. Each thread that binds or runs operators gets scratch space and 5 MB of random generators,
//     which the library never takes back. See Helper in lanes.h.

// 12. The library has the backend "MKLDNN" if, and only if, it has oneDNN.
//
// Returns a null symbol if it cannot fuse this one.
inline cpp::Symbol Fused(const cpp::Symbol& symbol) {
  const PlainNumbers plain_numbers;
  SymbolHandle fused = nullptr;
  if (MXGenBackendSubgraph(symbol.GetHandle(), "MKLDNN", &fused) != 0) return cpp::Symbol();
  return cpp::Symbol(fused);
}

inline bool HasOneDnn() {
  static const bool has_backend = Fused(cpp::Symbol("probe")).GetHandle() != nullptr;
  return has_backend;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_ASSUMPTIONS_H_
