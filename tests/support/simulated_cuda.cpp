// A CUDA runtime for tests, whose GPUs live in host memory and run no kernels.
//
// gpus.py adds every other function that libmxnet imports, as one that succeeds and does nothing.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

enum Status {
  kSuccess = 0,
  kOutOfMemory = 2,
  kInitializationError = 3,
  kDriverTooOld = 35,
  kNoDevice = 100,
  kInvalidDevice = 101,
};

const size_t kMemoryBytes = size_t{16} << 30;

// A GPU's addresses have this bit, so host code that reads one crashes, as on a real machine.
const uintptr_t kOnDevice = uintptr_t{1} << 60;

char* OnHost(const void* address) {
  return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(address) & ~kOnDevice);
}

int Setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? 0 : std::atoi(value);
}

thread_local int current_device = 0;
bool is_forked_child = false;
std::atomic<int> running_products{0};
std::atomic<int> most_running_products{0};

// CUDA is lost to the child of a process that has already used it.
int DriverStatus() {
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  if (is_forked_child) return kInitializationError;
  if (const int error = Setting("SIMULATED_DRIVER_ERROR")) return error;
  return Setting("SIMULATED_GPUS") == 0 ? kNoDevice : kSuccess;
}

int DeviceStatus(int device) {
  if (const int error = DriverStatus()) return error;
  return device >= 0 && device < Setting("SIMULATED_GPUS") ? kSuccess : kInvalidDevice;
}

template <typename T>
int Answer(T* place, T value) {
  *place = value;
  return kSuccess;
}

int NewHandle(void** handle) {
  static char anything;
  *handle = &anything;
  return DriverStatus();
}

// The beginning of CUDA 11's cudaDeviceProp.
struct Properties {
  char name[256], identifiers[28];
  size_t memory, shared_memory_per_block;
  int registers_per_block, warp_size;
  size_t pitch;
  int threads_per_block, block_extents[3], grid_extents[3], clock_rate;
  size_t constant_memory;
  int major, minor;
  size_t texture_alignments[2];
  int overlaps_copies, multiprocessors;
};

// Offers cuDNN's first algorithm. In its record of 48 bytes, zeros mean success and no workspace.
int OfferAlgorithm(int* count, void* records) {
  std::memset(records, 0, 48);
  return Answer(count, 1);
}

}  // namespace

extern "C" {

// For tests, through dlsym: it shows whether work overlapped, without a clock.
int simulated_most_products_at_once() { return most_running_products; }

// Devices

const char* cudaGetErrorString(int status) {
  switch (status) {
    case kSuccess:
      return "no error";
    case kOutOfMemory:
      return "out of memory";
    case kInitializationError:
      return "initialization error";
    case kDriverTooOld:
      return "CUDA driver version is insufficient for CUDA runtime version";
    case kNoDevice:
      return "no CUDA-capable device is detected";
    case kInvalidDevice:
      return "invalid device ordinal";
    default:
      return "unknown error";
  }
}

const char* cudaGetErrorName(int status) { return cudaGetErrorString(status); }
int cudaDriverGetVersion(int* version) { return Answer(version, 11020); }

int cudaGetDeviceCount(int* count) {
  if (const int error = DriverStatus()) return error;
  return Answer(count, Setting("SIMULATED_GPUS"));
}

int cudaGetDevice(int* device) {
  if (const int error = DriverStatus()) return error;
  return Answer(device, current_device);
}

int cudaSetDevice(int device) {
  if (const int error = DeviceStatus(device)) return error;
  return Answer(&current_device, device);
}

int cudaGetDeviceProperties(Properties* properties, int device) {
  *properties = Properties{};
  std::strcpy(properties->name, "Simulated GPU");
  properties->memory = kMemoryBytes;
  properties->shared_memory_per_block = 48 << 10;
  properties->warp_size = 32;
  properties->threads_per_block = 1024;
  properties->major = 7;
  properties->multiprocessors = 8;
  return DeviceStatus(device);
}

int cudaDeviceGetAttribute(int* value, int attribute, int device) {
  const int kMajorVersion = 75, kMinorVersion = 76, kAnyOtherLimit = 1024;
  *value = kAnyOtherLimit;
  if (attribute == kMajorVersion) *value = 7;
  if (attribute == kMinorVersion) *value = 0;
  return DeviceStatus(device);
}

int cudaDeviceCanAccessPeer(int* can, int, int) { return Answer(can, 1); }

// Memory

int cudaMemGetInfo(size_t* unused, size_t* total) {
  *unused = *total = kMemoryBytes;
  return DriverStatus();
}

int cudaHostAlloc(void** address, size_t size, unsigned) {
  if (const int error = DriverStatus()) return error;
  if (size > kMemoryBytes || posix_memalign(address, 256, size) != 0) return kOutOfMemory;
  std::memset(*address, 0, size);
  return kSuccess;
}

int cudaMalloc(void** address, size_t size) {
  if (const int error = cudaHostAlloc(address, size, 0)) return error;
  *address = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(*address) | kOnDevice);
  return kSuccess;
}

int cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  *pitch = width;
  return cudaMalloc(address, width * height);
}

int cudaFree(void* address) {
  if (const int error = DriverStatus()) return error;
  std::free(OnHost(address));
  return kSuccess;
}

int cudaFreeHost(void* address) { return cudaFree(address); }

int cudaMemcpy(void* to, const void* from, size_t size, int) {
  if (const int error = DriverStatus()) return error;
  std::memmove(OnHost(to), OnHost(from), size);
  return kSuccess;
}

int cudaMemcpyAsync(void* to, const void* from, size_t size, int kind, void*) {
  return cudaMemcpy(to, from, size, kind);
}

int cudaMemcpyPeerAsync(void* to, int, const void* from, int, size_t size, void*) {
  return cudaMemcpy(to, from, size, 0);
}

int cudaMemcpy2DAsync(char* to, size_t to_pitch, const char* from, size_t from_pitch, size_t width,
                      size_t height, int kind, void*) {
  for (size_t row = 0; row < height; ++row) {
    cudaMemcpy(to + row * to_pitch, from + row * from_pitch, width, kind);
  }
  return DriverStatus();
}

int cudaMemsetAsync(void* to, int value, size_t size, void*) {
  if (const int error = DriverStatus()) return error;
  std::memset(OnHost(to), value, size);
  return kSuccess;
}

// Streams and kernels

int cudaStreamCreate(void** stream) { return NewHandle(stream); }
int cudaStreamSynchronize(void*) { return DriverStatus(); }

// nvcc's code skips a launch whose configuration is refused.
unsigned __cudaPushCallConfiguration() { return 1; }

int nvrtcGetProgramLogSize(void*, size_t* size) { return Answer(size, size_t{1}); }
int nvrtcGetPTXSize(void*, size_t* size) { return Answer(size, size_t{1}); }
int nvrtcGetLoweredName(void*, const char*, const char** name) { return Answer(name, "kernel"); }

// cuBLAS. The float32 product is the only arithmetic that is really done.

int cublasCreate_v2(void** handle) { return NewHandle(handle); }
int cusolverDnCreate(void** handle) { return NewHandle(handle); }

int cublasSgemm_v2(void*, int transposes_a, int transposes_b, int rows, int columns, int depth,
                   const float* alpha, const float* a, int a_stride, const float* b, int b_stride,
                   const float* beta, float* c, int c_stride) {
  const int running = ++running_products;
  int most = most_running_products;
  while (most < running && !most_running_products.compare_exchange_weak(most, running)) continue;
  usleep(1000 * Setting("SIMULATED_PRODUCT_MILLISECONDS"));

  const auto element = [](const float* matrix, int stride, bool transposed, int row, int column) {
    if (transposed) std::swap(row, column);
    return reinterpret_cast<float*>(OnHost(matrix + size_t(column) * stride + row));
  };
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) {
      float sum = 0;
      for (int i = 0; i < depth; ++i) {
        sum += *element(a, a_stride, transposes_a, row, i) *
               *element(b, b_stride, transposes_b, i, column);
      }
      float* const result = element(c, c_stride, false, row, column);
      *result = *alpha * sum + (*beta == 0 ? 0 : *beta * *result);
    }
  }
  --running_products;
  return kSuccess;
}

int cublasSgemmEx(void* handle, int transposes_a, int transposes_b, int rows, int columns,
                  int depth, const float* alpha, const float* a, int type, int a_stride,
                  const float* b, int, int b_stride, const float* beta, float* c, int,
                  int c_stride) {
  const int kFloat32 = 0;
  if (type != kFloat32) return kSuccess;
  return cublasSgemm_v2(handle, transposes_a, transposes_b, rows, columns, depth, alpha, a,
                        a_stride, b, b_stride, beta, c, c_stride);
}

// cuDNN

size_t cudnnGetVersion() { return 8101; }
int cudnnCreate(void** handle) { return NewHandle(handle); }
int cudnnDropoutGetStatesSize(void*, size_t* size) { return Answer(size, size_t{64}); }
int cudnnDropoutGetReserveSpaceSize(void*, size_t* size) { return Answer(size, size_t{0}); }

#define SIMULATE_CONVOLUTION(PASS)                                                                 \
  int cudnnGetConvolution##PASS##AlgorithmMaxCount(void*, int* count) { return Answer(count, 1); } \
  int cudnnFindConvolution##PASS##Algorithm(void*, void*, void*, void*, void*, int, int* count,    \
                                            void* records) {                                       \
    return OfferAlgorithm(count, records);                                                         \
  }                                                                                                \
  int cudnnGetConvolution##PASS##Algorithm_v7(void*, void*, void*, void*, void*, int, int* count,  \
                                              void* records) {                                     \
    return OfferAlgorithm(count, records);                                                         \
  }                                                                                                \
  int cudnnGetConvolution##PASS##WorkspaceSize(void*, void*, void*, void*, void*, int,             \
                                               size_t* size) {                                     \
    return Answer(size, size_t{0});                                                                \
  }

SIMULATE_CONVOLUTION(Forward)
SIMULATE_CONVOLUTION(BackwardData)
SIMULATE_CONVOLUTION(BackwardFilter)

}  // extern "C"
