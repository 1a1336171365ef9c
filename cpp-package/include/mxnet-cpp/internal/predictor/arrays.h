// Moving a call's inputs and outputs. Between dense CPU arrays that is a plain copy of memory,
// which costs neither a trip through the engine nor a team of OpenMP threads.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_ARRAYS_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_ARRAYS_H_

#include <cstring>
#include <string>
#include <vector>

#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// While one lives, this thread has NumPy's shapes, in which a rank or an extent may be 0, or the
// classic ones. A program that has chosen NumPy's for all of its threads keeps them.
class ShapeRules {
 public:
  explicit ShapeRules(bool numpy) : before_(Current()) {
    changed_ = before_ != kEverywhere && numpy != (before_ != 0);
    if (changed_) MXSetIsNumpyShape(numpy, &before_);
  }
  ~ShapeRules() {
    if (changed_) MXSetIsNumpyShape(before_, &before_);
  }
  ShapeRules(const ShapeRules&) = delete;
  ShapeRules& operator=(const ShapeRules&) = delete;

  static int Current() {
    int rules = 0;
    MXIsNumpyShape(&rules);
    return rules;
  }

 private:
  enum { kEverywhere = 2 };
  int before_;
  bool changed_;
};

inline size_t CountOf(const Extents& shape) {
  size_t count = 1;
  for (mx_uint extent : shape) count *= extent;
  return count;
}

inline size_t BytesOf(const Extents& shape, int dtype) {
  static const size_t widths[] = {4, 8, 2, 1, 4, 1, 8, 1};
  return CountOf(shape) * (dtype <= kBool ? widths[dtype] : 2);
}

inline size_t BytesOf(const cpp::NDArray& array) {
  return BytesOf(array.GetShape(), array.GetDType());
}

inline std::string Described(const Extents& shape, int dtype) {
  return DTypeName(dtype) + (" of shape " + ShapeText(shape));
}

inline bool IsPlainMemory(const cpp::NDArray& array) {
  return !IsSparse(array.GetHandle()) && array.GetContext().GetDeviceType() != cpp::kGPU;
}

// Both arrays have one shape and type, and nothing is reading `to`. The copy is finished on return.
inline void CopyValues(const cpp::NDArray& from, cpp::NDArray* to) {
  if (!IsPlainMemory(from) || !IsPlainMemory(*to)) return from.CopyTo(to).WaitToRead();
  const size_t bytes = BytesOf(from);
  if (bytes > 0) std::memcpy(AddressOf(to->GetHandle()), AddressOf(from.GetHandle()), bytes);
}

inline cpp::NDArray CopyOf(const cpp::NDArray& array, const cpp::Context& context) {
  if (IsSparse(array.GetHandle())) {
    const cpp::NDArray copy = array.Copy(context);
    copy.WaitToRead();
    return copy;
  }
  cpp::NDArray copy(array.GetShape(), context, true, array.GetDType());
  CopyValues(array, &copy);
  return copy;
}

// Through the engine, which knows if the library is rearranging one of them.
inline NamedArrays CopiesOf(NamedArrays arrays) {
  for (auto& entry : arrays) entry.second = entry.second.Copy(entry.second.GetContext());
  return arrays;
}

// One input of a call: an array, or floats in the caller's memory. It owns nothing.
struct Input {
  Input(const std::string& input_name, const cpp::NDArray& given)
      : name(&input_name), array(&given), shape(given.GetShape()), dtype(given.GetDType()) {
    if (dtype == -1) Fail("the input '" + *name + "' is an empty NDArray");
  }

  Input(const std::string& input_name, const mx_float* given, const cpp::Shape& extents)
      : name(&input_name), floats(given), shape(extents.data(), extents.data() + extents.ndim()) {
    if (floats == nullptr) Fail("the input '" + *name + "' is a null pointer");
  }

  bool IsDense() const { return array == nullptr || !IsSparse(array->GetHandle()); }

  void CopyTo(cpp::NDArray* target) const {
    if (array != nullptr) return CopyValues(*array, target);
    if (!IsPlainMemory(*target)) return target->SyncCopyFromCPU(floats, CountOf(shape));
    std::memcpy(AddressOf(target->GetHandle()), floats, BytesOf(shape, dtype));
  }

  cpp::NDArray On(const cpp::Context& context) const {
    if (array != nullptr) return CopyOf(*array, context);
    cpp::NDArray copy(shape, context, false);
    CopyTo(&copy);
    return copy;
  }

  const std::string* name;
  const cpp::NDArray* array = nullptr;
  const mx_float* floats = nullptr;
  Extents shape;
  int dtype = kFloat32;
};

typedef std::vector<Input> Inputs;

// Where the first outputs of a call go.
class Destination {
 public:
  // An empty array among these is replaced by a new one.
  Destination(cpp::NDArray* arrays, size_t count) : arrays_(arrays), count_(count) {}
  // `size` holds the buffer's capacity, and then the number of elements written.
  Destination(mx_float* floats, size_t* size) : floats_(floats), size_(size) {}

  // Writes nothing unless everything fits.
  void Take(const Arrays& outputs, const Names& names, const cpp::Context& context) const {
    if (floats_ != nullptr) return TakeFloats(outputs[0], names[0]);
    for (size_t i = 0; i < count_; ++i) {
      const cpp::NDArray &from = outputs[i], &to = arrays_[i];
      if (to.GetDType() == -1) continue;
      if (from.GetDType() == to.GetDType() && from.GetShape() == to.GetShape()) continue;
      Fail("the output '" + names[i] + "' is " + Described(from.GetShape(), from.GetDType()) +
           ", but the array given for it is " + Described(to.GetShape(), to.GetDType()));
    }
    for (size_t i = 0; i < count_; ++i) {
      if (arrays_[i].GetDType() == -1) {
        arrays_[i] = CopyOf(outputs[i], context);
      } else {
        arrays_[i].WaitToWrite();
        CopyValues(outputs[i], &arrays_[i]);
      }
    }
  }

 private:
  void TakeFloats(const cpp::NDArray& output, const std::string& name) const {
    const size_t size = output.Size();
    if (output.GetDType() != kFloat32 || size > *size_) {
      Fail("the output '" + name + "' is " + Described(output.GetShape(), output.GetDType()) +
           ", but the buffer given for it holds " + ToText(*size_) + " elements of float32");
    }
    *size_ = size;
    if (size == 0) return;
    if (!IsPlainMemory(output)) return output.SyncCopyToCPU(floats_, size);
    std::memcpy(floats_, AddressOf(output.GetHandle()), size * sizeof(mx_float));
  }

  cpp::NDArray* arrays_ = nullptr;
  size_t count_ = 0;
  mx_float* floats_ = nullptr;
  size_t* size_ = nullptr;
};

// Waits for all before it throws, so that nothing is still running when the caller cleans up.
inline void WaitForEach(const Arrays& arrays) {
  std::string error;
  for (const cpp::NDArray& array : arrays) {
    if (MXNDArrayWaitToRead(array.GetHandle()) != 0 && error.empty()) error = MXGetLastError();
  }
  if (!error.empty()) Fail(error);
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_ARRAYS_H_
