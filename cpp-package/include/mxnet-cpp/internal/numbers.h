// Spelling floating-point numbers so that libmxnet reads back the very same value.
//
// The library has two readers. Optionals and tuples go through a stream, which rounds correctly.
// Plain parameters go through dmlc::strtof, which does not: it adds the fraction to the whole
// part and then scales, rounding at each step, so "%.9g" often arrives one bit off. We therefore
// try spellings against both readers. None of this depends on the locale.
#ifndef MXNET_CPP_INTERNAL_NUMBERS_H_
#define MXNET_CPP_INTERNAL_NUMBERS_H_

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>

#include "mxnet-cpp/base.h"

namespace mxnet {
namespace cpp_internal {

// A positive number: d.ddd times ten to the exponent.
struct Decimal {
  static const int kMaxDigits = 19;  // What dmlc reads on each side of the point.

  Decimal(double value, int precision) {
    char text[48];
    std::snprintf(text, sizeof text, "%.*e", precision - 1, value);
    const char* next = text;
    for (; *next != 'e'; ++next) {
      if (*next >= '0' && *next <= '9') digits += *next;
    }
    exponent = std::atoi(next + 1);
    while (digits.size() > 1 && digits.back() == '0') digits.pop_back();
  }

  std::string Positional() const {
    if (exponent < 0) return "0." + std::string(static_cast<size_t>(-exponent - 1), '0') + digits;
    const size_t whole = static_cast<size_t>(exponent) + 1;
    if (digits.size() <= whole) return digits + std::string(whole - digits.size(), '0');
    return digits.substr(0, whole) + '.' + digits.substr(whole);
  }

  std::string Text() const {
    if (exponent > -kMaxDigits && exponent < kMaxDigits) return Positional();
    return Scaled(-exponent).Positional() + 'e' + std::to_string(exponent);
  }

  Decimal Scaled(int power_of_ten) const {
    Decimal scaled = *this;
    scaled.exponent += power_of_ten;
    return scaled;
  }

  // The correctly rounded value. Text without a decimal point means the same in every locale.
  void Round(float* value) const { *value = std::strtof(WithoutPoint().c_str(), nullptr); }
  void Round(double* value) const { *value = std::strtod(WithoutPoint().c_str(), nullptr); }
  std::string WithoutPoint() const {
    return digits + 'e' + std::to_string(exponent + 1 - static_cast<int>(digits.size()));
  }

  std::string digits;
  int exponent;
};

template <typename Real>
Real Rounded(const Decimal& number) {
  Real value;
  number.Round(&value);
  return value;
}

inline bool DmlcReads(const std::string& text, float value) {
  return dmlc::strtof(text.c_str(), nullptr) == value;
}

inline bool DmlcReads(const std::string& text, double value) {
  return dmlc::strtod(text.c_str(), nullptr) == value;
}

template <typename Real>
Decimal Shortest(Real value) {
  for (int precision = std::numeric_limits<Real>::digits10;; ++precision) {
    const Decimal number(value, precision);
    if (precision == Decimal::kMaxDigits || Rounded<Real>(number) == value) return number;
  }
}

// Looks for a significand and a power of ten whose rounding errors in dmlc cancel out.
template <typename Real>
std::string SearchSpelling(Real value) {
  const Decimal exact(value, Decimal::kMaxDigits);
  std::string only_for_dmlc;
  for (int shift = Decimal::kMaxDigits - 1; shift > -Decimal::kMaxDigits; --shift) {
    const int power = exact.exponent - shift;
    if (std::abs(power) >= std::numeric_limits<Real>::max_exponent10) continue;
    Real significand = Rounded<Real>(exact.Scaled(-power));
    const int kReach = 12;  // Scaling by 1e300 takes dmlc some forty roundings.
    for (int step = 0; step < kReach; ++step) significand = std::nextafter(significand, Real(0));
    for (int step = -kReach; step <= kReach; ++step) {
      const Decimal number(significand, Decimal::kMaxDigits);
      const std::string text = number.Positional() + 'e' + std::to_string(power);
      if (DmlcReads(text, value)) {
        if (Rounded<Real>(number.Scaled(power)) == value) return text;
        only_for_dmlc = text;
      }
      significand = std::nextafter(significand, std::numeric_limits<Real>::infinity());
    }
  }
  return only_for_dmlc.empty() ? exact.Text() : only_for_dmlc;
}

enum class Reader { kStream, kDmlc };

template <typename Real>
std::string RealText(Real value, Reader reader) {
  if (std::isnan(value)) return "nan";
  if (std::signbit(value)) return '-' + RealText(-value, reader);
  if (std::isinf(value)) return "inf";
  const Decimal shortest = Shortest(value);
  if (reader == Reader::kStream) return shortest.Text();
  // dmlc refuses the outermost exponents, or clamps them.
  if (std::abs(shortest.exponent) < std::numeric_limits<Real>::max_exponent10) {
    std::string text = shortest.Text();
    if (DmlcReads(text, value)) return text;
    text = Decimal(value, Decimal::kMaxDigits).Text();
    if (DmlcReads(text, value)) return text;
  }
  return SearchSpelling(value);
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_NUMBERS_H_
