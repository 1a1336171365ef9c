// Ending the process without a crash.
//
// libmxnet makes its statics on first use, so they are destroyed before any older static of the
// program. By then its threads must be idle, and no handle may be freed. So as the exit begins we
// hold other threads back, stop the iterators, wait for queued work, and leave all later handles
// to the operating system.
//
// That has to come before every static's destructor. exit() first destroys its thread's
// thread_local objects, and a function that one of them passes to atexit is the next to run.
// Windows needs none of this: it destroys a program's statics before those of its libraries.
#ifndef MXNET_CPP_INTERNAL_EXIT_H_
#define MXNET_CPP_INTERNAL_EXIT_H_

#include <atomic>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "mxnet-cpp/internal/gate.h"
#include "mxnet-cpp/internal/library.h"

// Unloading a shared library runs its atexit functions, which must not affect the others.
#if defined(__GNUC__) && !defined(_WIN32)
#define MXNETCPP_PER_MODULE __attribute__((visibility("hidden")))
#else
#define MXNETCPP_PER_MODULE
#endif

namespace mxnet {
namespace cpp_internal {

// While one lives, its iterator is closed at exit: a thread of the library reads ahead for each.
class ClosedAtExit {
 public:
  explicit ClosedAtExit(DataIterHandle* handle) : handle_(handle) {
    std::lock_guard<std::mutex> lock(All().mutex);
    next_ = All().first;
    All().first = this;
  }

  ~ClosedAtExit() {
    std::lock_guard<std::mutex> lock(All().mutex);
    ClosedAtExit** link = &All().first;
    while (*link != nullptr && *link != this) link = &(*link)->next_;
    if (*link != nullptr) *link = next_;
  }

  ClosedAtExit(const ClosedAtExit&) = delete;
  ClosedAtExit& operator=(const ClosedAtExit&) = delete;

  static void CloseAll() {
    std::lock_guard<std::mutex> lock(All().mutex);
    for (ClosedAtExit* each = All().first; each != nullptr; each = each->next_) {
      if (*each->handle_ != nullptr) MXDataIterFree(*each->handle_);
      *each->handle_ = nullptr;
    }
  }

 private:
  struct List {
    std::mutex mutex;
    ClosedAtExit* first = nullptr;
  };

  MXNETCPP_PER_PROCESS static List& All() {
    static List* const list = new List;
    return *list;
  }

  DataIterHandle* handle_;
  ClosedAtExit* next_;
};

// MXNDArrayWaitAll returns while a worker may still be freeing its last operator's arrays. So we
// give each CPU worker an empty job, and hold them all there until the last one has come.
inline void WaitForIdleWorkers() {
  struct Meeting {
    std::recursive_mutex door;  // NaiveEngine runs the jobs on this very thread.
    std::atomic<int> arrived{0};
  } meeting;
  const EngineSyncFunc attend = [](void*, void* place) {
    ++static_cast<Meeting*>(place)->arrived;
    const std::lock_guard<std::recursive_mutex> lock(static_cast<Meeting*>(place)->door);
  };
  const char* const setting = std::getenv("MXNET_CPU_WORKER_NTHREADS");
  const int workers = setting != nullptr && std::atoi(setting) > 1 ? std::atoi(setting) : 1;
  const int cpu[] = {1, 0};  // An mxnet::Context.
  MXNDArrayWaitAll();
  meeting.door.lock();
  for (int i = 0; i < workers; ++i) {
    MXEnginePushSync(attend, &meeting, nullptr, cpu, nullptr, 0, nullptr, 0, nullptr, 0, "Exit");
  }
  // After MXNotifyShutdown the workers skip their jobs, and nobody comes.
  const std::clock_t deadline = std::clock() + CLOCKS_PER_SEC / 50;
  while (workers > 1 && meeting.arrived < workers && std::clock() < deadline) continue;
  meeting.door.unlock();
  MXNDArrayWaitAll();
}

class MXNETCPP_PER_MODULE WaitAtExit {
 public:
  // Until this is called the library's engine may not exist, and exiting must not start it.
  static void NoteWork() {
#ifndef _WIN32
    if (Drain().load(std::memory_order_relaxed) || Drain().exchange(StopWork)) return;
    // For an exit() on another thread. The first call makes the statics that freeing needs.
    int bulk_size = 0;
    if (MXEngineSetBulkSize(0, &bulk_size) == 0) MXEngineSetBulkSize(bulk_size, &bulk_size);
    std::atexit(Finish);
#endif
  }

  static bool InstallOnThisThread() {
#ifndef _WIN32
    MXGetLastError();  // Makes the library's per-thread error text outlive the object below.
    static thread_local WaitAtExit instance;
#endif
    return true;
  }

  static bool IsOver() { return Over().load(std::memory_order_relaxed); }

  // Call this outside the gate, once the exit has begun on another thread. The process should end
  // meanwhile. If it does not, a destructor is probably waiting for this thread, so it goes on.
  static void HoldThisThread() {
    static std::atomic<bool> has_given_up{false};
    for (int naps = 0; naps < 3 * Gate::kNapsPerSecond && !has_given_up; ++naps) Gate::Nap();
    has_given_up = true;
  }

  static bool& IsExitingThread() {
    static thread_local bool is_exiting = false;
    return is_exiting;
  }

  ~WaitAtExit() {
    if (Drain().load()) {
      Gate::Close();       // Other threads could keep the engine busy for ever.
      MXNDArrayWaitAll();  // A queued error needs that text, so it surfaces here.
      Gate::Open();
    }
    std::atexit(Finish);
  }

 private:
  typedef void (*Function)();

  static void Finish() {
    IsExitingThread() = true;
    const Function drain = Drain().load();
    if (!Over().exchange(true) && drain) drain();
  }

  static void StopWork() {
    Gate::Close();  // Waits for the threads that came in before the exit began.
    Gate::Open();
    ClosedAtExit::CloseAll();
    WaitForIdleWorkers();
  }

  // Null until there is work, so that a file which queues none generates no code for StopWork.
  static std::atomic<Function>& Drain() {
    static std::atomic<Function> drain{nullptr};
    return drain;
  }

  static std::atomic<bool>& Over() {
    static std::atomic<bool> over{false};
    return over;
  }
};

static const bool kWaitsAtExit = WaitAtExit::InstallOnThisThread();

// Put one in each function that queues work or waits for it. While it lives, a fork() or an exit()
// on another thread waits. They nest.
class Visit {
 public:
  Visit() {
    const bool is_outermost = Gate::Enter();
    if (!is_outermost || !WaitAtExit::IsOver() || WaitAtExit::IsExitingThread()) return;
    Gate::Leave();
    WaitAtExit::HoldThisThread();
    Gate::Enter();
  }
  ~Visit() { Gate::Leave(); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
};

// For destructors: frees a handle with the library's function for its kind.
inline void Release(int (*free_handle)(void*), void* handle) {
  if (handle == nullptr || WaitAtExit::IsOver()) return;
  Gate::Enter();
  if (!WaitAtExit::IsOver()) free_handle(handle);
  Gate::Leave();
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_EXIT_H_
