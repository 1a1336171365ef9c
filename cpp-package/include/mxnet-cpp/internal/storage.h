// Reading and writing an array's elements whatever their type and storage, on raw handles.
#ifndef MXNET_CPP_INTERNAL_STORAGE_H_
#define MXNET_CPP_INTERNAL_STORAGE_H_

#include <cmath>
#include <cstdint>
#include <string>

#include "mxnet-cpp/internal/ops.h"

namespace mxnet {
namespace cpp_internal {

// The library's numbers.
enum DType { kFloat32, kFloat64, kFloat16, kUint8, kInt32, kInt8, kInt64, kBool, kBfloat16 = 12 };
enum StorageType { kDense, kRowSparse, kCsr };

inline const char* DTypeName(int dtype) {
  static const char* const names[] = {"float32", "float64", "float16", "uint8",
                                      "int32",   "int8",    "int64",   "bool"};
  if (dtype >= kFloat32 && dtype <= kBool) return names[dtype];
  return dtype == kBfloat16 ? "bfloat16" : "an unknown type";
}

inline int StorageOf(NDArrayHandle array) {
  int storage = -1;
  if (array != nullptr) Check(MXNDArrayGetStorageType(array, &storage), "cannot get the storage");
  return storage;
}

inline bool IsSparse(NDArrayHandle array) { return StorageOf(array) > kDense; }

// A sparse array with room for `stored` values or rows. Its indices are int64, as in Python.
inline NDArrayHandle CreateSparse(int storage, const cpp::Shape& shape, int device_type,
                                  int device_id, int dtype, mx_uint stored = 0) {
  RequireDevice(device_type, device_id);
  WaitAtExit::NoteWork();
  int index_types[] = {kInt64, kInt64};
  mx_uint index_ranks[] = {1, 1};
  const mx_uint index_extents[] = {storage == kCsr && stored > 0 ? shape[0] + 1 : stored, stored};
  NDArrayHandle array = nullptr;
  Check(MXNDArrayCreateSparseEx(storage, shape.data(), shape.ndim(), device_type, device_id,
                                stored == 0, dtype, storage == kCsr ? 2 : 1, index_types,
                                index_ranks, index_extents, &array),
        "cannot create a sparse array");
  return array;
}

// Keeps the operators that we run for our own purposes off autograd's record.
class NotRecording {
 public:
  NotRecording() { MXAutogradSetIsRecording(0, &was_recording_); }
  ~NotRecording() { MXAutogradSetIsRecording(was_recording_, &was_recording_); }
  NotRecording(const NotRecording&) = delete;
  NotRecording& operator=(const NotRecording&) = delete;

 private:
  int was_recording_ = 0;
};

// The library would wrap such a value around, or store an arbitrary one.
inline void CheckInRange(const mx_float* values, size_t size, int dtype) {
  if (dtype < kUint8 || dtype > kInt64) return;
  const int bits = dtype == kUint8 ? 8 : dtype == kInt8 ? 7 : dtype == kInt32 ? 31 : 63;
  const double end = std::ldexp(1.0, bits);
  for (size_t i = 0; i < size; ++i) {
    const double whole = std::trunc(values[i]);
    if (whole >= (dtype == kUint8 ? 0 : -end) && whole < end) continue;
    Fail("element " + ToText(i) + " is " + ToText(values[i]) + ", which does not fit in " +
         DTypeName(dtype));
  }
}

// Programs cast pointers to reach other types, so this cannot convert, and must not throw.
inline void WarnOfRawCopy(const char* action, int dtype) {
  static std::atomic<bool> warned{false};
  if (dtype == kFloat32 || warned.exchange(true)) return;
  Log(std::string("warning: ") + action + " takes its float pointer to point at " +
          DTypeName(dtype),
      " elements. Pass a std::vector<float> to convert values, or use mxnet-cpp/typed.h.");
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_STORAGE_H_
