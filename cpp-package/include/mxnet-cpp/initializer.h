/// \file
/// First values for weights.
#ifndef MXNET_CPP_INITIALIZER_H_
#define MXNET_CPP_INITIALIZER_H_

#include <cmath>
#include <string>
#include <vector>

#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp {

/// Fills an array according to its name, through hooks that a subclass can override.
///
/// The subclasses in this header do not follow those rules. They fill every array that they are
/// given, biases too, except that the random ones honour the two `_quantize` suffixes.
class Initializer {
 public:
  Initializer() = default;
  /// \{
  /// A copy has the same settings.
  Initializer(const Initializer&) = default;
  Initializer& operator=(const Initializer&) = default;
  /// \}
  virtual ~Initializer() {}

  /// Whether `name` begins with `part`.
  static bool StringStartWith(const std::string& name, const std::string& part) {
    return cpp_internal::StartsWith(name, part);
  }
  /// Whether `name` ends with `part`.
  static bool StringEndWith(const std::string& name, const std::string& part) {
    return cpp_internal::EndsWith(name, part);
  }

  /// Fills `array`, which belongs to the argument or state called `name`.
  virtual void operator()(const std::string& name, NDArray* array) {
    const auto ends_with = [&name](const char* part) { return StringEndWith(name, part); };
    if (StringStartWith(name, "upsampling")) {
      InitBilinear(array);
    } else if (ends_with("bias")) {
      InitBias(array);
    } else if (ends_with("gamma")) {
      InitGamma(array);
    } else if (ends_with("beta")) {
      InitBeta(array);
    } else if (ends_with("weight")) {
      InitWeight(array);
    } else if (ends_with("moving_mean") || ends_with("moving_inv_var") || ends_with("moving_avg") ||
               ends_with("min")) {
      InitZero(array);
    } else if (ends_with("moving_var") || ends_with("max")) {
      InitOne(array);
    } else if (!InitIfQuantized(name, array)) {
      InitDefault(array);
    }
  }

 protected:
  /// The kernel with which a deconvolution interpolates bilinearly. The array must have rank 4.
  virtual void InitBilinear(NDArray* array) {
    const Shape shape(array->GetShape());
    if (shape.ndim() != 4) {
      cpp_internal::Fail("a bilinear kernel needs rank 4, not shape " +
                         cpp_internal::ToText(shape));
    }
    const size_t height = shape[2];
    const size_t width = shape[3];
    const double radius = std::ceil(static_cast<double>(width) / 2);
    const double centre = (2 * radius - 1 - std::fmod(radius, 2.0)) / (2 * radius);
    const auto tent = [=](size_t at) {
      return 1 - std::fabs(static_cast<double>(at) / radius - centre);
    };
    std::vector<mx_float> kernel(shape.Size());
    for (size_t i = 0; i < kernel.size(); ++i) {
      kernel[i] = static_cast<mx_float>(tent(i % width) * tent(i / width % height));
    }
    NDArray(kernel, shape, array->GetContext()).CopyTo(array);
  }

  /// For moving means, and names that end in "min".
  virtual void InitZero(NDArray* array) { *array = 0.0f; }
  /// For moving variances, and names that end in "max".
  virtual void InitOne(NDArray* array) { *array = 1.0f; }
  /// For names that end in "bias".
  virtual void InitBias(NDArray* array) { *array = 0.0f; }
  /// For names that end in "gamma".
  virtual void InitGamma(NDArray* array) { *array = 1.0f; }
  /// For names that end in "beta".
  virtual void InitBeta(NDArray* array) { *array = 0.0f; }
  /// For names that end in "weight". It does nothing until overridden.
  virtual void InitWeight(NDArray*) {}
  /// For any other name. It does nothing until overridden.
  virtual void InitDefault(NDArray*) {}

  /// One random integer from -127 to 127, in every element.
  virtual void InitQuantizedWeight(NDArray* array) {
    NDArray draw(Shape(1), Context::cpu());
    NDArray::SampleUniform(-127, 127, &draw);
    *array = std::round(draw.At(0));
  }
  /// For names that end in "bias_quantize".
  virtual void InitQuantizedBias(NDArray* array) { *array = 0.0f; }

  /// Returns whether the name has a `_quantize` suffix, having filled the array if so.
  bool InitIfQuantized(const std::string& name, NDArray* array) {
    if (StringEndWith(name, "weight_quantize")) {
      InitQuantizedWeight(array);
    } else if (StringEndWith(name, "bias_quantize")) {
      InitQuantizedBias(array);
    } else {
      return false;
    }
    return true;
  }
};

/// One value in every element.
class Constant : public Initializer {
 public:
  /// Fills with `constant`.
  explicit Constant(float constant) : value(constant) {}
  void operator()(const std::string&, NDArray* array) override { *array = value; }

 protected:
  float value;  ///< The constant.
};

/// 0 in every element.
class Zero : public Constant {
 public:
  Zero() : Constant(0) {}
};

/// 1 in every element.
class One : public Constant {
 public:
  One() : Constant(1) {}
};

/// Random values, spread evenly.
class Uniform : public Initializer {
 public:
  /// From -scale to scale.
  explicit Uniform(float scale) : Uniform(-scale, scale) {}
  /// From `low` to `high`.
  Uniform(float low, float high) : begin(low), end(high) {}
  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) NDArray::SampleUniform(begin, end, array);
  }

 protected:
  /// \{
  /// An end of the range.
  float begin, end;
  /// \}
};

/// Random values from a Gaussian.
class Normal : public Initializer {
 public:
  /// With this mean and standard deviation.
  Normal(float mean, float deviation) : mu(mean), sigma(deviation) {}
  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) NDArray::SampleGaussian(mu, sigma, array);
  }

 protected:
  /// \{
  /// The mean and the standard deviation.
  float mu, sigma;
  /// \}
};

/// The kernel of InitBilinear(), whatever the array's name.
class Bilinear : public Initializer {
 public:
  Bilinear() {}
  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) InitBilinear(array);
  }
};

/// Random values at the scale sqrt(magnitude / fan). Both fans of a rank-1 array are its length.
class Xavier : public Initializer {
 public:
  /// The distributions to draw from.
  enum RandType {
    gaussian,  ///< With the scale as its standard deviation.
    uniform    ///< From -scale to scale.
  };
  /// The fans to divide by.
  enum FactorType {
    avg,  ///< The mean of the other two.
    in,   ///< The inputs of one unit.
    out   ///< The outputs that one input reaches.
  };

  RandType rand_type;      ///< The distribution.
  FactorType factor_type;  ///< The fan.
  float magnitude;         ///< The numerator of the scale.

  /// Sets rand_type, factor_type and magnitude.
  Xavier(RandType distribution = gaussian, FactorType fan = avg, float scale = 3)
      : rand_type(distribution), factor_type(fan), magnitude(scale) {}

  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) Xavier::InitWeight(array);
  }

 protected:
  void InitWeight(NDArray* array) override {
    const std::vector<mx_uint> shape = array->GetShape();
    double field = 1;
    for (size_t axis = 2; axis < shape.size(); ++axis) field *= shape[axis];
    const double fan_out = shape.empty() ? 1 : shape[0] * field;
    const double fan_in = shape.size() < 2 ? fan_out : shape[1] * field;
    const double fan =
        factor_type == in ? fan_in : (factor_type == out ? fan_out : (fan_in + fan_out) / 2);
    const float scale = static_cast<float>(std::sqrt(magnitude / fan));
    if (rand_type == uniform) {
      NDArray::SampleUniform(-scale, scale, array);
    } else {
      NDArray::SampleGaussian(0, scale, array);
    }
  }
};

/// He et al.'s variant of Xavier, for rectifiers with the given negative slope.
class MSRAPrelu : public Xavier {
 public:
  /// Gaussian, with the magnitude 2 / (1 + slope^2).
  explicit MSRAPrelu(FactorType fan = avg, float slope = 0.25f)
      : Xavier(gaussian, fan, 2 / (1 + slope * slope)) {}
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_INITIALIZER_H_
