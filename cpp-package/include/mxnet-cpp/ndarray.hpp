// Definitions for ndarray.h.
#ifndef MXNET_CPP_NDARRAY_HPP_
#define MXNET_CPP_NDARRAY_HPP_

#include "mxnet-cpp/internal/array_file.h"
#include "mxnet-cpp/internal/ops.h"
#include "mxnet-cpp/internal/storage.h"
#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp_internal {

typedef std::vector<cpp::NDArray> Arrays;
typedef std::map<std::string, cpp::NDArray> NamedArrays;

inline void RequireDevice(const cpp::Context& context) {
  RequireDevice(context.GetDeviceType(), context.GetDeviceId());
}

inline Handles HandlesOf(const Arrays& arrays) {
  Handles handles;
  handles.reserve(arrays.size());
  for (const cpp::NDArray& array : arrays) handles.push_back(array.GetHandle());
  return handles;
}

inline Arrays Adopt(const NDArrayHandle* handles, size_t count) {
  Arrays arrays;
  arrays.reserve(count);
  for (size_t i = 0; i < count; ++i) arrays.push_back(cpp::NDArray(handles[i]));
  return arrays;
}

// Runs an operator that has one output, into a new array.
inline cpp::NDArray Compute(const OpInfo& op, const Handles& inputs, Settings settings = {}) {
  ParamArrays params;
  for (const Setting& setting : settings) params.Add(setting.key, setting.value.c_str());
  return cpp::NDArray(Invoke(op, params, inputs)[0]);
}

inline cpp::NDArray NewArray(const std::vector<mx_uint>& shape, const cpp::Context& context,
                             int dtype, mx_float value) {
  cpp::NDArray array(shape, context, true, dtype);
  return array = value;
}

inline cpp::NDArray Converted(const cpp::NDArray& array, int dtype) {
  if (array.GetDType() == dtype) return array;
  return Compute(FindOp("Cast"), {array.GetHandle()}, {{"dtype", DTypeName(dtype)}});
}

inline cpp::NDArray Densified(const cpp::NDArray& array) {
  if (!IsSparse(array.GetHandle())) return array;
  return Compute(FindOp("cast_storage"), {array.GetHandle()}, {{"stype", "default"}});
}

// Waits, and writes every element to `out` as a `dtype`.
inline void ReadElements(const cpp::NDArray& array, int dtype, void* out, const char* action) {
  const size_t size = array.Size();
  if (size == 0) return;
  if (out == nullptr) Fail(std::string(action) + ": the target is a null pointer");
  const Visit visit;
  const NotRecording not_recording;
  Check(MXNDArraySyncCopyToCPU(Converted(Densified(array), dtype).GetHandle(), out, size), action);
}

// Sets every element from `data`, which holds a `dtype` for each.
inline void WriteElements(cpp::NDArray array, int dtype, const void* data, const char* action) {
  const size_t size = array.Size();
  if (size == 0) return;
  if (data == nullptr) Fail(std::string(action) + ": the data is a null pointer");
  const Visit visit;
  if (dtype == array.GetDType() && !IsSparse(array.GetHandle())) {
    return Check(MXNDArraySyncCopyFromCPU(array.GetHandle(), data, size), action);
  }
  const NotRecording not_recording;
  const cpp::NDArray given(array.GetShape(), array.GetContext(), false, dtype);
  Check(MXNDArraySyncCopyFromCPU(given.GetHandle(), data, size), action);
  Converted(given, array.GetDType()).CopyTo(&array).WaitToRead();
}

// For a dense float32 array. A program that only makes such arrays compiles no conversions.
inline void FillNew(const cpp::NDArray& array, const mx_float* data, size_t size) {
  if (size == 0) return;
  if (data == nullptr) Fail("NDArray::SyncCopyFromCPU: the data is a null pointer");
  const Visit visit;
  Check(MXNDArraySyncCopyFromCPU(array.GetHandle(), data, size), "NDArray::SyncCopyFromCPU");
}

// Waits, and returns the elements as floats, whatever the array's device, type and storage.
inline std::vector<mx_float> HostValues(const cpp::NDArray& array) {
  std::vector<mx_float> values;
  array.SyncCopyToCPU(&values);
  return values;
}

// Waits, and returns the address of the stored values.
inline void* AddressOf(NDArrayHandle array) {
  const Visit visit;
  Check(MXNDArrayWaitToRead(array), "cannot read the array");
  void* data = nullptr;
  Check(MXNDArrayGetData(array, &data), "cannot read the array");
  return data;
}

// A copy of one of a sparse array's lists of indices.
inline cpp::NDArray IndexArray(const cpp::NDArray& array, mx_uint which) {
  array.WaitToRead();
  NDArrayHandle indices = nullptr;
  Check(MXNDArrayGetAuxNDArray(array.GetHandle(), which, &indices), "cannot get the indices");
  return cpp::NDArray(indices);
}

// The same, for reading in place. It is on the CPU if `array` is.
class IndexList {
 public:
  IndexList(const cpp::NDArray& array, mx_uint which) : copy_(IndexArray(array, which)) {
    if (size() == 0) return;
    // Not by Converted(), which would make every program that calls At() compile operator calls.
    wide_ = copy_.GetDType() == kInt64;
    if (!wide_ && copy_.GetDType() != kInt32)
      Fail("a sparse array's indices must be int32 or int64");
    data_ = AddressOf(copy_.GetHandle());
  }

  size_t size() const { return copy_.GetDType() == -1 ? 0 : copy_.Size(); }
  size_t operator[](size_t at) const {
    return static_cast<size_t>(wide_ ? static_cast<const int64_t*>(data_)[at]
                                     : static_cast<const int32_t*>(data_)[at]);
  }

  // Returns `end` if `index` is not in [begin, end).
  size_t Find(size_t index, size_t begin, size_t end) const {
    while (begin < end && (*this)[begin] != index) ++begin;
    return begin;
  }

 private:
  cpp::NDArray copy_;
  const void* data_ = nullptr;
  bool wide_ = true;
};

// Turns a row-major offset into one among the stored values. False for an element not stored.
inline bool FindStored(const cpp::NDArray& array, size_t* offset) {
  const size_t width = array.Size() / array.GetShape()[0];
  const size_t row = *offset / width, column = *offset % width;
  const IndexList rows(array, 0);
  if (StorageOf(array.GetHandle()) == kRowSparse) {
    const size_t place = rows.Find(row, 0, rows.size());
    *offset = place * width + column;
    return place < rows.size();
  }
  const IndexList columns(array, 1);
  if (columns.size() == 0) return false;
  *offset = columns.Find(column, rows[row], rows[row + 1]);
  return *offset < rows[row + 1];
}

inline void StoreLoaded(const LoadedArrays& loaded, Arrays* list, NamedArrays* map) {
  const Arrays arrays = Adopt(loaded.handles.data(), loaded.handles.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (list) list->push_back(arrays[i]);
    if (map && i < loaded.names.size()) (*map)[loaded.names[i]] = arrays[i];
  }
}

inline Handles HandlesOf(const NamedArrays& arrays) {
  Handles handles;
  for (const auto& entry : arrays) handles.push_back(entry.second.GetHandle());
  return handles;
}

inline Names NamesOf(const NamedArrays& arrays) {
  Names names;
  for (const auto& entry : arrays) names.push_back(entry.first);
  return names;
}

}  // namespace cpp_internal

namespace cpp {

inline NDArray::NDArray() : blob_ptr_(new NDBlob) {
  cpp_internal::Check(MXNDArrayCreateNone(&blob_ptr_->handle_), "cannot create an array");
}

inline NDArray::NDArray(const NDArrayHandle& handle) : blob_ptr_(new NDBlob(handle)) {
  if (handle != nullptr) cpp_internal::WaitAtExit::NoteWork();
}

inline NDArray::NDArray(const std::vector<mx_uint>& shape, const Context& context, bool delay_alloc,
                        int dtype)
    : NDArray(Shape(shape), context, delay_alloc, dtype) {}

inline NDArray::NDArray(const Shape& shape, const Context& context, bool delay_alloc, int dtype)
    : blob_ptr_(new NDBlob) {
  const cpp_internal::Visit visit;
  cpp_internal::RequireDevice(context);
  cpp_internal::WaitAtExit::NoteWork();
  if (MXNDArrayCreateEx(shape.data(), shape.ndim(), context.GetDeviceType(), context.GetDeviceId(),
                        delay_alloc, dtype, &blob_ptr_->handle_) != 0) {
    cpp_internal::FailWithLastError("cannot create an array of shape " +
                                    cpp_internal::ToText(shape));
  }
}

inline NDArray::NDArray(const mx_float* data, const Shape& shape, const Context& context)
    : NDArray(shape, context, false) {
  cpp_internal::FillNew(*this, data, shape.Size());
}

inline NDArray::NDArray(const std::vector<mx_float>& data, const Shape& shape,
                        const Context& context)
    : NDArray(shape, context, false) {
  CheckCopySize("NDArray::SyncCopyFromCPU", data.size());
  cpp_internal::FillNew(*this, data.data(), data.size());
}

inline NDArray::NDArray(const mx_float* data, size_t size)
    : NDArray(Shape(static_cast<index_t>(size)), Context::cpu(), false) {
  cpp_internal::FillNew(*this, data, size);
}

inline NDArray::NDArray(const std::vector<mx_float>& data) : NDArray(data.data(), data.size()) {}

#define MXNETCPP_ARITHMETIC(SIGN, IN_PLACE, NAME)                                                \
  inline NDArray NDArray::operator SIGN(mx_float scalar) const {                                 \
    static const cpp_internal::OpInfo& op = cpp_internal::FindOp(NAME "_scalar");                \
    return cpp_internal::Compute(op, {GetHandle()}, {{"scalar", cpp_internal::ToText(scalar)}}); \
  }                                                                                              \
  inline NDArray NDArray::operator SIGN(const NDArray& other) const {                            \
    static const cpp_internal::OpInfo& op = cpp_internal::FindOp(NAME);                          \
    return cpp_internal::Compute(op, {GetHandle(), other.GetHandle()});                          \
  }                                                                                              \
  inline NDArray& NDArray::operator IN_PLACE(mx_float scalar) {                                  \
    static const cpp_internal::OpInfo& op = cpp_internal::FindOp(NAME "_scalar");                \
    const std::string text = cpp_internal::ToText(scalar);                                       \
    cpp_internal::Invoke(op, cpp_internal::ParamArrays().Add("scalar", text.c_str()),            \
                         {GetHandle()}, {GetHandle()});                                          \
    return *this;                                                                                \
  }                                                                                              \
  inline NDArray& NDArray::operator IN_PLACE(const NDArray& other) {                             \
    static const cpp_internal::OpInfo& op = cpp_internal::FindOp(NAME);                          \
    cpp_internal::Invoke(op, {}, {GetHandle(), other.GetHandle()}, {GetHandle()});               \
    return *this;                                                                                \
  }

MXNETCPP_ARITHMETIC(+, +=, "_plus")
MXNETCPP_ARITHMETIC(-, -=, "_minus")
MXNETCPP_ARITHMETIC(*, *=, "_mul")
MXNETCPP_ARITHMETIC(/, /=, "_div")
MXNETCPP_ARITHMETIC(%, %=, "_mod")
#undef MXNETCPP_ARITHMETIC

inline NDArray& NDArray::operator=(mx_float scalar) {
  static const cpp_internal::OpInfo& op = cpp_internal::FindOp("_set_value");
  const std::string text = cpp_internal::ToText(scalar);
  cpp_internal::Invoke(op, cpp_internal::ParamArrays().Add("src", text.c_str()), {},
                       {Filled("NDArray::operator=")});
  return *this;
}

inline void NDArray::SyncCopyFromCPU(const mx_float* data, size_t size) {
  const char* const action = "NDArray::SyncCopyFromCPU";
  CheckCopySize(action, size);
  cpp_internal::WarnOfRawCopy(action, GetDType());
  cpp_internal::WriteElements(*this, GetDType(), data, action);
}

inline void NDArray::SyncCopyFromCPU(const std::vector<mx_float>& data) {
  const char* const action = "NDArray::SyncCopyFromCPU";
  CheckCopySize(action, data.size());
  cpp_internal::CheckInRange(data.data(), data.size(), GetDType());
  cpp_internal::WriteElements(*this, cpp_internal::kFloat32, data.data(), action);
}

inline void NDArray::SyncCopyToCPU(mx_float* data, size_t size) const {
  const char* const action = "NDArray::SyncCopyToCPU";
  CheckCopySize(action, size == 0 ? Size() : size);
  cpp_internal::WarnOfRawCopy(action, GetDType());
  cpp_internal::ReadElements(*this, GetDType(), data, action);
}

inline void NDArray::SyncCopyToCPU(std::vector<mx_float>* data, size_t size) const {
  const char* const action = "NDArray::SyncCopyToCPU";
  if (size == 0) size = Size();
  CheckCopySize(action, size);
  cpp_internal::Target(data, action).resize(size);
  cpp_internal::ReadElements(*this, cpp_internal::kFloat32, data->data(), action);
}

inline NDArray NDArray::CopyTo(NDArray* other) const {
  static const cpp_internal::OpInfo& op = cpp_internal::FindOp("_copyto");
  const NDArray& target = cpp_internal::Target(other, "NDArray::CopyTo");
  cpp_internal::Invoke(op, {}, {GetHandle()}, {target.GetHandle()});
  return target;
}

inline NDArray NDArray::Copy(const Context& context) const {
  using namespace cpp_internal;
  NDArray copy =
      IsSparse(Filled("NDArray::Copy"))
          ? NDArray(CreateSparse(StorageOf(GetHandle()), Shape(GetShape()), context.GetDeviceType(),
                                 context.GetDeviceId(), GetDType()))
          : NDArray(GetShape(), context, true, GetDType());
  return CopyTo(&copy);
}

inline NDArray NDArray::Slice(mx_uint begin, mx_uint end) const {
  NDArrayHandle view = nullptr;
  cpp_internal::Check(MXNDArraySlice(Dense("NDArray::Slice"), begin, end, &view), "NDArray::Slice");
  return NDArray(view);
}

inline NDArray NDArray::Reshape(const Shape& new_shape) const {
  std::vector<int> extents;
  for (index_t i = 0; i < new_shape.ndim(); ++i) extents.push_back(static_cast<int>(new_shape[i]));
  NDArrayHandle handle = nullptr;
  const int status = MXNDArrayReshape(Dense("NDArray::Reshape"), static_cast<int>(extents.size()),
                                      extents.data(), &handle);
  const NDArray view(handle);
  // The library would hand out a view of only the first elements.
  if (status != 0 || view.Size() != Size()) {
    cpp_internal::Fail("cannot reshape " + cpp_internal::ShapeText(GetShape()) + " to " +
                       cpp_internal::ToText(new_shape) + ": " +
                       (status != 0 ? MXGetLastError() : "the sizes differ"));
  }
  return view;
}

inline NDArray NDArray::ArgmaxChannel() const {
  static const cpp_internal::OpInfo& op = cpp_internal::FindOp("argmax_channel");
  return cpp_internal::Compute(op, {GetHandle()});
}

inline size_t NDArray::Offset(size_t h, size_t w) const { return h * ShapeOfRank(2)[1] + w; }

inline size_t NDArray::Offset(size_t c, size_t h, size_t w) const {
  const std::vector<mx_uint> shape = ShapeOfRank(3);
  return (c * shape[1] + h) * shape[2] + w;
}

inline mx_float NDArray::At(size_t index) const {
  ShapeOfRank(1);
  return Element(index);
}

inline mx_float NDArray::At(size_t h, size_t w) const { return Element(Offset(h, w)); }

inline mx_float NDArray::At(size_t c, size_t h, size_t w) const { return Element(Offset(c, h, w)); }

inline const mx_float* NDArray::GetData() const {
  if (GetDType() != cpp_internal::kFloat32) return nullptr;
  return static_cast<const mx_float*>(cpp_internal::AddressOf(Dense("NDArray::GetData")));
}

inline size_t NDArray::Size() const {
  size_t size = 1;
  for (mx_uint extent : GetShape()) size *= extent;
  return size;
}

inline std::vector<mx_uint> NDArray::GetShape() const {
  int rank = 0;
  const int* extents = nullptr;
  if (GetHandle() != nullptr) {
    cpp_internal::Check(MXNDArrayGetShapeEx(GetHandle(), &rank, &extents), "NDArray::GetShape");
  }
  return rank > 0 ? std::vector<mx_uint>(extents, extents + rank) : std::vector<mx_uint>();
}

inline int NDArray::GetDType() const {
  int dtype = -1;
  if (GetHandle() != nullptr) {
    cpp_internal::Check(MXNDArrayGetDType(GetHandle(), &dtype), "NDArray::GetDType");
  }
  return dtype;
}

inline Context NDArray::GetContext() const {
  int type = 0;
  int id = 0;
  if (GetHandle() != nullptr) {
    cpp_internal::Check(MXNDArrayGetContext(GetHandle(), &type, &id), "NDArray::GetContext");
  }
  // Shared memory (5) is outside DeviceType's range, and is CPU memory to its reader.
  return Context(type > kCPUPinned ? kCPU : static_cast<DeviceType>(type), id);
}

inline void NDArray::WaitToRead() const {
  const cpp_internal::Visit visit;
  if (GetHandle()) cpp_internal::Check(MXNDArrayWaitToRead(GetHandle()), "NDArray::WaitToRead");
}

inline void NDArray::WaitToWrite() const {
  const cpp_internal::Visit visit;
  if (GetHandle()) cpp_internal::Check(MXNDArrayWaitToWrite(GetHandle()), "NDArray::WaitToWrite");
}

inline void NDArray::WaitAll() {
  const cpp_internal::Visit visit;
  cpp_internal::Check(MXNDArrayWaitAll(), "NDArray::WaitAll");
}

inline void NDArray::SampleGaussian(mx_float mu, mx_float sigma, NDArray* out) {
  using namespace cpp_internal;
  const char* const action = "NDArray::SampleGaussian";
  const std::string loc = ToText(mu), scale = ToText(sigma);
  Invoke(FindOp("_random_normal"),
         ParamArrays().Add("loc", loc.c_str()).Add("scale", scale.c_str()), {},
         {Target(out, action).Filled(action)});
}

inline void NDArray::SampleUniform(mx_float begin, mx_float end, NDArray* out) {
  using namespace cpp_internal;
  const char* const action = "NDArray::SampleUniform";
  const std::string low = ToText(begin), high = ToText(end);
  Invoke(FindOp("_random_uniform"), ParamArrays().Add("low", low.c_str()).Add("high", high.c_str()),
         {}, {Target(out, action).Filled(action)});
}

inline void NDArray::Load(const std::string& file_name, std::vector<NDArray>* array_list,
                          std::map<std::string, NDArray>* array_map) {
  const cpp_internal::Visit visit;
  cpp_internal::StoreLoaded(cpp_internal::LoadArrayFile(file_name), array_list, array_map);
}

inline std::map<std::string, NDArray> NDArray::LoadToMap(const std::string& file_name) {
  std::map<std::string, NDArray> arrays;
  Load(file_name, nullptr, &arrays);
  return arrays;
}

inline std::vector<NDArray> NDArray::LoadToList(const std::string& file_name) {
  std::vector<NDArray> arrays;
  Load(file_name, &arrays);
  return arrays;
}

inline void NDArray::LoadFromBuffer(const void* buffer, size_t size,
                                    std::vector<NDArray>* array_list,
                                    std::map<std::string, NDArray>* array_map) {
  const cpp_internal::Visit visit;
  cpp_internal::StoreLoaded(cpp_internal::LoadArrayBuffer(buffer, size), array_list, array_map);
}

inline std::map<std::string, NDArray> NDArray::LoadFromBufferToMap(const void* buffer,
                                                                   size_t size) {
  std::map<std::string, NDArray> arrays;
  LoadFromBuffer(buffer, size, nullptr, &arrays);
  return arrays;
}

inline std::vector<NDArray> NDArray::LoadFromBufferToList(const void* buffer, size_t size) {
  std::vector<NDArray> arrays;
  LoadFromBuffer(buffer, size, &arrays);
  return arrays;
}

inline void NDArray::Save(const std::string& file_name,
                          const std::map<std::string, NDArray>& array_map) {
  using namespace cpp_internal;
  SaveArrayFile(file_name, HandlesOf(array_map), NamesOf(array_map));
}

inline void NDArray::Save(const std::string& file_name, const std::vector<NDArray>& array_list) {
  cpp_internal::SaveArrayFile(file_name, cpp_internal::HandlesOf(array_list), {});
}

// The handle, for calls on which an empty array would crash the library.
inline NDArrayHandle NDArray::Filled(const char* action) const {
  if (cpp_internal::IsEmptyArray(GetHandle())) {
    cpp_internal::Fail(std::string(action) + ": the NDArray is empty; give it a shape first");
  }
  return GetHandle();
}

// The handle, for calls that take the elements to lie side by side.
inline NDArrayHandle NDArray::Dense(const char* action) const {
  if (cpp_internal::IsSparse(Filled(action))) {
    cpp_internal::Fail(std::string(action) +
                       ": the array is sparse; use SyncCopyToCPU, or see mxnet-cpp/sparse.h");
  }
  return GetHandle();
}

inline std::vector<mx_uint> NDArray::ShapeOfRank(size_t rank) const {
  std::vector<mx_uint> shape = GetShape();
  if (shape.size() != rank) {
    cpp_internal::Fail("cannot use " + std::to_string(rank) + " indices on an array of shape " +
                       cpp_internal::ShapeText(shape));
  }
  return shape;
}

// Only the flat offset is checked: programs read shape (1,N,1) as At(0, 0, i).
inline mx_float NDArray::Element(size_t offset) const {
  using namespace cpp_internal;
  if (offset >= Size()) {
    Fail("NDArray::At: offset " + ToText(offset) + " is outside shape " + ShapeText(GetShape()));
  }
  if (GetContext().GetDeviceType() == kGPU) {
    Fail("NDArray::At: the array is on a GPU; use Copy(Context::cpu()) first");
  }
  if (GetDType() != kFloat32) {
    Fail(std::string("NDArray::At: the array holds ") + DTypeName(GetDType()) +
         ", not float32; use SyncCopyToCPU, or see mxnet-cpp/typed.h");
  }
  if (IsSparse(GetHandle()) && !FindStored(*this, &offset)) return 0;
  return static_cast<const mx_float*>(AddressOf(GetHandle()))[offset];
}

inline void NDArray::CheckCopySize(const char* action, size_t size) const {
  using namespace cpp_internal;
  Filled(action);
  if (size != Size()) {
    Fail(action + (": cannot copy " + ToText(size)) + " elements, as shape " +
         ShapeText(GetShape()) + " has " + ToText(Size()));
  }
}

inline std::ostream& operator<<(std::ostream& out, const NDArray& array) {
  if (array.GetDType() == -1) return out << "[]";
  const std::vector<mx_float> values = cpp_internal::HostValues(array);
  out << '[';
  for (mx_float value : values) out << value << ", ";
  return out << ']';
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_NDARRAY_HPP_
