// Refusing a GPU that is not there.
//
// libmxnet first checks a GPU's number when it queues work for it. For a new array that work may be
// the deletion, and an error in a destructor ends the process. So we check before we make one.
#ifndef MXNET_CPP_INTERNAL_DEVICES_H_
#define MXNET_CPP_INTERNAL_DEVICES_H_

#include <cstdint>
#include <cstring>
#include <string>

#include "mxnet-cpp/internal/library.h"

namespace mxnet {
namespace cpp_internal {

const int kGpuType = 2;  // DeviceType::kGPU, whose header includes this one.

inline bool HasGpu(int id) {
  int count = 0;
  return MXGetGPUCount(&count) == 0 && id >= 0 && id < count;
}

inline bool IsCudaBuild() {
  const LibFeature* features = nullptr;
  size_t count = 0;
  Check(MXLibInfoFeatures(&features, &count), "cannot list the library's features");
  for (size_t i = 0; i < count; ++i) {
    if (std::strcmp(features[i].name, "CUDA") == 0) return features[i].enabled;
  }
  return false;
}

// The library's last error, without the failed check before the driver's words and the trace after.
inline std::string DriverError() {
  const std::string error = MXGetLastError();
  const size_t check = error.find("Check failed");
  if (check == error.npos) return error;
  const std::string line = error.substr(check, error.find('\n', check) - check);
  return line.substr(line.rfind(": ") + 2);
}

inline std::string WhyGpuIsAbsent() {
  if (!IsCudaBuild()) return "this libmxnet was built without CUDA";
  int count = 0;
  if (MXGetGPUCount(&count) != 0) return "the driver says: " + DriverError();
  if (count == 1) return "there is only GPU 0";
  if (count > 1) return "there are only GPUs 0 to " + std::to_string(count - 1);
  // MXGetGPUCount reports a missing or outdated driver as zero GPUs. This call passes the cause on.
  uint64_t unused = 0, total = 0;
  if (MXGetGPUMemoryInformation64(0, &unused, &total) == 0) return "the driver shows none";
  return "the driver says: " + DriverError();
}

// It asks every time, because a forked child loses the GPUs that its parent has used.
inline void RequireGpu(int id) {
  if (!HasGpu(id)) Fail("found no GPU number " + std::to_string(id) + ": " + WhyGpuIsAbsent());
}

inline void RequireDevice(int type, int id) {
  if (type == kGpuType) RequireGpu(id);
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_DEVICES_H_
