/// \file
/// Rules for updating weights from their gradients.
#ifndef MXNET_CPP_OPTIMIZER_H_
#define MXNET_CPP_OPTIMIZER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/ops.h"
#include "mxnet-cpp/lr_scheduler.h"
#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/op_map.h"

namespace mxnet {
namespace cpp {

/// Every built-in optimizer takes `lr` (0.01), `wd` (0), `rescale_grad` (1) and `clip_gradient`
/// (off). Weight decay applies to every array. An unknown parameter makes Update() throw.
class Optimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit Optimizer(unsigned begin_num_update);
  virtual ~Optimizer() {}

  /// May be called between updates. Returns `this`, for chaining with `->`.
  template <typename T>
  Optimizer* SetParam(const std::string& name, const T& value) {
    params_[name] = cpp_internal::ToText(value);
    return this;
  }

  /// Starts the schedule at the current `lr`. From then on, setting `lr` has no effect.
  Optimizer* SetLRScheduler(std::unique_ptr<LRScheduler> scheduler);

  /// Queues one update of `weight`, in place. State such as momentum is kept for each `index`.
  virtual void Update(int index, NDArray weight, NDArray grad) = 0;
  /// The name under which it is registered.
  virtual std::string GetType() const = 0;
  /// The parameters and `opt_type`, as sorted `key=value` lines.
  std::string Serialize() const;

 protected:
  /// The learning rate now, which is the schedule's if there is one.
  float GetLR_(int index);
  /// The weight decay.
  float GetWD_(int index);
  /// Counts one update of `index`, and returns that index's count.
  unsigned UpdateCount_(int index);
  /// \{
  /// The parameters as the C API takes them, valid until the next SetParam().
  std::vector<const char*> GetParamKeys_() const;
  std::vector<const char*> GetParamValues_() const;
  /// \}
  /// For subclasses that want it. The frontend never calls it.
  virtual void CreateState_(int /*index*/, NDArray /*weight*/) {}
  /// Finds the library's operators.
  static OpMap*& op_map();

  std::map<std::string, std::string> params_;  ///< As text.
  std::map<int, unsigned> count_;              ///< The updates of each index.
  unsigned begin_num_update_;                  ///< Where each count starts.
  unsigned num_update_;                        ///< The largest count.
  std::unique_ptr<LRScheduler> lrScheduler_;   ///< Null without a schedule.
};

/// Returns a new optimizer that the caller owns.
typedef std::function<Optimizer*()> OptimizerCreator;

/// One registry serves the whole process, and always holds the built-in optimizers.
class OptimizerRegistry {
 public:
  OptimizerRegistry() = delete;

  /// Returns a new optimizer that the caller owns, or null for an unknown name.
  static Optimizer* Find(const std::string& name);
  /// Returns 0. Throws if the name is taken.
  static int __REGISTER__(const std::string& name, OptimizerCreator creator);
};

/// An `int` expression: `static int registered = MXNETCPP_REGISTER_OPTIMIZER(lion, Lion);`
#define MXNETCPP_REGISTER_OPTIMIZER(Name, OptimizerType) \
  ::mxnet::cpp::OptimizerRegistry::__REGISTER__(#Name, [] { return new OptimizerType(); })

}  // namespace cpp

namespace cpp_internal {

// What the built-in optimizers share. Their virtual functions are declared inline, or every
// translation unit would generate code for all of them.
class BuiltInOptimizer : public cpp::Optimizer {
 public:
  std::string GetType() const override { return type_; }

 protected:
  BuiltInOptimizer(const char* type, unsigned begin_num_update, Settings defaults);

  // Returns the array for one of an index's states. It is like `weight`, and zero on first use.
  cpp::NDArray State_(int index, size_t slot, const cpp::NDArray& weight);
  // Runs one of the library's update operators with every stored parameter.
  void RunFused_(const OpInfo& op, int index, const cpp::NDArray& weight, const cpp::NDArray& grad,
                 size_t state_count, double lr_factor = 1);
  // For the other optimizers: the rescaled and clipped gradient, leaving the caller's alone.
  cpp::NDArray PreparedGradient_(const cpp::NDArray& grad) const;
  float Number_(const char* name) const;

 private:
  friend class OptimizerState;

  const char* type_;
  Names default_names_;
  static const size_t kMaxStates = 3;
  Arrays states_;
  std::map<int, unsigned> state_numbers_[kMaxStates];  // Positions in states_, counted from 1.
  float last_lr_ = 0;
  std::string last_lr_text_ = "0";
};

}  // namespace cpp_internal

namespace cpp {

/// "sgd" or "ccsgd": gradient descent, with momentum once `momentum` is set.
class SGDOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit SGDOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

/// "signum": steps by the sign of the gradient, or of its momentum once `momentum` is set.
class SignumOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit SignumOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

/// "rmsprop", centred: `gamma1` (0.9), `gamma2` (0.9), `epsilon` (1e-8), `clip_weights` (off).
class RMSPropOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit RMSPropOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

/// "adam", with bias correction: `beta1` (0.9), `beta2` (0.999), `epsilon` (1e-8).
class AdamOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit AdamOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

/// "adagrad": `eps` (1e-7).
class AdaGradOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit AdaGradOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

/// "adadelta": `rho` (0.9), `epsilon` (1e-5). It ignores `lr`.
class AdaDeltaOptimizer : public cpp_internal::BuiltInOptimizer {
 public:
  /// Counts updates from `begin_num_update`.
  explicit AdaDeltaOptimizer(unsigned begin_num_update = 0);
  inline void Update(int index, NDArray weight, NDArray grad) override;
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/optimizer.hpp"

#endif  // MXNET_CPP_OPTIMIZER_H_
