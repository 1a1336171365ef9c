// Checks for the test programs. A failure throws, so the program ends with its text.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "mxnet-cpp/MxNetCpp.h"

inline mxnet::cpp::NDArray Array(const std::vector<mx_float>& values, mxnet::cpp::Shape shape) {
  return mxnet::cpp::NDArray(values, shape, mxnet::cpp::Context::cpu());
}

inline void Expect(bool holds, int line, const std::string& what) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + what);
}

#define EXPECT(...) Expect(__VA_ARGS__, __LINE__, #__VA_ARGS__)

inline void ExpectValues(int line, mxnet::cpp::NDArray array, const std::vector<mx_float>& wanted) {
  std::vector<mx_float> values;
  array.SyncCopyToCPU(&values);
  Expect(values.size() == wanted.size(), line, std::to_string(values.size()) + " values");
  for (size_t i = 0; i < values.size(); ++i) {
    Expect(std::fabs(values[i] - wanted[i]) < 1e-5f, line, "got " + std::to_string(values[i]));
  }
}

#define EXPECT_VALUES(...) ExpectValues(__LINE__, __VA_ARGS__)

template <typename Function>
std::string ErrorOf(Function function) {
  try {
    function();
  } catch (const dmlc::Error& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_ERROR(text, ...) \
  EXPECT(ErrorOf([&] { __VA_ARGS__; }).find(text) != std::string::npos)
