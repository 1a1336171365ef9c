/// \file
/// Scores for predictions.
#ifndef MXNET_CPP_METRIC_H_
#define MXNET_CPP_METRIC_H_

#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp_internal {

// The mean of |label - prediction| or of its square. The sizes must be equal.
inline double MeanError(const cpp::NDArray& labels, const cpp::NDArray& preds, bool squared) {
  const std::vector<mx_float> expected = HostValues(labels);
  const std::vector<mx_float> actual = HostValues(preds);
  double total = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = std::fabs(static_cast<double>(expected[i]) - actual[i]);
    total += squared ? error * error : error;
  }
  return total / static_cast<double>(expected.size());
}

}  // namespace cpp_internal

namespace cpp {

/// A running average. Update() waits for its arrays, which may be on any device, and counts a
/// batch's padding like any other sample.
class EvalMetric {
 public:
  /// Sets `name` and `num`.
  explicit EvalMetric(const std::string& metric_name, int output_count = 0)
      : name(metric_name), num(output_count) {}
  /// \{
  /// A copy goes on from the same average.
  EvalMetric(const EvalMetric&) = default;
  EvalMetric& operator=(const EvalMetric&) = default;
  /// \}
  virtual ~EvalMetric() {}

  /// Adds one batch to the average.
  virtual void Update(NDArray labels, NDArray preds) = 0;

  /// Forgets every batch.
  void Reset() {
    sum_metric = 0;
    num_inst = 0;
  }

  /// NaN before the first update.
  float Get() const {
    return num_inst ? sum_metric / static_cast<float>(num_inst)
                    : std::numeric_limits<float>::quiet_NaN();
  }

  /// The metric's name, and Get().
  std::pair<std::string, float> GetNameValue() const { return {name, Get()}; }

 protected:
  /// Throws unless the sizes are equal or, if `strict`, the shapes.
  static void CheckLabelShapes(NDArray labels, NDArray preds, bool strict = false) {
    if (strict ? labels.GetShape() == preds.GetShape() : labels.Size() == preds.Size()) return;
    cpp_internal::Fail("labels of shape " + cpp_internal::ShapeText(labels.GetShape()) +
                       " do not match predictions of shape " +
                       cpp_internal::ShapeText(preds.GetShape()));
  }

  std::string name;      ///< Such as "accuracy".
  int num;               ///< The number of outputs, for subclasses that want it.
  float sum_metric = 0;  ///< The average's numerator.
  int num_inst = 0;      ///< Its denominator.
};

/// The share of rows whose largest element is at the label's position.
class Accuracy : public EvalMetric {
 public:
  Accuracy() : EvalMetric("accuracy") {}

  void Update(NDArray labels, NDArray preds) override {
    if (labels.GetShape().size() != 1) {
      cpp_internal::Fail("Accuracy needs labels of rank 1, not shape " +
                         cpp_internal::ShapeText(labels.GetShape()));
    }
    const NDArray choices = preds.ArgmaxChannel();
    CheckLabelShapes(labels, choices);
    const std::vector<mx_float> expected = cpp_internal::HostValues(labels);
    const std::vector<mx_float> actual = cpp_internal::HostValues(choices);
    int correct = 0;
    for (size_t i = 0; i < expected.size(); ++i) correct += expected[i] == actual[i];
    sum_metric += static_cast<float>(correct);
    num_inst += static_cast<int>(expected.size());
  }
};

/// The mean of -ln(probability of the true class), with probabilities floored at 1e-15.
class LogLoss : public EvalMetric {
 public:
  LogLoss() : EvalMetric("logloss") {}

  void Update(NDArray labels, NDArray preds) override {
    using namespace cpp_internal;
    const std::vector<mx_float> classes = HostValues(labels);
    const std::vector<mx_float> probabilities = HostValues(preds);
    const size_t width = preds.GetShape().empty() ? 1 : preds.GetShape().back();
    if (classes.size() * width != probabilities.size()) {
      Fail("LogLoss needs one label for each row of " + ShapeText(preds.GetShape()) +
           ", not shape " + ShapeText(labels.GetShape()));
    }
    double total = 0;
    for (size_t row = 0; row < classes.size(); ++row) {
      if (!(classes[row] >= 0 && classes[row] < static_cast<float>(width))) {
        Fail("LogLoss: label " + ToText(classes[row]) + " is not one of " + ToText(width) +
             " classes");
      }
      const double probability = probabilities[row * width + static_cast<size_t>(classes[row])];
      total -= std::log(probability < 1e-15 ? 1e-15 : probability);
    }
    sum_metric += static_cast<float>(total);
    num_inst += static_cast<int>(classes.size());
  }
};

/// Mean absolute error, averaged over the calls of Update().
class MAE : public EvalMetric {
 public:
  MAE() : EvalMetric("mae") {}

  void Update(NDArray labels, NDArray preds) override {
    CheckLabelShapes(labels, preds);
    sum_metric += static_cast<float>(cpp_internal::MeanError(labels, preds, false));
    ++num_inst;
  }
};

/// Mean squared error, averaged over the calls of Update().
class MSE : public EvalMetric {
 public:
  MSE() : EvalMetric("mse") {}

  void Update(NDArray labels, NDArray preds) override {
    CheckLabelShapes(labels, preds);
    sum_metric += static_cast<float>(cpp_internal::MeanError(labels, preds, true));
    ++num_inst;
  }
};

/// Root mean squared error, averaged over the calls of Update().
class RMSE : public EvalMetric {
 public:
  RMSE() : EvalMetric("rmse") {}

  void Update(NDArray labels, NDArray preds) override {
    CheckLabelShapes(labels, preds);
    sum_metric += static_cast<float>(std::sqrt(cpp_internal::MeanError(labels, preds, true)));
    ++num_inst;
  }
};

/// Peak signal-to-noise ratio of 8-bit images in decibels, averaged over the calls of Update().
/// Equal images score 99.
class PSNR : public EvalMetric {
 public:
  PSNR() : EvalMetric("psnr") {}

  void Update(NDArray labels, NDArray preds) override {
    CheckLabelShapes(labels, preds);
    const double error = cpp_internal::MeanError(labels, preds, true);
    sum_metric += static_cast<float>(error == 0 ? 99 : 10 * std::log10(255 * 255 / error));
    ++num_inst;
  }
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_METRIC_H_
