// Finishing queued work before the process ends.
//
// Otherwise libmxnet's threads go on running operators while its statics are being destroyed,
// and the process may crash after main has returned. atexit would be too late, as it runs after
// the destructors of statics that were made since it was called. The main thread's thread_local
// objects are destroyed before all of them. Windows stops the threads first, and needs none of it.
#ifndef MXNET_CPP_INTERNAL_EXIT_H_
#define MXNET_CPP_INTERNAL_EXIT_H_

#include <atomic>

#include "mxnet-cpp/internal/library.h"

namespace mxnet {
namespace cpp_internal {

class WaitAtExit {
 public:
  // Until this is called the library's engine may not exist, and exiting must not start it.
  static void NoteWork() { HasWork().store(true, std::memory_order_relaxed); }

  static bool InstallOnThisThread() {
#ifndef _WIN32
    MXGetLastError();  // Makes the library's per-thread error text outlive the object below.
    static thread_local WaitAtExit instance;
#endif
    return true;
  }

  ~WaitAtExit() {
    if (HasWork()) MXNDArrayWaitAll();
  }

 private:
  MXNETCPP_PER_PROCESS static std::atomic<bool>& HasWork() {
    static std::atomic<bool> has_work{false};
    return has_work;
  }
};

static const bool kWaitsAtExit = WaitAtExit::InstallOnThisThread();

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_EXIT_H_
