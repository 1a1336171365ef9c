/// \file
/// Arrays of every element type and rank. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_TYPED_H_
#define MXNET_CPP_TYPED_H_

#include <dlpack/dlpack.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "mxnet-cpp/float16.h"
#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp {

/// Arrays of every element type and rank.
///
/// A function's `T` is `float`, `double`, Float16, BFloat16, `uint8_t`, `int8_t`, `int32_t`,
/// `int64_t` or `bool`. Only Cast() converts: the others throw if `T` is not the array's type.
namespace typed {

/// The type of an array's elements. The numbers are those of NDArray::GetDType().
enum class DType {
  kFloat32 = 0,   ///< `float`
  kFloat64 = 1,   ///< `double`
  kFloat16 = 2,   ///< Float16
  kUint8 = 3,     ///< `uint8_t`
  kInt32 = 4,     ///< `int32_t`
  kInt8 = 5,      ///< `int8_t`
  kInt64 = 6,     ///< `int64_t`
  kBool = 7,      ///< `bool`
  kBfloat16 = 12  ///< BFloat16
};

/// A shape of any rank, which may be written in braces: `{5}` or `{2, 3, 1, 1, 4, 4}`.
struct Dims : Shape {
  /// The extents in a vector of any integer type.
  template <typename Integer, typename = decltype(std::declval<Integer>() % 1)>
  Dims(const std::vector<Integer>& extents) {
    Assign(extents);
  }
  /// The same extents.
  Dims(const Shape& shape) : Shape(shape) {}

  /// An extent in braces, which may have any integer type.
  struct Extent {
    /// Keeps `extent` until Dims has checked it.
    template <typename Integer, typename = decltype(std::declval<Integer>() % 1)>
    Extent(Integer extent) : value(static_cast<long long>(extent)) {}
    /// The extent.
    operator long long() const { return value; }

   private:
    long long value;
  };

  /// The extents in the braces. Throws for one that is negative or above 2^31 - 1.
  Dims(std::initializer_list<Extent> extents) { Assign(extents); }

 private:
  template <typename List>
  void Assign(const List& extents) {
    for (const auto& each : extents) {
      const long long extent = static_cast<long long>(each);
      if (extent < 0 || extent > INT32_MAX) {
        cpp_internal::Fail("an extent must be from 0 to 2147483647, not " + std::to_string(extent));
      }
    }
    CopyFrom(extents.begin(), extents.end());
  }
};

/// The DType of a C++ type.
template <typename T>
constexpr DType DTypeOf() {
  using std::is_same;
  using Plain = typename std::remove_cv<T>::type;
  static_assert(is_same<Plain, float>() || is_same<Plain, double>() || is_same<Plain, Float16>() ||
                    is_same<Plain, BFloat16>() || is_same<Plain, uint8_t>() ||
                    is_same<Plain, bool>() ||
                    (std::is_integral<T>() && std::is_signed<T>() && sizeof(T) != 2),
                "MXNet has no such element type");
  return is_same<Plain, float>()      ? DType::kFloat32
         : is_same<Plain, double>()   ? DType::kFloat64
         : is_same<Plain, Float16>()  ? DType::kFloat16
         : is_same<Plain, BFloat16>() ? DType::kBfloat16
         : is_same<Plain, uint8_t>()  ? DType::kUint8
         : is_same<Plain, bool>()     ? DType::kBool
         : sizeof(T) == 1             ? DType::kInt8
         : sizeof(T) == 4             ? DType::kInt32
                                      : DType::kInt64;
}

/// The DType of an array. Throws for an empty one.
inline DType DTypeOf(const NDArray& array) {
  if (array.GetDType() == -1) cpp_internal::Fail("the NDArray is empty; give it a shape first");
  return static_cast<DType>(array.GetDType());
}

/// The name that Python uses, such as "float32".
inline const char* Name(DType dtype) { return cpp_internal::DTypeName(static_cast<int>(dtype)); }

}  // namespace typed
}  // namespace cpp

namespace cpp_internal {

template <typename T>
int RequireType(const cpp::NDArray& array, const char* action) {
  using namespace cpp::typed;
  if (DTypeOf(array) != DTypeOf<T>()) {
    Fail(std::string(action) + ": the array holds " + Name(DTypeOf(array)) + ", not " +
         Name(DTypeOf<T>()) + "; convert it with typed::Cast");
  }
  return array.GetDType();
}

inline void RequireSize(const cpp::Shape& shape, size_t size, const char* action) {
  if (size == shape.Size()) return;
  Fail(std::string(action) + ": shape " + ToText(shape) + " has " + ToText(shape.Size()) +
       " elements, not " + ToText(size));
}

// A std::vector<bool> has no array of bool inside it, so that one travels as bytes.
template <typename T>
const T* Contiguous(const std::vector<T>& values, std::vector<uint8_t>*) {
  return values.data();
}

inline const void* Contiguous(const std::vector<bool>& values, std::vector<uint8_t>* bytes) {
  bytes->assign(values.begin(), values.end());
  return bytes->data();
}

template <typename T>
std::vector<T> AsVectorOf(std::vector<T> values, T) {
  return values;
}

inline std::vector<bool> AsVectorOf(const std::vector<uint8_t>& bytes, bool) {
  return std::vector<bool>(bytes.begin(), bytes.end());
}

// Describes a program's buffer to the library, which deletes this when it has done with it.
struct BorrowedBuffer {
  BorrowedBuffer(void* data, const cpp::Shape& shape, int dtype, size_t width,
                 std::shared_ptr<const void> keep)
      : extents(shape.data(), shape.data() + shape.ndim()), owner(std::move(keep)) {
    DLTensor& tensor = managed.dl_tensor;
    tensor.data = data;
    tensor.ctx = {kDLCPU, 0};
    tensor.ndim = static_cast<int>(extents.size());
    tensor.shape = extents.data();
    const int kBrainFloat = 4;  // Older headers have no name for it.
    const int code = dtype == kBfloat16                  ? kBrainFloat
                     : dtype <= kFloat16                 ? int{kDLFloat}
                     : dtype == kUint8 || dtype == kBool ? int{kDLUInt}
                                                         : int{kDLInt};
    const size_t bits = dtype == kBool ? 1 : 8 * width;
    tensor.dtype = {static_cast<uint8_t>(code), static_cast<uint8_t>(bits), 1};
    managed.manager_ctx = this;
    managed.deleter = [](DLManagedTensor* self) {
      delete static_cast<BorrowedBuffer*>(self->manager_ctx);
    };
  }

  DLManagedTensor managed = {};
  std::vector<int64_t> extents;
  std::shared_ptr<const void> owner;
};

}  // namespace cpp_internal

namespace cpp {
namespace typed {

/// A new array with undefined contents.
inline NDArray Empty(const Dims& shape, DType dtype, const Context& context = Context::cpu()) {
  return NDArray(shape, context, false, static_cast<int>(dtype));
}

/// Waits, and sets the whole array from `size` elements in row-major order.
template <typename T>
void CopyFrom(const T* data, size_t size, const NDArray& array) {
  const char* const action = "typed::CopyFrom";
  const int dtype = cpp_internal::RequireType<T>(array, action);
  cpp_internal::RequireSize(Shape(array.GetShape()), size, action);
  cpp_internal::WriteElements(array, dtype, data, action);
}

/// Waits, and copies the whole array into a buffer of `size` elements. It may be sparse.
template <typename T>
void CopyTo(const NDArray& array, T* data, size_t size) {
  const char* const action = "typed::CopyTo";
  const int dtype = cpp_internal::RequireType<T>(array, action);
  cpp_internal::RequireSize(Shape(array.GetShape()), size, action);
  cpp_internal::ReadElements(array, dtype, data, action);
}

/// A new array with a copy of `data`, which holds `shape.Size()` elements.
template <typename T>
NDArray FromData(const T* data, const Dims& shape, const Context& context = Context::cpu()) {
  const NDArray array = Empty(shape, DTypeOf<T>(), context);
  typed::CopyFrom(data, shape.Size(), array);
  return array;
}

/// A new array with a copy of `values`: `FromVector<int32_t>({1, 2, 3, 4}, {2, 2})`.
template <typename T>
NDArray FromVector(const std::vector<T>& values, const Dims& shape,
                   const Context& context = Context::cpu()) {
  const char* const action = "typed::FromVector";
  cpp_internal::RequireSize(shape, values.size(), action);
  const NDArray array = Empty(shape, DTypeOf<T>(), context);
  std::vector<uint8_t> bytes;
  cpp_internal::WriteElements(array, array.GetDType(), cpp_internal::Contiguous(values, &bytes),
                              action);
  return array;
}

/// A new array of rank 1 on the CPU, with a copy of `values`.
template <typename T>
NDArray FromVector(const std::vector<T>& values) {
  return typed::FromVector(values, {values.size()});
}

/// A new array with exactly `value` in every element.
template <typename T>
NDArray Full(const Dims& shape, T value, const Context& context = Context::cpu()) {
  return typed::FromVector(std::vector<T>(shape.Size(), value), shape, context);
}

/// A new array of zeros.
inline NDArray Zeros(const Dims& shape, DType dtype, const Context& context = Context::cpu()) {
  const NDArray array = Empty(shape, dtype, context);
  const std::vector<int64_t> widest(shape.Size());
  cpp_internal::WriteElements(array, array.GetDType(), widest.data(), "typed::Zeros");
  return array;
}

/// Waits, and returns the elements in row-major order. The array may be sparse, or on a GPU.
template <typename T>
std::vector<T> ToVector(const NDArray& array) {
  const char* const action = "typed::ToVector";
  const int dtype = cpp_internal::RequireType<T>(array, action);
  std::vector<typename std::conditional<std::is_same<T, bool>::value, uint8_t, T>::type> values(
      array.Size());
  cpp_internal::ReadElements(array, dtype, values.data(), action);
  return cpp_internal::AsVectorOf(std::move(values), T());
}

/// Waits, and returns the only element.
template <typename T>
T Item(const NDArray& array) {
  T value = T();
  typed::CopyTo(array, &value, 1);
  return value;
}

/// Queues a conversion into a new array, as Python's `astype` does.
inline NDArray Cast(const NDArray& array, DType dtype) {
  using namespace cpp_internal;
  return Compute(FindOp("Cast"), {array.GetHandle()}, {{"dtype", Name(dtype)}});
}

/// An array on the CPU whose elements are those at `data`, without a copy.
///
/// The buffer must last until the array, its views and the operations queued on them are gone.
/// The library holds `owner` just that long, and may let go of it on any thread. Call
/// WaitToRead() before reading the buffer yourself, and WaitToWrite() before writing to it.
template <typename T>
NDArray Wrap(T* data, const Dims& shape, std::shared_ptr<const void> owner = nullptr) {
  static_assert(!std::is_const<T>::value, "operators may write to the buffer; use FromData");
  using namespace cpp_internal;
  if (shape.Size() == 0) return Empty(shape, DTypeOf<T>());
  if (data == nullptr) Fail("typed::Wrap: the data is a null pointer");
  std::unique_ptr<BorrowedBuffer> buffer(
      new BorrowedBuffer(data, shape, static_cast<int>(DTypeOf<T>()), sizeof(T), std::move(owner)));
  NDArrayHandle handle = nullptr;
  Check(MXNDArrayFromDLPackEx(&buffer->managed, false, &handle), "typed::Wrap");
  buffer.release();
  return NDArray(handle);
}

/// An array on the CPU that takes over a vector's elements, without a copy.
template <typename T>
NDArray Wrap(std::vector<T>&& values, const Dims& shape) {
  cpp_internal::RequireSize(shape, values.size(), "typed::Wrap");
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return typed::Wrap(owner->data(), shape, owner);
}

/// The elements of a dense array on the CPU, in place. `View<const T>` only reads them.
///
/// Making a view waits for the array, and keeps it alive. After queueing more work on the array,
/// make a new view.
template <typename T>
class View {
 public:
  /// Throws if the array is sparse, is on a GPU, or holds another type.
  explicit View(const NDArray& array) : array_(array), shape_(array.GetShape()) {
    using namespace cpp_internal;
    RequireType<T>(array, "typed::View");
    if (IsSparse(array.GetHandle())) Fail("typed::View: the array is sparse; use typed::ToVector");
    if (array.GetContext().GetDeviceType() == kGPU) {
      Fail("typed::View: the array is on a GPU; use Copy(Context::cpu()) first");
    }
    if (!std::is_const<T>::value) array.WaitToWrite();
    size_ = shape_.Size();
    if (size_ > 0) data_ = static_cast<T*>(AddressOf(array.GetHandle()));
  }

  /// The array's shape.
  const Shape& shape() const { return shape_; }
  /// The number of elements.
  size_t size() const { return size_; }
  /// The first element. The others follow in row-major order.
  T* data() const { return data_; }
  /// The first element.
  T* begin() const { return data_; }
  /// The place after the last element.
  T* end() const { return data_ + size_; }
  /// The element at a row-major offset, which is not checked.
  T& operator[](size_t offset) const { return data_[offset]; }

  /// The element with one index for each axis, each of which is checked.
  template <typename... Indices>
  T& operator()(Indices... indices) const {
    const size_t list[] = {static_cast<size_t>(indices)..., 0};
    return Element(list, sizeof...(indices));
  }

  /// The same, for a rank that is known only at run time.
  T& At(const std::vector<size_t>& indices) const {
    return Element(indices.data(), indices.size());
  }

 private:
  T& Element(const size_t* indices, size_t count) const {
    using namespace cpp_internal;
    if (count != shape_.ndim()) {
      Fail("cannot use " + ToText(count) + " indices on an array of shape " + ToText(shape_));
    }
    size_t offset = 0;
    for (index_t axis = 0; axis < count; ++axis) {
      if (indices[axis] >= shape_[axis]) {
        Fail("index " + ToText(static_cast<long long>(indices[axis])) + " is outside axis " +
             ToText(axis) + " of shape " + ToText(shape_));
      }
      offset = offset * shape_[axis] + indices[axis];
    }
    return data_[offset];
  }

  NDArray array_;
  Shape shape_;
  size_t size_ = 0;
  T* data_ = nullptr;
};

}  // namespace typed
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_TYPED_H_
