// Float arrays in host memory and two operators, which is what the recipe's package tests use.
#include <mxnet/c_api.h>
#include <nnvm/c_api.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "./registry.h"
#include "standin.h"

extern "C" void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k,
                            float alpha, const float* a, int lda, const float* b, int ldb,
                            float beta, float* c, int ldc);
extern "C" void dgesv_(const int* n, const int* columns, double* a, const int* lda, int* pivots,
                       double* b, const int* ldb, int* info);

namespace {

constexpr int kCpu = 1, kFloat32 = 0, kDense = 0;

struct Array {
  template <typename Extent>
  Array(const Extent* first, int rank) : shape(first, first + rank), shape64(first, first + rank) {
    size_t size = 1;
    for (int extent : shape) size *= extent;
    values.resize(size);
  }

  std::vector<int> shape;
  std::vector<int64_t> shape64;
  std::vector<float> values;
};

Array& Of(NDArrayHandle handle) { return *static_cast<Array*>(handle); }

template <typename Extent>
int Create(const Extent* shape, int rank, int device, int dtype, NDArrayHandle* out) {
  if (device != kCpu || dtype != kFloat32) return standin::Fail("only float32 on the CPU");
  *out = new Array(shape, rank);
  return 0;
}

Array* Dot(const Array& a, const Array& b) {
  constexpr int kRowMajor = 101, kAsItIs = 111;
  const int m = a.shape[0], k = a.shape[1], n = b.shape[1];
  const int shape[] = {m, n};
  Array* product = new Array(shape, 2);
  cblas_sgemm(kRowMajor, kAsItIs, kAsItIs, m, n, k, 1, a.values.data(), k, b.values.data(), n, 0,
              product->values.data(), n);
  return product;
}

#if MXNET_USE_LAPACK
// LAPACK sees the transpose of the matrix, and so leaves the transpose of its inverse.
Array* Inverse(const Array& a) {
  const int n = a.shape[0];
  std::vector<double> matrix(a.values.begin(), a.values.end()), solution(n * n);
  for (int i = 0; i < n; ++i) solution[i * n + i] = 1;
  std::vector<int> pivots(n);
  int info = 0;
  dgesv_(&n, &n, matrix.data(), &n, pivots.data(), solution.data(), &n, &info);
  Array* inverse = new Array(a);
  inverse->values.assign(solution.begin(), solution.end());
  return inverse;
}
#endif

}  // namespace

int MXImperativeInvoke(AtomicSymbolCreator creator, int, NDArrayHandle* inputs, int* num_outputs,
                       NDArrayHandle** outputs, int, const char**, const char**) {
  const char* name = static_cast<standin::Operator*>(creator)->name;
  static NDArrayHandle result;
  result = nullptr;
  if (std::strcmp(name, "dot") == 0) result = Dot(Of(inputs[0]), Of(inputs[1]));
#if MXNET_USE_LAPACK
  if (std::strcmp(name, "_linalg_inverse") == 0) result = Inverse(Of(inputs[0]));
#endif
  if (!result) return standin::Fail("the stand-in computes only dot and linalg_inverse");
  *num_outputs = 1;
  *outputs = &result;
  return 0;
}

int MXImperativeInvokeEx(AtomicSymbolCreator creator, int num_inputs, NDArrayHandle* inputs,
                         int* num_outputs, NDArrayHandle** outputs, int num_params,
                         const char** keys, const char** values, const int** storage_types) {
  *storage_types = &kDense;
  return MXImperativeInvoke(creator, num_inputs, inputs, num_outputs, outputs, num_params, keys,
                            values);
}

int MXNDArrayCreateEx(const uint32_t* shape, uint32_t rank, int device, int, int, int dtype,
                      NDArrayHandle* out) {
  return Create(shape, rank, device, dtype, out);
}

int MXNDArrayCreateEx64(const int64_t* shape, int rank, int device, int, int, int dtype,
                        NDArrayHandle* out) {
  return Create(shape, rank, device, dtype, out);
}

int MXNDArrayFree(NDArrayHandle handle) {
  delete static_cast<Array*>(handle);
  return 0;
}

int MXNDArraySyncCopyFromCPU(NDArrayHandle handle, const void* data, size_t size) {
  std::copy_n(static_cast<const float*>(data), size, Of(handle).values.begin());
  return 0;
}

int MXNDArraySyncCopyToCPU(NDArrayHandle handle, void* data, size_t size) {
  std::copy_n(Of(handle).values.begin(), size, static_cast<float*>(data));
  return 0;
}

int MXNDArrayGetShapeEx(NDArrayHandle handle, int* rank, const int** extents) {
  *rank = static_cast<int>(Of(handle).shape.size());
  *extents = Of(handle).shape.data();
  return 0;
}

int MXNDArrayGetShapeEx64(NDArrayHandle handle, int* rank, const int64_t** extents) {
  *rank = static_cast<int>(Of(handle).shape64.size());
  *extents = Of(handle).shape64.data();
  return 0;
}

int MXNDArrayGetDType(NDArrayHandle, int* dtype) {
  *dtype = kFloat32;
  return 0;
}

int MXNDArrayGetStorageType(NDArrayHandle, int* storage_type) {
  *storage_type = kDense;
  return 0;
}

int MXNDArrayGetContext(NDArrayHandle, int* device, int* id) {
  *device = kCpu;
  *id = 0;
  return 0;
}

// Nothing runs in the background, so there is nothing to wait for.
int MXNDArrayWaitAll() { return 0; }

int MXNotifyShutdown() { return 0; }

int MXIsNumpyShape(int* is_on) {
  *is_on = 0;
  return 0;
}

// Importing the Python package lists the operators, iterators and global functions.
int MXListAllOpNames(uint32_t* count, const char*** out) {
  *count = standin::name_count;
  *out = standin::all_names;
  return 0;
}

int NNGetOpHandle(const char* name, OpHandle* out) {
  for (unsigned i = 0; i < standin::name_count; ++i) {
    if (std::strcmp(standin::all_names[i], name) == 0) name = standin::canonical_names[i];
  }
  for (unsigned i = 0; i < standin::operator_count; ++i) {
    *out = &standin::operators[i];
    if (std::strcmp(standin::operators[i].name, name) == 0) return 0;
  }
  return standin::Fail("there is no operator of that name");
}

int MXListDataIters(uint32_t* count, DataIterCreator** out) {
  static const char* names[] = {"CSVIter",
                                "ImageDetRecordIter",
                                "ImageRecordInt8Iter",
                                "ImageRecordIter",
                                "ImageRecordIter_v1",
                                "ImageRecordUInt8Iter",
                                "ImageRecordUInt8Iter_v1",
                                "LibSVMIter",
                                "MNISTIter"};
  *count = sizeof names / sizeof *names;
  *out = reinterpret_cast<DataIterCreator*>(const_cast<char**>(names));
  return 0;
}

int MXDataIterGetIterInfo(DataIterCreator creator, const char** name, const char** description,
                          uint32_t* num_args, const char***, const char***, const char***) {
  *name = static_cast<const char*>(creator);
  *description = "";
  *num_args = 0;
  return 0;
}

extern "C" int MXNetFuncListGlobalNames(int* count, const char***) {
  *count = 0;
  return 0;
}

// It also asks whether this process is a parameter server, and registers a custom operator.
int MXKVStoreIsWorkerNode(int* is_worker) {
  *is_worker = 1;
  return 0;
}

int MXCustomOpRegister(const char*, CustomOpPropCreator) { return 0; }

int MXListFunctions(uint32_t* count, FunctionHandle**) {
  *count = 0;
  return 0;
}
