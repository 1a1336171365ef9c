/// \file
/// Learning rates that change during training.
#ifndef MXNET_CPP_LR_SCHEDULER_H_
#define MXNET_CPP_LR_SCHEDULER_H_

#include <string>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/library.h"

namespace mxnet {
namespace cpp {

/// A rule that gives the learning rate for each update. See Optimizer::SetLRScheduler().
class LRScheduler {
 public:
  /// Starts at `base_lr`, until an optimizer sets its own rate.
  explicit LRScheduler(float base_lr = 0.01f) : base_lr_(base_lr) {}
  /// \{
  /// A copy goes on from the same rate.
  LRScheduler(const LRScheduler&) = default;
  LRScheduler& operator=(const LRScheduler&) = default;
  /// \}
  virtual ~LRScheduler() {}

  /// Sets the rate that the rule starts from.
  void SetLR(const float lr) { base_lr_ = lr; }
  /// The rate to use once the busiest weight has been updated `num_update` times.
  virtual float GetLR(unsigned num_update) = 0;

 protected:
  float base_lr_;  ///< The rate that the rule starts from, which a subclass may change.
};

/// Multiplies the rate by `factor` whenever the count passes another multiple of `step`, down to
/// `stop_factor_lr`. It logs each change, and never goes back.
class FactorScheduler : public LRScheduler {
 public:
  /// Throws unless `step` is positive.
  explicit FactorScheduler(int step, float factor = 1, float stop_factor_lr = 1e-8f)
      : step_(step), factor_(factor), stop_factor_lr_(stop_factor_lr) {
    if (step < 1) {
      cpp_internal::Fail("FactorScheduler: the step must be positive, not " + std::to_string(step));
    }
  }

  float GetLR(unsigned num_update) override {
    while (num_update > count_ + step_) {
      count_ += step_;
      const float previous = base_lr_;
      base_lr_ *= factor_;
      if (base_lr_ < stop_factor_lr_) base_lr_ = stop_factor_lr_;
      if (base_lr_ != previous) {
        cpp_internal::Log("Update[" + std::to_string(num_update) + "]: the learning rate is now ",
                          base_lr_);
      }
    }
    return base_lr_;
  }

 private:
  long long count_ = 0;
  int step_;
  float factor_;
  float stop_factor_lr_;
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_LR_SCHEDULER_H_
