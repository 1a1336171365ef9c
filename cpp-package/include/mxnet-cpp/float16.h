/// \file
/// The two 16-bit floating-point types, which C++ lacks. typed.h includes this.
#ifndef MXNET_CPP_FLOAT16_H_
#define MXNET_CPP_FLOAT16_H_

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace mxnet {
namespace cpp {
namespace typed {

/// IEEE 754's half precision, as NumPy's float16. It converts to and from `float`.
struct Float16 {
  /// Undefined, or zero when written `Float16()`.
  Float16() = default;

  /// The nearest value, with ties to even. From 65520 on, that is infinity.
  Float16(float value) : bits(std::signbit(value) ? 0x8000 : 0) {
    const float size = std::fabs(value);
    int magnitude = std::isnan(value) ? 0x7E00 : 0x7C00;
    if (size < 65520) {
      // A significand that rounds up to 2048 carries into the exponent by itself.
      const int exponent = size < std::ldexp(1.0f, -14) ? -14 : std::ilogb(size);
      const float significand = std::nearbyint(std::ldexp(size, 10 - exponent));
      magnitude = (exponent + 14) * 1024 + static_cast<int>(significand);
    }
    bits = static_cast<uint16_t>(bits | magnitude);
  }

  /// The exact value.
  operator float() const {
    const int exponent = bits >> 10 & 31;
    const float fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 0   ? std::ldexp(fraction, -24)
                       : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                       : fraction == 0 ? std::numeric_limits<float>::infinity()
                                       : std::numeric_limits<float>::quiet_NaN();
    return bits & 0x8000 ? -size : size;
  }

  uint16_t bits;  ///< The sign, 5 bits of exponent and 10 of fraction.
};

/// The upper half of a `float`. It converts to and from `float`.
struct BFloat16 {
  /// Undefined, or zero when written `BFloat16()`.
  BFloat16() = default;

  /// Drops the lower half, as the library's own conversion does.
  BFloat16(float value) {
    uint32_t whole = 0;
    std::memcpy(&whole, &value, sizeof whole);
    bits = static_cast<uint16_t>(whole >> 16 | (std::isnan(value) ? 0x40 : 0));
  }

  /// The exact value.
  operator float() const {
    const uint32_t whole = static_cast<uint32_t>(bits) << 16;
    float value = 0;
    std::memcpy(&value, &whole, sizeof value);
    return value;
  }

  uint16_t bits;  ///< The sign, 8 bits of exponent and 7 of fraction.
};

}  // namespace typed
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_FLOAT16_H_
