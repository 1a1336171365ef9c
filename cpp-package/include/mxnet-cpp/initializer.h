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
  Initializer(const Initializer&) = default;
  Initializer& operator=(const Initializer&) = default;
  virtual ~Initializer() {}

  static bool StringStartWith(const std::string& name, const std::string& part) {
    return cpp_internal::StartsWith(name, part);
  }
  static bool StringEndWith(const std::string& name, const std::string& part) {
    return cpp_internal::EndsWith(name, part);
  }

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

  virtual void InitZero(NDArray* array) { *array = 0.0f; }
  virtual void InitOne(NDArray* array) { *array = 1.0f; }
  virtual void InitBias(NDArray* array) { *array = 0.0f; }
  virtual void InitGamma(NDArray* array) { *array = 1.0f; }
  virtual void InitBeta(NDArray* array) { *array = 0.0f; }
  virtual void InitWeight(NDArray*) {}
  virtual void InitDefault(NDArray*) {}

  /// One random integer from -127 to 127, in every element.
  virtual void InitQuantizedWeight(NDArray* array) {
    NDArray draw(Shape(1), Context::cpu());
    NDArray::SampleUniform(-127, 127, &draw);
    *array = std::round(draw.At(0));
  }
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

class Constant : public Initializer {
 public:
  explicit Constant(float constant) : value(constant) {}
  void operator()(const std::string&, NDArray* array) override { *array = value; }

 protected:
  float value;
};

class Zero : public Constant {
 public:
  Zero() : Constant(0) {}
};

class One : public Constant {
 public:
  One() : Constant(1) {}
};

class Uniform : public Initializer {
 public:
  /// From -scale to scale.
  explicit Uniform(float scale) : Uniform(-scale, scale) {}
  Uniform(float low, float high) : begin(low), end(high) {}
  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) NDArray::SampleUniform(begin, end, array);
  }

 protected:
  float begin, end;
};

class Normal : public Initializer {
 public:
  Normal(float mean, float deviation) : mu(mean), sigma(deviation) {}
  void operator()(const std::string& name, NDArray* array) override {
    if (!InitIfQuantized(name, array)) NDArray::SampleGaussian(mu, sigma, array);
  }

 protected:
  float mu, sigma;
};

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
  enum RandType { gaussian, uniform } rand_type;
  enum FactorType { avg, in, out } factor_type;
  float magnitude;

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
  explicit MSRAPrelu(FactorType fan = avg, float slope = 0.25f)
      : Xavier(gaussian, fan, 2 / (1 + slope * slope)) {}
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_INITIALIZER_H_
