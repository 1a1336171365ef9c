// Files of arrays, in the format of Python's mx.nd.save, on raw handles.
//
// A file is: a mark, a reserved word, the number of arrays, the arrays, the number of names, and
// the names, each after its length. All of those numbers have 64 bits.
#ifndef MXNET_CPP_INTERNAL_ARRAY_FILE_H_
#define MXNET_CPP_INTERNAL_ARRAY_FILE_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/devices.h"
#include "mxnet-cpp/internal/replacement.h"
#include "mxnet-cpp/internal/shape_rules.h"
#include "mxnet-cpp/internal/storage.h"

namespace mxnet {
namespace cpp_internal {

const uint64_t kArrayFileMark = 0x112;
const size_t kArrayFileHeaderBytes = 3 * sizeof(uint64_t);

// Each array begins with one of these. The oldest files have the rank in that place.
const uint32_t kDenseOnlyMark = 0xF993FAC8, kClassicMark = 0xF993FAC9, kNumpyMark = 0xF993FACA;

inline bool IsNumpyModeBuffer(const void* data, size_t size) {
  if (data == nullptr || size < kArrayFileHeaderBytes + sizeof kNumpyMark) return false;
  const char* const first_array = static_cast<const char*>(data) + kArrayFileHeaderBytes;
  return std::memcmp(first_array, &kNumpyMark, sizeof kNumpyMark) == 0;
}

// False for anything but a regular file, since looking into a pipe would use up its bytes.
inline bool IsNumpyModeFile(const std::string& path) {
  std::string start;
  return filesystem::StatusOf(LocalPath(path)).is_regular &&
         filesystem::Read(LocalPath(path), &start, kArrayFileHeaderBytes + sizeof kNumpyMark) &&
         IsNumpyModeBuffer(start.data(), start.size());
}

// Walks through a file's bytes, and turns each GPU that is not there into the CPU.
//
// The library does so only on a machine with no GPU at all. On another it ends the process.
// The walk stops at any damage, which the library then reports.
class AbsentGpus {
 public:
  static void MoveToCpu(std::string* bytes) {
    AbsentGpus walk(bytes);
    walk.Skip(2 * sizeof(uint64_t));
    const uint64_t count = walk.Take<uint64_t>();
    for (uint64_t i = 0; i < count && walk.at_ < bytes->size(); ++i) walk.VisitArray();
  }

 private:
  explicit AbsentGpus(std::string* bytes) : bytes_(*bytes) {}

  void VisitArray() {
    const uint32_t mark = Take<uint32_t>();
    const bool has_storage = mark == kClassicMark || mark == kNumpyMark;
    const int storage = has_storage ? Take<int32_t>() : int{kDense};
    const int index_lists = storage == kCsr ? 2 : storage == kRowSparse ? 1 : 0;
    const uint64_t values_per_index = index_lists > 0 ? TakeValuesPerIndex() : 0;

    const bool is_oldest = !has_storage && mark != kDenseOnlyMark;
    const int32_t rank = is_oldest ? static_cast<int32_t>(mark) : Take<int32_t>();
    const bool is_empty = rank < 0 || (rank == 0 && mark != kNumpyMark);
    if (is_empty) return;
    const uint64_t all_values = is_oldest ? TakeSize<uint32_t>(rank) : TakeSize<int64_t>(rank);

    VisitDevice();
    const uint64_t value_width = TakeWidth();
    uint64_t values = all_values;
    uint64_t index_bytes = 0;
    for (int i = 0; i < index_lists; ++i) {
      const uint64_t index_width = TakeWidth();
      const uint64_t indices = TakeSize<int64_t>(Take<int32_t>());
      index_bytes += index_width * indices;
      values = values_per_index * indices;  // The last list counts.
    }
    Skip(value_width * values + index_bytes);
  }

  // Reads the shape of a sparse array's stored values. Its first extent is of no use, because the
  // library writes it before it has waited for the array.
  uint64_t TakeValuesPerIndex() {
    const int32_t rank = Take<int32_t>();
    if (rank < 1) return 0;
    Skip(sizeof(int64_t));
    return TakeSize<int64_t>(rank - 1);
  }

  void VisitDevice() {
    const int32_t kCpu[] = {1, 0};
    const size_t place = at_;
    const int32_t type = Take<int32_t>();
    const int32_t id = Take<int32_t>();
    const bool is_whole = at_ == place + sizeof kCpu;
    if (is_whole && type == kGpuType && !HasGpu(id)) std::memcpy(&bytes_[place], kCpu, sizeof kCpu);
  }

  // Reads an element type, and returns the bytes of one element.
  uint64_t TakeWidth() {
    const int dtype = Take<int32_t>();
    if (dtype == kFloat64 || dtype == kInt64) return 8;
    if (dtype == kFloat32 || dtype == kInt32) return 4;
    return dtype == kFloat16 || dtype == kBfloat16 ? 2 : 1;
  }

  // Reads a shape's extents, and returns their product.
  template <typename Extent>
  uint64_t TakeSize(int32_t rank) {
    uint64_t size = 1;
    for (int32_t axis = 0; axis < rank && at_ < bytes_.size(); ++axis) {
      size *= static_cast<uint64_t>(Take<Extent>());
    }
    return size;
  }

  template <typename Number>
  Number Take() {
    Number number = 0;
    if (sizeof number <= bytes_.size() - at_) std::memcpy(&number, &bytes_[at_], sizeof number);
    Skip(sizeof number);
    return number;
  }

  void Skip(uint64_t count) {
    at_ = count < bytes_.size() - at_ ? at_ + static_cast<size_t>(count) : bytes_.size();
  }

  std::string& bytes_;
  size_t at_ = 0;
};

// The caller owns the handles.
struct LoadedArrays {
  Handles handles;
  Names names;
};

// Receives what the library loads, which lies in a buffer that its next call overwrites.
struct LoadResult {
  LoadedArrays Copy() const {
    return {Handles(handles, handles + count), CopyNames(names, name_count)};
  }

  mx_uint count = 0;
  NDArrayHandle* handles = nullptr;
  mx_uint name_count = 0;
  const char** names = nullptr;
};

inline LoadedArrays ParseArrays(const void* data, size_t size, const std::string& source) {
  const ShapeRules rules(IsNumpyModeBuffer(data, size));
  LoadResult out;
  if (MXNDArrayLoadFromBuffer(data, size, &out.count, &out.handles, &out.name_count, &out.names)) {
    FailWithLastError("cannot load arrays from " + source);
  }
  return out.Copy();
}

inline LoadedArrays LoadArrayBuffer(const void* data, size_t size) {
  if (data == nullptr || !IsCudaBuild()) return ParseArrays(data, size, "the buffer");
  std::string bytes(static_cast<const char*>(data), size);
  AbsentGpus::MoveToCpu(&bytes);
  return ParseArrays(bytes.data(), size, "the buffer");
}

inline LoadedArrays LoadArrayFile(const std::string& path) {
  const std::string source = "'" + path + "'";
  const bool is_regular = filesystem::StatusOf(LocalPath(path)).is_regular;
  // Where we need not see the bytes, the library reads them without a second copy in memory.
  if (IsLibraryStream(path) || (is_regular && !IsCudaBuild())) {
    const ShapeRules rules(is_regular ? IsNumpyModeFile(path) : ShapeRules::Current() != 0);
    LoadResult out;
    if (MXNDArrayLoad(path.c_str(), &out.count, &out.handles, &out.name_count, &out.names)) {
      FailWithLastError("cannot load arrays from " + source);
    }
    return out.Copy();
  }
  std::string bytes;
  if (!filesystem::Read(LocalPath(path), &bytes)) {
    Fail("cannot load arrays from " + source + ": " + std::strerror(errno));
  }
  if (IsCudaBuild()) AbsentGpus::MoveToCpu(&bytes);
  return ParseArrays(bytes.data(), bytes.size(), source);
}

// The library keeps the last text that it returned to a thread, which may be a whole array.
inline void ReleaseReturnedText() {
  SymbolHandle variable = nullptr;
  const char* json = nullptr;
  if (MXSymbolCreateVariable("x", &variable) != 0) return;
  MXSymbolSaveToJSON(variable, &json);
  MXSymbolFree(variable);
}

// The library's own MXNDArraySave does not notice when its last write fails.
inline void WriteArrays(const Handles& arrays, const Names& names, Replacement* file) {
  const auto write_number = [file](uint64_t number) { file->Write(&number, sizeof number); };
  write_number(kArrayFileMark);
  write_number(0);
  write_number(arrays.size());
  for (NDArrayHandle array : arrays) {
    size_t size = 0;
    const char* bytes = nullptr;
    Check(MXNDArrayWaitToRead(array), "cannot save an array");
    Check(MXNDArraySaveRawBytes(array, &size, &bytes), "cannot save an array");
    file->Write(bytes, size);
  }
  ReleaseReturnedText();
  write_number(names.size());
  for (const std::string& name : names) {
    write_number(name.size());
    file->Write(name);
  }
}

// `names` is empty for a list.
inline void SaveArrayFile(const std::string& path, Handles arrays, const Names& names) {
  for (NDArrayHandle array : arrays) {
    if (array == nullptr) Fail("cannot save arrays to '" + path + "': one has a null handle");
    Check(MXNDArrayWaitToRead(array), "cannot save arrays to", path);
  }
  const NumpyShapesIf rules(HasScalar(arrays));
  if (IsLibraryStream(path)) {
    std::vector<const char*> keys = CStrings(names);
    const mx_uint count = static_cast<mx_uint>(arrays.size());
    return Check(
        MXNDArraySave(path.c_str(), count, arrays.data(), keys.empty() ? nullptr : &keys[0]),
        "cannot save arrays to", path);
  }
  Replacement file(path);
  WriteArrays(arrays, names, &file);
  file.Commit();
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_ARRAY_FILE_H_
