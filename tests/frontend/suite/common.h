// What every file of the suite needs. doctest comes first, so CHECK stays its macro.
#ifndef FRONTEND_SUITE_COMMON_H_
#define FRONTEND_SUITE_COMMON_H_

#include <doctest/doctest.h>
#include <mxnet-cpp/MxNetCpp.h>
#include <mxnet-cpp/predictor.h>

#include <fstream>
#include <future>

using namespace mxnet::cpp;

typedef std::vector<float> Floats;
typedef std::vector<mx_uint> Extents;
typedef std::vector<std::string> Names;
typedef std::map<std::string, NDArray> Arrays;
typedef std::unique_ptr<Executor> ExecutorPtr;
typedef std::unique_ptr<Optimizer> OptimizerPtr;

#define CHECK_FAILS(expression, cause) \
  CHECK_THROWS_WITH_AS((void)(expression), doctest::Contains(cause), dmlc::Error)

namespace doctest {
template <typename T>
struct StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    String text = "{ ";
    for (const T& value : values) text += toString(value) + " ";
    return text + "}";
  }
};
}  // namespace doctest

const Context cpu = Context::cpu();

inline NDArray Array(const Floats& values) { return NDArray(values); }
inline NDArray Array(const Floats& values, const Shape& shape) {
  return NDArray(values, shape, cpu);
}

inline NDArray Full(const Shape& shape, float value, int dtype = 0) {
  return NDArray(shape, cpu, true, dtype) = value;
}

inline Floats Values(const NDArray& array) {
  Floats values;
  Operator("Cast").SetParam("dtype", "float32")(array).Invoke()[0].SyncCopyToCPU(&values);
  return values;
}

inline NDArray Sparse(const NDArray& array, const char* stype) {
  return Operator("cast_storage").SetParam("stype", stype)(array).Invoke()[0];
}

inline int StorageNumber(const NDArray& array) {
  int storage = -1;
  MXNDArrayGetStorageType(array.GetHandle(), &storage);
  return storage;
}

inline float First(const NDArray& array) { return Values(array)[0]; }

inline Floats Evaluate(const Symbol& symbol, const Arrays& arguments) {
  const ExecutorPtr executor(symbol.SimpleBind(cpu, arguments));
  executor->Forward(false);
  return Values(executor->outputs[0]);
}

inline Symbol Linear(int units = 1) {
  return FullyConnected("fc", Symbol("data"), Symbol("w"), Symbol("b"), units);
}

inline OptimizerPtr NewOptimizer(const std::string& name) {
  return OptimizerPtr(OptimizerRegistry::Find(name));
}

inline std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void WriteFile(const std::string& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

// The arrays that oracle.py saved under this name.
inline Arrays FromPython(const std::string& name) { return NDArray::LoadToMap("python/" + name); }

inline void CheckClose(const NDArray& ours, const NDArray& theirs) {
  REQUIRE(ours.GetShape() == theirs.GetShape());
  const Floats actual = Values(ours), expected = Values(theirs);
  size_t i = 0;
  while (i + 1 < actual.size() && actual[i] == doctest::Approx(expected[i]).epsilon(2e-6)) ++i;
  CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(2e-6));
}

struct CapturedErrors {
  CapturedErrors() : original(std::cerr.rdbuf(text.rdbuf())) {}
  ~CapturedErrors() { std::cerr.rdbuf(original); }
  bool Has(const char* part) const { return text.str().find(part) != std::string::npos; }

  std::ostringstream text;
  std::streambuf* original;
};

#endif  // FRONTEND_SUITE_COMMON_H_
