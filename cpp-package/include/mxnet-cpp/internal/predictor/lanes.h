// Where predictions compute, and how they keep out of the way of fork().
//
// A lane serves one call at a time, of any predictor. Lane i computes on the device cpu(i + 1),
// since the engine gives each device a thread of its own. cpu(0) is left to the program, and is
// also the one device on which the library fuses whatever is bound, asked to or not.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_LANES_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_LANES_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <string>
#include <thread>

#include "mxnet-cpp/internal/predictor/engine.h"

// Before glibc 2.34 these are in libpthread, which libmxnet loads but `-lmxnet` does not link.
#ifdef __GLIBC__
#if !__GLIBC_PREREQ(2, 34)
#pragma weak pthread_create
#pragma weak pthread_join
#define MXNETCPP_REGISTER_ATFORK
extern "C" int __register_atfork(void (*)(), void (*)(), void (*)(), void*);
extern "C" __attribute__((visibility("hidden"))) void* mxnet_cpp_module __asm__("__dso_handle");
#endif
#endif
#ifndef _WIN32
#include <pthread.h>
#endif

namespace mxnet {
namespace cpp_internal {
namespace predictor {

typedef std::unique_lock<std::mutex> Lock;

// A thread that lasts as long as the process. The library gives 5 MB of random generators and
// scratch space to each thread that binds or invokes an operator, and never takes them back.
class Helper {
 public:
  Helper() { std::thread(&Helper::Serve, this).detach(); }

  // Runs `work` on that thread, waits, and passes its error on. One caller at a time.
  template <typename Work>
  void Run(Work work) {
    Run([](void* erased) { (*static_cast<Work*>(erased))(); }, &work);
  }

 private:
  void Run(void (*function)(void*), void* argument) {
    Lock lock(mutex_);
    function_ = function;
    argument_ = argument;
    error_.clear();
    changed_.notify_all();
    while (function_ != nullptr) changed_.wait(lock);
    if (!error_.empty()) Fail(error_);
  }

  void Serve() {
    for (Lock lock(mutex_);; changed_.notify_all()) {
      while (function_ == nullptr) changed_.wait(lock);
      try {
        function_(argument_);
      } catch (const std::exception& error) {
        error_ = error.what();
      }
      function_ = nullptr;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  void (*function_)(void*) = nullptr;
  void* argument_ = nullptr;
  std::string error_;
};

class Lane {
 public:
  static cpp::Context Device(int index) { return cpp::Context::cpu(index + 1); }

  // Its own, so that no two lanes get the same scratch space and wait for each other.
  Helper& helper() { return *(helper_ ? helper_ : helper_ = new Helper); }

  // Sets the number of threads for what this thread goes on to run on the lane.
  void UseThreads(int threads) {
    if (EngineIsInline()) return Check(MXSetNumOMPThreads(threads), "cannot set the threads");
    if (threads == threads_) return;
    threads_ = threads;
    const auto set = [](void*, void* count) {
      MXSetNumOMPThreads(*static_cast<std::atomic<int>*>(count));
    };
    PushToDevice(Device(index).GetDeviceId(), set, &threads_);
  }

  // Waits for what is ready to run on the lane. The library's own wait for an array goes through
  // the thread of cpu(0), which costs another switch, and queues behind the program's work there.
  void Drain() {
    if (EngineIsInline()) return;
    struct Mark {
      std::mutex mutex;
      std::condition_variable changed;
      bool reached = false;
    } mark;
    const auto reach = [](void* erased) {
      Mark* const passed = static_cast<Mark*>(erased);
      const Lock lock(passed->mutex);
      passed->reached = true;
      passed->changed.notify_one();
    };
    PushToDevice(Device(index).GetDeviceId(), [](void*, void*) {}, &mark, reach);
    Lock lock(mark.mutex);
    while (!mark.reached) mark.changed.wait(lock);
  }

  // The library replaces its threads at a fork, and the child has none of ours.
  void AfterFork(bool in_child) {
    threads_ = 0;
    if (in_child) helper_ = nullptr;
  }

  int index = 0;
  bool busy = false;

 private:
  Helper* helper_ = nullptr;
  std::atomic<int> threads_{0};
};

// The lanes of the process, the calls that wait for one, and the gate that a fork closes.
class Lanes {
 public:
  enum { kMost = 256 };

  MXNETCPP_PER_PROCESS static Lanes& Get() {
    static Lanes* const lanes = new Lanes;
    return *lanes;
  }

  // Takes a lane from `first` to `last`. Callers that have to wait are served in order.
  Lane* Take(int first, int last) {
    Lock lock(mutex_);
    for (int i = first; i <= last; ++i) {
      if (lanes_[i].busy) continue;
      lanes_[i].busy = true;
      return &lanes_[i];
    }
    Waiter waiter(first, last);
    Waiter** end = &waiters_;
    while (*end != nullptr) end = &(*end)->next;
    *end = &waiter;
    while (waiter.lane == nullptr) waiter.served.wait(lock);
    return waiter.lane;
  }

  void Return(Lane* lane) {
    const Lock lock(mutex_);
    Waiter** link = &waiters_;
    while (*link != nullptr && !(*link)->Accepts(*lane)) link = &(*link)->next;
    lane->busy = *link != nullptr;
    if (!lane->busy) return;
    (*link)->lane = lane;
    (*link)->served.notify_one();
    *link = (*link)->next;
  }

  void Enter() {
    Lock lock(mutex_);
    while (forking_) gate_.wait(lock);
    ++inside_;
  }

  void Leave() {
    const Lock lock(mutex_);
    if (--inside_ == 0 && forking_) gate_.notify_all();
  }

 private:
  struct Waiter {
    Waiter(int first_lane, int last_lane) : first(first_lane), last(last_lane) {}
    bool Accepts(const Lane& free) const { return first <= free.index && free.index <= last; }
    int first, last;
    Lane* lane = nullptr;
    Waiter* next = nullptr;
    std::condition_variable served;
  };

  // At a fork the library stops its engine, and hangs if work arrives meanwhile. Our handlers
  // are registered after its own, so they run around them.
  Lanes() {
    for (int i = 0; i < kMost; ++i) lanes_[i].index = i;
#ifndef _WIN32
    const auto before = [] { Get().Close(); };
    const auto in_parent = [] { Get().Open(false); };
    const auto in_child = [] { Get().Open(true); };
#ifdef MXNETCPP_REGISTER_ATFORK
    __register_atfork(before, in_parent, in_child, mxnet_cpp_module);
#else
    pthread_atfork(before, in_parent, in_child);
#endif
#endif
  }

  // Returns with the mutex held, so that the child gets it in a known state.
  void Close() {
    Lock lock(mutex_);
    while (forking_) gate_.wait(lock);
    forking_ = true;
    while (inside_ > 0) gate_.wait(lock);
    lock.release();
  }

  void Open(bool in_child) {
    for (Lane& lane : lanes_) lane.AfterFork(in_child);
    if (in_child) new (&gate_) std::condition_variable;  // Its waiters were not copied.
    forking_ = false;
    gate_.notify_all();
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::condition_variable gate_;
  Lane lanes_[kMost];
  Waiter* waiters_ = nullptr;
  int inside_ = 0;
  bool forking_ = false;
};

// While one lives, a fork() on another thread waits. They do not nest.
struct ForkGuard {
  ForkGuard() { Lanes::Get().Enter(); }
  ~ForkGuard() { Lanes::Get().Leave(); }
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
};

// Holds a lane from `first` to `last`.
struct TakenLane {
  TakenLane(int first, int last) : lane(Lanes::Get().Take(first, last)) {}
  ~TakenLane() { Lanes::Get().Return(lane); }
  TakenLane(const TakenLane&) = delete;
  TakenLane& operator=(const TakenLane&) = delete;

  Lane* const lane;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_LANES_H_
