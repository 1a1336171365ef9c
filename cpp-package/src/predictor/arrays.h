// Moving a call's inputs and outputs. Between dense CPU arrays that is a plain copy of memory,
// which costs neither a trip through the engine nor a team of OpenMP threads.
#ifndef MXNET_CPP_PREDICTOR_ARRAYS_H_
#define MXNET_CPP_PREDICTOR_ARRAYS_H_

#include <cstring>
#include <string>
#include <vector>

#include "assumptions.h"
#include "layouts.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline bool IsOnGpu(const cpp::Context& context) { return context.GetDeviceType() == cpp::kGPU; }

inline bool IsPlainMemory(const cpp::NDArray& array) {
  return !IsSparse(array.GetHandle()) && !IsOnGpu(array.GetContext());
}

inline char* BytesIn(const cpp::NDArray& array) {
  return static_cast<char*>(AddressOf(array.GetHandle()));
}

inline cpp::NDArray Allocate(const Layout& layout, const cpp::Context& context) {
  return cpp::NDArray(layout.shape, context, false, layout.dtype);
}

// Both arrays are plain memory of one layout, and nothing is reading `to`.
inline void CopyBytes(const cpp::NDArray& from, const cpp::NDArray& to) {
  const size_t bytes = LayoutOf(from).Bytes();
  if (bytes > 0) std::memcpy(BytesIn(to), BytesIn(from), bytes);
}

// A copy through the engine, which may be unfinished.
inline cpp::NDArray QueuedCopy(const cpp::NDArray& array, const cpp::Context& context) {
  const NotRecording not_recording;
  return array.Copy(context);
}

// A finished copy of a weight.
inline cpp::NDArray CopyOf(const cpp::NDArray& array, const cpp::Context& context) {
  if (!IsPlainMemory(array) || IsOnGpu(context)) {
    const cpp::NDArray copy = QueuedCopy(array, context);
    copy.WaitToRead();
    return copy;
  }
  const cpp::NDArray copy = Allocate(LayoutOf(array), context);
  CopyBytes(array, copy);
  return copy;
}

// An array on the same memory, which the engine takes for another one. Neither may be written.
inline cpp::NDArray AliasOf(const cpp::NDArray& array) {
  const size_t kLeastBytes = 1024;  // A copy costs no more, and also serves an empty array.
  if (LayoutOf(array).Bytes() < kLeastBytes) return CopyOf(array, array.GetContext());
  DLManagedTensorHandle tensor = nullptr;
  NDArrayHandle alias = nullptr;
  Check(MXNDArrayToDLPack(array.GetHandle(), &tensor), "cannot share a weight");
  Check(MXNDArrayFromDLPackEx(tensor, false, &alias), "cannot share a weight");
  return cpp::NDArray(alias);
}

inline bool CanBeReadInPlace(const cpp::NDArray& output) {
  return IsPlainMemory(output) && !MayHaveOneDnnLayout(output.GetShape());
}

// Copies a finished output, which is dense, to the address `to`. `lane` is the device to wait on.
inline void ReadOutput(const cpp::NDArray& output, const cpp::Context& lane, void* to) {
  const size_t bytes = LayoutOf(output).Bytes();
  if (bytes == 0) return;
  cpp::NDArray readable = output;
  if (!CanBeReadInPlace(output)) {
    const NotRecording not_recording;
    readable = Allocate(LayoutOf(output), lane);
    Completion({output.CopyTo(&readable)}, lane).Wait();
  }
  std::memcpy(to, BytesIn(readable), bytes);
}

// One input of a call: an array, or floats in the caller's memory. It owns nothing.
struct Input {
  // Waits for the array, since an error in computing it is not one of the model.
  Input(const std::string& input_name, const cpp::NDArray& given)
      : name(&input_name), layout(LayoutOf(given)), array(&given) {
    if (layout.dtype == -1) Fail("the input '" + *name + "' is an empty NDArray");
    given.WaitToRead();
    if (IsPlainMemory(given) && layout.Count() > 0) bytes = BytesIn(given);
  }

  Input(const std::string& input_name, const mx_float* floats, const cpp::Shape& shape)
      : name(&input_name),
        layout{Extents(shape.data(), shape.data() + shape.ndim()), kFloat32},
        bytes(reinterpret_cast<const char*>(floats)) {
    if (floats == nullptr) Fail("the input '" + *name + "' is a null pointer");
  }

  bool IsDense() const { return array == nullptr || !IsSparse(array->GetHandle()); }

  // Some samples of an input that has `bytes`.
  Input Slice(mx_uint first, mx_uint count) const {
    Input slice = *this;
    slice.array = nullptr;
    slice.bytes += first * layout.SampleBytes();
    slice.layout.shape[0] = count;
    return slice;
  }

  // `target` is plain memory of the same layout. The copy may be unfinished.
  void CopyTo(cpp::NDArray target) const {
    if (bytes == nullptr) {
      const NotRecording not_recording;
      array->CopyTo(&target);
    } else if (layout.Count() > 0) {
      std::memcpy(BytesIn(target), bytes, layout.Bytes());
    }
  }

  // A copy on `device`, which may be unfinished.
  cpp::NDArray On(const cpp::Context& device) const {
    if (bytes == nullptr) return QueuedCopy(*array, device);
    const cpp::NDArray copy = Allocate(layout, IsOnGpu(device) ? cpp::Context::cpu() : device);
    CopyTo(copy);
    return IsOnGpu(device) ? QueuedCopy(copy, device) : copy;
  }

  const std::string* name;
  Layout layout;
  const cpp::NDArray* array = nullptr;  // Null for the caller's floats.
  const char* bytes = nullptr;          // Null unless the values are dense and in main memory.
};

// In the order of their names.
typedef std::vector<Input> Inputs;

inline Layouts LayoutsOf(const Inputs& inputs) {
  Layouts layouts;
  for (const Input& input : inputs) layouts[*input.name] = input.layout;
  return layouts;
}

// Where the first outputs of a call go.
class Destination {
 public:
  // An empty array among these is replaced by a new one on `context`.
  Destination(const Names& names, cpp::NDArray* arrays, size_t count, const cpp::Context& context)
      : names_(names), arrays_(arrays), count_(count), context_(context) {}
  // `size` holds the buffer's capacity, and then the number of elements written.
  Destination(const Names& names, mx_float* floats, size_t* size)
      : names_(names), floats_(floats), size_(size) {}

  // Copies finished outputs, or nothing unless all fit. `lane` is the device to wait on.
  void Take(const Arrays& outputs, const cpp::Context& lane) const {
    if (floats_ != nullptr) return TakeFloats(outputs[0], lane);
    for (size_t i = 0; i < count_; ++i) {
      if (arrays_[i].GetDType() == -1 || LayoutOf(arrays_[i]) == LayoutOf(outputs[i])) continue;
      Fail("the output '" + names_[i] + "' is " + LayoutOf(outputs[i]).Text() +
           ", but the array given for it is " + LayoutOf(arrays_[i]).Text());
    }
    for (size_t i = 0; i < count_; ++i) TakeArray(outputs[i], lane, &arrays_[i]);
  }

 private:
  void TakeArray(const cpp::NDArray& output, const cpp::Context& lane, cpp::NDArray* target) const {
    if (target->GetDType() != -1) {
      const NotRecording not_recording;
      Completion({output.CopyTo(target)}, lane).Wait();
    } else if (CanBeReadInPlace(output) && !IsOnGpu(context_)) {
      *target = Allocate(LayoutOf(output), context_);
      CopyBytes(output, *target);
    } else {
      *target = QueuedCopy(output, context_);
      Completion({*target}, lane).Wait();
    }
  }

  void TakeFloats(const cpp::NDArray& output, const cpp::Context& lane) const {
    const Layout layout = LayoutOf(output);
    if (layout.dtype != kFloat32 || layout.Count() > *size_) {
      Fail("the output '" + names_[0] + "' is " + layout.Text() +
           ", but the buffer given for it holds " + ToText(*size_) + " elements of float32");
    }
    *size_ = layout.Count();
    ReadOutput(output, lane, floats_);
  }

  const Names& names_;
  cpp::NDArray* arrays_ = nullptr;
  size_t count_ = 0;
  cpp::Context context_ = cpp::Context::cpu();
  mx_float* floats_ = nullptr;
  size_t* size_ = nullptr;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_ARRAYS_H_
