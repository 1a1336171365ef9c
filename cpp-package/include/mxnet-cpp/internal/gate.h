// Keeping other threads out of the library's engine during a fork, and as the exit begins.
//
// At a fork the library stops its engine, and hangs if work arrives meanwhile. So a thread enters
// this gate before it uses the engine, and a fork closes the gate and waits for all to leave.
// Threads wait by sleeping, which leaves no mutex for a forked child to find locked.
// Windows has no fork, and there the gate does nothing.
#ifndef MXNET_CPP_INTERNAL_GATE_H_
#define MXNET_CPP_INTERNAL_GATE_H_

#include <atomic>
#include <ctime>

#include "mxnet-cpp/internal/library.h"

#ifndef _WIN32
#include <pthread.h>
#endif

// Before glibc 2.28, pthread_atfork needs `-pthread`. It is a wrapper of this function.
#ifdef __GLIBC__
#if !__GLIBC_PREREQ(2, 28)
#define MXNETCPP_REGISTER_ATFORK
extern "C" int __register_atfork(void (*)(), void (*)(), void (*)(), void*);
extern "C" __attribute__((visibility("hidden"))) void* mxnet_cpp_module __asm__("__dso_handle");
#endif
#endif

namespace mxnet {
namespace cpp_internal {

#ifndef _WIN32

class Gate {
 public:
  // Calls nest. Returns whether this is the thread's outermost.
  static bool Enter() {
    if (Depth()++ > 0) return false;
    State& state = Shared();
    // A callback that the fork itself is waiting for must get in at last.
    int naps_left = 10 * kNapsPerSecond;
    for (++state.inside; state.closed && naps_left > 0; ++state.inside) {
      --state.inside;
      for (; state.closed && naps_left > 0; --naps_left) Nap();
    }
    return true;
  }

  static void Leave() {
    if (--Depth() == 0) --Shared().inside;
  }

  // For a thread that works only while another is inside and waiting for it.
  static void AlwaysAdmitThisThread() { ++Depth(); }

  // Returns once no other thread is inside. Until Open(), only this thread can enter.
  static void Close() {
    State& state = Shared();
    const int own = Depth()++ > 0 ? 1 : 0;
    while (state.closed.exchange(true)) Nap();
    // A signal handler may exit from inside, where others can be waiting for this very thread.
    for (int naps = 0; state.inside > own && (own == 0 || naps < kNapsPerSecond); ++naps) Nap();
  }

  static void Open() {
    --Depth();
    Shared().closed = false;
  }

  // In the parent and in the child, the library replaces its threads at each fork.
  static long CountForks() { return Shared().forks; }
  // One more in a forked child than in its parent.
  static long Generation() { return Shared().generation; }

  enum { kNapsPerSecond = 1000 };

  static void Nap() {
    const timespec length = {0, 1000000000 / kNapsPerSecond};
    nanosleep(&length, nullptr);
  }

 private:
  struct State {
    std::atomic<int> inside{0};
    std::atomic<bool> closed{false};
    std::atomic<long> forks{0};
    std::atomic<long> generation{0};
  };

  MXNETCPP_PER_PROCESS static int& Depth() {
    static thread_local int depth = 0;
    return depth;
  }

  MXNETCPP_PER_PROCESS static State& Shared() {
    static State* const state = WatchForks();
    return *state;
  }

  // These handlers are registered after the library's, so they run around them. Were this function
  // inlined into a plugin, unloading that would remove them for the whole process.
  MXNETCPP_PER_PROCESS __attribute__((noinline)) static State* WatchForks() {
#ifdef MXNETCPP_REGISTER_ATFORK
    __register_atfork(Close, AfterFork, AfterForkInChild, mxnet_cpp_module);
#else
    pthread_atfork(Close, AfterFork, AfterForkInChild);
#endif
    static State state;
    return &state;
  }

  static void AfterFork() {
    ++Shared().forks;
    Open();
  }

  static void AfterForkInChild() {
    ++Shared().generation;
    AfterFork();
    Shared().inside = Depth() > 0 ? 1 : 0;  // Another thread may have been trying the gate.
  }
};

#else

class Gate {
 public:
  static bool Enter() { return false; }
  static void Leave() {}
  static void AlwaysAdmitThisThread() {}
  static void Close() {}
  static void Open() {}
  static long CountForks() { return 0; }
  static long Generation() { return 0; }
  enum { kNapsPerSecond = 0 };
  static void Nap() {}
};

#endif

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_GATE_H_
