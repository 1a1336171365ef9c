// Checkpoints name no device, so that they open on any machine.
#ifndef MXNET_CPP_INTERNAL_PORTABLE_H_
#define MXNET_CPP_INTERNAL_PORTABLE_H_

#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp_internal {

inline cpp::NDArray OnDevice(const cpp::NDArray& array, const cpp::Context& context) {
  const cpp::Context place = array.GetContext();
  const bool is_there = place.GetDeviceType() == context.GetDeviceType() &&
                        place.GetDeviceId() == context.GetDeviceId();
  const NotRecording not_recording;
  return is_there ? array : array.Copy(context);
}

inline void WritePortably(NamedArrays arrays, Replacement* file) {
  cpp::NDArray::WaitAll();  // BatchNorm updates its states without telling the engine.
  for (auto& entry : arrays) {
    if (entry.second.GetDType() == -1)
      Fail("cannot save '" + entry.first + "': it is an empty NDArray");
    entry.second = OnDevice(entry.second, cpp::Context::cpu());
  }
  WriteArrays(HandlesOf(arrays), NamesOf(arrays), file);
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PORTABLE_H_
