// Replacing a file without ever leaving half of one.
#ifndef MXNET_CPP_INTERNAL_FILES_H_
#define MXNET_CPP_INTERNAL_FILES_H_

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <random>
#include <string>

#include "mxnet-cpp/ndarray.h"

#ifdef _WIN32
// There std::rename refuses to replace a file. This spares programs the macros of <windows.h>.
extern "C" __declspec(dllimport) int __stdcall MoveFileExA(const char*, const char*, unsigned long);
#endif

namespace mxnet {
namespace cpp_internal {

inline cpp::NDArray OnDevice(const cpp::NDArray& array, const cpp::Context& context) {
  const cpp::Context place = array.GetContext();
  const bool is_there = place.GetDeviceType() == context.GetDeviceType() &&
                        place.GetDeviceId() == context.GetDeviceId();
  const NotRecording not_recording;
  return is_there ? array : array.Copy(context);
}

// A draft beside `path`, which Commit() puts in its place and the destructor otherwise removes.
class Replacement {
 public:
  explicit Replacement(const std::string& path)
      : path_(path), draft_(path + '.' + std::to_string(std::random_device()()) + ".part") {
    if (!std::ofstream(draft_)) Refuse(std::strerror(errno));
  }
  ~Replacement() { std::remove(draft_.c_str()); }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void WriteText(const std::string& text) {
    std::ofstream file(draft_, std::ios::binary);
    if (!(file << text).flush()) Refuse(std::strerror(errno));
  }

  void WriteArrays(NamedArrays arrays) {
    cpp::NDArray::WaitAll();  // BatchNorm updates its states without telling the engine.
    for (auto& entry : arrays) {
      if (entry.second.GetDType() == -1) Refuse("'" + entry.first + "' is an empty NDArray");
      entry.second = OnDevice(entry.second, cpp::Context::cpu());
    }
    try {
      cpp::NDArray::Save(draft_, arrays);
      cpp::NDArray::Load(draft_);  // The library does not notice if its last write fails.
    } catch (const dmlc::Error& error) {
      Refuse(std::string("is the disk full? ") + error.what());
    }
  }

  void Commit() {
#ifdef _WIN32
    const unsigned long kReplaceExisting = 1;
    if (!MoveFileExA(draft_.c_str(), path_.c_str(), kReplaceExisting)) Refuse("is it in use?");
#else
    if (std::rename(draft_.c_str(), path_.c_str()) != 0) Refuse(std::strerror(errno));
#endif
  }

 private:
  [[noreturn]] void Refuse(const std::string& cause) const {
    Fail("cannot write " + path_ + ": " + cause);
  }

  std::string path_, draft_;
};

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_FILES_H_
