/// \file
/// Sparse arrays and their parts. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_SPARSE_H_
#define MXNET_CPP_SPARSE_H_

#include <algorithm>
#include <string>
#include <vector>

#include "mxnet-cpp/typed.h"

namespace mxnet {
namespace cpp_internal {

inline int RequireSparse(const cpp::NDArray& array, const char* action) {
  if (!IsSparse(array.GetHandle())) Fail(std::string(action) + ": the array is not sparse");
  array.WaitToRead();
  return StorageOf(array.GetHandle());
}

inline void RequireRank(const cpp::NDArray& part, size_t rank, const std::string& name) {
  if (part.GetDType() != -1 && !IsSparse(part.GetHandle()) && part.GetShape().size() == rank) {
    return;
  }
  Fail(name + " must be a dense array of rank " + ToText(rank) + ", and has shape " +
       ShapeText(part.GetShape()));
}

// `indices` are in the library's order.
inline cpp::NDArray Assemble(int storage, const cpp::Shape& shape, const cpp::NDArray& values,
                             const Arrays& indices, const char* action) {
  const NotRecording not_recording;
  const cpp::Context context = values.GetContext();
  const cpp::NDArray array(CreateSparse(storage, shape, context.GetDeviceType(),
                                        context.GetDeviceId(), values.GetDType(),
                                        values.Size() == 0 ? 0 : values.GetShape()[0]));
  if (values.Size() == 0) return array;
  Check(MXNDArraySyncCopyFromNDArray(array.GetHandle(), values.GetHandle(), -1), action);
  for (size_t i = 0; i < indices.size(); ++i) {
    Check(MXNDArraySyncCopyFromNDArray(array.GetHandle(), Converted(indices[i], kInt64).GetHandle(),
                                       static_cast<int>(i)),
          action);
  }
  Check(MXNDArraySyncCheckFormat(array.GetHandle(), true), action);
  return array;
}

}  // namespace cpp_internal

namespace cpp {

/// Sparse arrays and their parts. The parts are copies, as in Python.
namespace sparse {

/// How an array keeps its elements.
enum class Storage {
  kDense = 0,      ///< Every element; Python's "default".
  kRowSparse = 1,  ///< Some of the slices along the first axis.
  kCsr = 2         ///< Some of a matrix's elements, as compressed sparse rows.
};

/// Python's `stype`. Throws for an empty array.
inline Storage StorageOf(const NDArray& array) {
  typed::DTypeOf(array);
  return static_cast<Storage>(cpp_internal::StorageOf(array.GetHandle()));
}

/// Queues a conversion into a new array, as Python's `tostype` does.
inline NDArray ToStorage(const NDArray& array, Storage storage) {
  using namespace cpp_internal;
  if (storage == Storage::kCsr && array.GetShape().size() != 2) {
    Fail("sparse::ToStorage: CSR is for matrices, not shape " + ShapeText(array.GetShape()));
  }
  const char* const names[] = {"default", "row_sparse", "csr"};
  // The library has no route from one sparse form to the other.
  const bool direct = storage == Storage::kDense || storage == sparse::StorageOf(array);
  return Compute(FindOp("cast_storage"), {(direct ? array : Densified(array)).GetHandle()},
                 {{"stype", names[static_cast<int>(storage)]}});
}

/// The stored elements of a CSR array, or the stored rows of a row-sparse one.
inline NDArray Values(const NDArray& array) {
  cpp_internal::RequireSparse(array, "sparse::Values");
  NDArrayHandle values = nullptr;
  cpp_internal::Check(MXNDArrayGetDataNDArray(array.GetHandle(), &values), "sparse::Values");
  return NDArray(values);
}

/// The column of each stored element, or the number of each stored row, as int64.
inline NDArray Indices(const NDArray& array) {
  using namespace cpp_internal;
  return IndexArray(array, RequireSparse(array, "sparse::Indices") == kCsr ? 1 : 0);
}

/// Where each row of a CSR array starts among its values, and where the last one ends, as int64.
inline NDArray Indptr(const NDArray& array) {
  using namespace cpp_internal;
  if (RequireSparse(array, "sparse::Indptr") != kCsr) Fail("sparse::Indptr: the array is not CSR");
  const NDArray starts = IndexArray(array, 0);
  if (starts.Size() > 0) return starts;
  return typed::Zeros({array.GetShape()[0] + 1}, typed::DType::kInt64, array.GetContext());
}

/// A CSR matrix, on the device of `values`. Throws unless the parts fit together and each row's
/// columns ascend.
inline NDArray Csr(const NDArray& values, const NDArray& indices, const NDArray& indptr,
                   const typed::Dims& shape) {
  using namespace cpp_internal;
  RequireRank(values, 1, "sparse::Csr: values");
  RequireRank(indices, 1, "sparse::Csr: indices");
  RequireRank(indptr, 1, "sparse::Csr: indptr");
  if (shape.ndim() != 2 || indices.Size() != values.Size() || indptr.Size() != shape[0] + 1) {
    Fail("sparse::Csr: a matrix of shape " + ToText(Shape(shape)) + " cannot have " +
         ToText(values.Size()) + " values, " + ToText(indices.Size()) + " indices and " +
         ToText(indptr.Size()) + " entries in indptr");
  }
  // The library's own check would follow a wrong indptr out of the indices.
  const NotRecording not_recording;
  const std::vector<int64_t> starts = typed::ToVector<int64_t>(Converted(indptr, kInt64));
  if (starts.front() != 0 || starts.back() != static_cast<int64_t>(values.Size()) ||
      !std::is_sorted(starts.begin(), starts.end())) {
    Fail("sparse::Csr: indptr must ascend from 0 to the number of values");
  }
  return Assemble(kCsr, shape, values, {indptr, indices}, "sparse::Csr");
}

/// A row-sparse array, on the device of `values`, whose row `indices[i]` is `values[i]`. Throws
/// unless the parts fit together and the indices ascend.
inline NDArray RowSparse(const NDArray& values, const NDArray& indices, const typed::Dims& shape) {
  using namespace cpp_internal;
  RequireRank(indices, 1, "sparse::RowSparse: indices");
  RequireRank(values, shape.ndim(), "sparse::RowSparse: values");
  Shape expected = shape;
  if (shape.ndim() > 0) expected[0] = static_cast<index_t>(indices.Size());
  if (shape.ndim() == 0 || Shape(values.GetShape()) != expected) {
    Fail("sparse::RowSparse: the values have shape " + ShapeText(values.GetShape()) + ", not " +
         ToText(expected));
  }
  return Assemble(kRowSparse, shape, values, {indices}, "sparse::RowSparse");
}

}  // namespace sparse
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_SPARSE_H_
