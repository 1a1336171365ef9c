/// \file
/// Inference with an exported model, from any number of threads. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_PREDICTOR_H_
#define MXNET_CPP_PREDICTOR_H_

#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/environment.h"
#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/symbol.h"

/// \cond
// With MXNET_CPP_PRECOMPILED the definitions come from libmxnet-predictor.a, unless the program's
// strings and containers are laid out otherwise than that library's.
#if defined(MXNET_CPP_PRECOMPILED) && defined(_GLIBCXX_USE_CXX11_ABI) && !defined(_GLIBCXX_DEBUG)
#if _GLIBCXX_USE_CXX11_ABI
#define MXNETCPP_PREDICTOR_INLINE
#endif
#endif
#ifndef MXNETCPP_PREDICTOR_INLINE
#define MXNETCPP_PREDICTOR_INLINE inline
#define MXNETCPP_PREDICTOR_IN_HEADER
#endif
/// \endcond

namespace mxnet {
namespace cpp_internal {
namespace predictor {
class Model;
}  // namespace predictor
}  // namespace cpp_internal

namespace cpp {
namespace inference {

/// In the shape of an ArrayInfo, an extent that may change from call to call.
constexpr int kAnyExtent = -1;

/// An input or an output of a model.
struct ArrayInfo {
  /// An array of this shape, such as `{kAnyExtent, 3, 224, 224}`.
  ArrayInfo(const std::string& array_name, const std::vector<int>& extents, int type = 0)
      : name(array_name), shape(extents), has_shape(true), dtype(type) {}
  /// The same. Without it, a shape of one axis would be taken for a type.
  ArrayInfo(const std::string& array_name, std::initializer_list<int> extents, int type = 0)
      : ArrayInfo(array_name, std::vector<int>(extents), type) {}
  /// An array of any shape.
  explicit ArrayInfo(const std::string& array_name, int type = 0) : name(array_name), dtype(type) {}

  std::string name;        ///< As in InputNames() or OutputNames().
  std::vector<int> shape;  ///< Each extent, or kAnyExtent.
  bool has_shape = false;  ///< False if not even the number of axes is known.
  int dtype;               ///< As NDArray::GetDType() gives it: 0 is float32. -1 if it is unknown.
};

/// How a Predictor uses the processor and memory, and which inputs it takes.
struct PredictorOptions {
  /// The threads that compute one call. 0 is OMP_NUM_THREADS, or else the cores within the quota.
  int threads = 0;
  /// How many calls may compute at once; others wait their turn. 0 is as many as fill the cores.
  int concurrency = 0;
  /// Whether to merge operators, such as a convolution with its normalisation and activation.
  bool fuse = true;
  /// How many input shapes keep their plan, on each of the predictor's lanes.
  int max_plans = 16;
  /// The memory that those plans may take, in MiB. The latest plan is kept whatever its size.
  int max_plan_mib = 1024;
  /// Whether a convolutional network may run a batch in slices, if its samples are independent.
  bool slice_batches = true;
  /// The model's inputs. If any are declared, loading fails unless every other variable has a saved
  /// value, and a call fails unless its inputs are as declared.
  std::vector<ArrayInfo> inputs = {};
};

/// Makes the library compute on the thread that calls it, which spares each prediction two
/// switches between threads. It holds for the whole process, whose operations then all block.
///
/// Call it first in `main`. It throws if an array, a predictor or an executor has been made.
MXNETCPP_PREDICTOR_INLINE void EnableLowestLatency();

/// Runs a model saved by Gluon's `export` or by `save_checkpoint`.
///
///     const inference::Predictor predictor("resnet");  // resnet-symbol.json, resnet-0000.params
///     NDArray scores = predictor.Predict(NDArray(pixels, Shape(1, 3, 224, 224), Context::cpu()));
///
/// Threads may share one predictor. Input shapes may change from call to call: the first call
/// with each makes a plan, which later calls reuse.
class Predictor {
 public:
  /// Loads `PREFIX-symbol.json` and `PREFIX-EPOCH.params`, where the epoch has four digits.
  explicit Predictor(const std::string& prefix, unsigned epoch = 0,
                     const Context& context = Context::cpu(),
                     const PredictorOptions& options = PredictorOptions());
  /// Loads epoch 0, for the CPU.
  Predictor(const std::string& prefix, const PredictorOptions& options)
      : Predictor(prefix, 0, Context::cpu(), options) {}
  /// The names in `params` may begin with `arg:` or `aux:`. Those the graph lacks are ignored.
  Predictor(const Symbol& symbol, const std::map<std::string, NDArray>& params,
            const Context& context = Context::cpu(),
            const PredictorOptions& options = PredictorOptions());
  /// Loads the text of a `-symbol.json` file and the `size` bytes of a `.params` file. It keeps
  /// no pointer to either.
  static Predictor FromMemory(const std::string& json, const void* params, size_t size,
                              const Context& context = Context::cpu(),
                              const PredictorOptions& options = PredictorOptions());

  /// \{
  /// A predictor that has been moved from throws when it is used.
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor&& other) noexcept;
  /// \}
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  /// The arguments that have no saved value. Those ending in "label" are optional, and not listed.
  const std::vector<std::string>& InputNames() const;
  /// The names of the outputs, in the order in which they are returned.
  const std::vector<std::string>& OutputNames() const;
  /// The inputs as declared. Without a declaration they have no shapes, since a model's files
  /// hold none, and the types that the weights imply.
  std::vector<ArrayInfo> Inputs() const;
  /// The shapes and types of the outputs, as far as they follow from Inputs().
  std::vector<ArrayInfo> Outputs() const;
  /// How the graph is run: "planned and fused", "planned", or "general, because" and the reason.
  /// Inputs that no plan can take, such as sparse ones, go the general way in any case.
  const std::string& Route() const;

  /// Returns every output, finished and in new arrays. The inputs may be on any device.
  std::vector<NDArray> PredictAll(const std::map<std::string, NDArray>& inputs) const;
  /// For a model with one input: returns its first output.
  NDArray Predict(const NDArray& input) const;

  /// As PredictAll(), into arrays of the outputs' shapes and types. An empty vector is filled
  /// with new arrays, so that it can be passed again and again.
  void PredictAllInto(const std::map<std::string, NDArray>& inputs,
                      std::vector<NDArray>* outputs) const;
  /// As Predict(), into an array of the output's shape and type, or into an empty NDArray.
  void PredictInto(const NDArray& input, NDArray* output) const;
  /// As Predict(), from and to float32 in the caller's memory. `output` has room for `capacity`
  /// elements. Returns how many were written.
  size_t PredictInto(const mx_float* input, const Shape& shape, mx_float* output,
                     size_t capacity) const;

 private:
  Predictor() {}

  cpp_internal::predictor::Model* model_ = nullptr;
};

}  // namespace inference
}  // namespace cpp
}  // namespace mxnet

#ifdef MXNETCPP_PREDICTOR_IN_HEADER
#include "mxnet-cpp/predictor.hpp"
#endif

#endif  // MXNET_CPP_PREDICTOR_H_
