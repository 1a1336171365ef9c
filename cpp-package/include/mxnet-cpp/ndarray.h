/// \file
/// Devices, and arrays that live on them.
#ifndef MXNET_CPP_NDARRAY_H_
#define MXNET_CPP_NDARRAY_H_

#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/exit.h"
#include "mxnet-cpp/shape.h"

namespace mxnet {
namespace cpp {

class Executor;
class Symbol;

/// The kinds of device.
enum DeviceType {
  kCPU = 1,       ///< Main memory.
  kGPU = 2,       ///< A CUDA device.
  kCPUPinned = 3  ///< Main memory that a GPU copies to and from quickly.
};

/// Names a device. Making one does not touch the device.
///
/// Making an array or an executor on a GPU that is not there throws, with the driver's reason.
class Context {
 public:
  /// The device of this kind with this number.
  Context(const DeviceType& type, int id) : type_(type), id_(id) {}
  /// The kind of device.
  DeviceType GetDeviceType() const { return type_; }
  /// Its number among those of its kind.
  int GetDeviceId() const { return id_; }
  /// Main memory. Every number names the same memory.
  static Context cpu(int device_id = 0) { return Context(kCPU, device_id); }
  /// A CUDA device.
  static Context gpu(int device_id = 0) { return Context(kGPU, device_id); }

 private:
  DeviceType type_;
  int id_;
};

/// Owns an array handle.
struct NDBlob {
  NDBlob() : handle_(nullptr) {}
  /// Takes ownership of `handle`.
  explicit NDBlob(NDArrayHandle handle) : handle_(handle) {}
  NDBlob(const NDBlob&) = delete;
  NDBlob& operator=(const NDBlob&) = delete;
  ~NDBlob() { cpp_internal::Release(MXNDArrayFree, handle_); }

  NDArrayHandle handle_;  ///< It may be null.

 private:
  friend class Executor;
  friend class Symbol;

  bool made_up_ = false;  // An auxiliary state that nobody gave, and no training pass has updated.
};

/// A shared reference to an array: copying or assigning one makes an alias, never a new array.
///
/// Operations are queued and return at once. An error in a queued operation is thrown by the
/// next call that waits for its result.
class NDArray {
 public:
  /// An empty array. As an operator's output it takes on the result, in all of its aliases.
  NDArray();
  /// Takes ownership of `handle`.
  explicit NDArray(const NDArrayHandle& handle);
  /// An array with undefined contents.
  /// \param dtype 0 float32, 1 float64, 2 float16, 3 uint8, 4 int32, 5 int8, 6 int64
  NDArray(const std::vector<mx_uint>& shape, const Context& context, bool delay_alloc = true,
          int dtype = 0);
  /// The same, from a Shape.
  NDArray(const Shape& shape, const Context& context, bool delay_alloc = true, int dtype = 0);
  /// A float32 array with a copy of `data`.
  NDArray(const mx_float* data, const Shape& shape, const Context& context);
  /// The same, from a vector of `shape.Size()` values.
  NDArray(const std::vector<mx_float>& data, const Shape& shape, const Context& context);
  /// A float32 array of rank 1 on the CPU, with a copy of `data`.
  NDArray(const mx_float* data, size_t size);
  /// The same, from a vector.
  explicit NDArray(const std::vector<mx_float>& data);

  /// \{
  /// Makes an alias. There are no move operations, so an array that was moved from stays valid.
  NDArray(const NDArray&) = default;
  NDArray& operator=(const NDArray&) = default;
  /// \}

  /// \{
  /// Element-wise arithmetic. Two arrays must have the same shape.
  NDArray operator+(mx_float scalar) const;
  NDArray operator-(mx_float scalar) const;
  NDArray operator*(mx_float scalar) const;
  NDArray operator/(mx_float scalar) const;
  NDArray operator%(mx_float scalar) const;
  NDArray operator+(const NDArray& other) const;
  NDArray operator-(const NDArray& other) const;
  NDArray operator*(const NDArray& other) const;
  NDArray operator/(const NDArray& other) const;
  NDArray operator%(const NDArray& other) const;
  NDArray& operator+=(mx_float scalar);
  NDArray& operator-=(mx_float scalar);
  NDArray& operator*=(mx_float scalar);
  NDArray& operator/=(mx_float scalar);
  NDArray& operator%=(mx_float scalar);
  NDArray& operator+=(const NDArray& other);
  NDArray& operator-=(const NDArray& other);
  NDArray& operator*=(const NDArray& other);
  NDArray& operator/=(const NDArray& other);
  NDArray& operator%=(const NDArray& other);
  /// \}

  /// Sets every element.
  NDArray& operator=(mx_float scalar);

  /// Waits, and sets the whole array from `size` elements. A pointer is taken to point at the
  /// array's own type; unless that is float32, the first such call prints a warning.
  void SyncCopyFromCPU(const mx_float* data, size_t size);
  /// Waits, and sets the whole array, converting the values to its type. An integer type drops
  /// fractions, and throws for a value outside its range.
  void SyncCopyFromCPU(const std::vector<mx_float>& data);
  /// Waits, and copies out every element in the array's own type, with the same warning. A `size`
  /// of 0 stands for Size().
  void SyncCopyToCPU(mx_float* data, size_t size = 0) const;
  /// Waits, resizes `data`, and converts every element to a float. The array may be sparse.
  void SyncCopyToCPU(std::vector<mx_float>* data, size_t size = 0) const;

  /// Queues a copy into `other`, which may be on another device, and returns an alias of `other`.
  NDArray CopyTo(NDArray* other) const;
  /// Queues a copy into a new array of the same type and storage.
  NDArray Copy(const Context& context) const;
  /// A view of rows [begin, end).
  NDArray Slice(mx_uint begin, mx_uint end) const;
  /// A view with another shape, in which 0 keeps an extent and -1 infers one.
  NDArray Reshape(const Shape& new_shape) const;
  /// The position of the largest element in each row.
  NDArray ArgmaxChannel() const;

  /// \{
  /// Row-major positions in an array of rank 2 or 3.
  size_t Offset(size_t h = 0, size_t w = 0) const;
  size_t Offset(size_t c, size_t h, size_t w) const;
  /// \}

  /// \{
  /// One element of a float32 CPU array of matching rank. It may be sparse. These wait for it.
  mx_float At(size_t index) const;
  mx_float At(size_t h, size_t w) const;
  mx_float At(size_t c, size_t h, size_t w) const;
  /// \}

  /// Waits, then returns the elements' address on the array's device, or null unless float32.
  /// Throws for a sparse array.
  const mx_float* GetData() const;
  /// The number of elements.
  size_t Size() const;
  /// The extents. An empty array has none.
  std::vector<mx_uint> GetShape() const;
  /// -1 for an empty array.
  int GetDType() const;
  /// The array's device.
  Context GetContext() const;
  /// For the C API. The array still owns it.
  NDArrayHandle GetHandle() const { return blob_ptr_->handle_; }

  /// Waits for the queued operations that write to this array.
  void WaitToRead() const;
  /// Waits for the queued operations that read or write this array.
  void WaitToWrite() const;
  /// Waits for every queued operation.
  static void WaitAll();

  /// Queues filling `out` from a Gaussian with mean `mu` and standard deviation `sigma`.
  static void SampleGaussian(mx_float mu, mx_float sigma, NDArray* out);
  /// Queues filling `out` with values spread evenly over [begin, end).
  static void SampleUniform(mx_float begin, mx_float end, NDArray* out);

  /// \{
  /// Files in the format of Python's `mx.nd.save`.
  ///
  /// Loading appends to `array_list`, and adds to `array_map` if the file has names. It also reads
  /// files of Python's NumPy mode. An array returns to the GPU that it was saved from if that is
  /// there, and otherwise to the CPU. A save that fails throws, and leaves the old file as it was.
  static void Load(const std::string& file_name, std::vector<NDArray>* array_list = nullptr,
                   std::map<std::string, NDArray>* array_map = nullptr);
  static std::map<std::string, NDArray> LoadToMap(const std::string& file_name);
  static std::vector<NDArray> LoadToList(const std::string& file_name);
  static void LoadFromBuffer(const void* buffer, size_t size,
                             std::vector<NDArray>* array_list = nullptr,
                             std::map<std::string, NDArray>* array_map = nullptr);
  static std::map<std::string, NDArray> LoadFromBufferToMap(const void* buffer, size_t size);
  static std::vector<NDArray> LoadFromBufferToList(const void* buffer, size_t size);
  static void Save(const std::string& file_name, const std::map<std::string, NDArray>& array_map);
  static void Save(const std::string& file_name, const std::vector<NDArray>& array_list);
  /// \}

 private:
  friend class Executor;
  friend class Symbol;

  NDArrayHandle Filled(const char* action) const;
  NDArrayHandle Dense(const char* action) const;
  std::vector<mx_uint> ShapeOfRank(size_t rank) const;
  mx_float Element(size_t offset) const;
  void CheckCopySize(const char* action, size_t size) const;

  std::shared_ptr<NDBlob> blob_ptr_;
};

/// Waits, and prints the elements as one flat list: `[1, 2, ]`.
inline std::ostream& operator<<(std::ostream& out, const NDArray& array);

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/ndarray.hpp"

#endif  // MXNET_CPP_NDARRAY_H_
