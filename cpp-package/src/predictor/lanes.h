// Where predictions compute. A lane is a CPU device number, for which the engine has a thread, and
// a helper thread. A model borrows lanes for as long as it lives, so it waits for no other model.
// cpu(0) is no lane: it is the program's, and Apache's library fuses whatever is bound there.
#ifndef MXNET_CPP_PREDICTOR_LANES_H_
#define MXNET_CPP_PREDICTOR_LANES_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "assumptions.h"
#include "layouts.h"
#include "system.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

typedef std::unique_lock<std::mutex> Lock;

// A thread that lasts as long as the process, and binds and runs operators for one lane. Callers'
// threads would each cost 5 MB, and lanes that were bound by one thread would share scratch space.
class Helper {
 public:
  Helper() { std::thread(&Helper::Serve, this).detach(); }

  // Starts `work` under the caller's shape rules. Finish() comes before the next call.
  void Start(std::function<void()> work) {
    const Lock lock(mutex_);
    work_ = std::move(work);
    numpy_ = ShapeRules::Current() != 0;
    changed_.notify_all();
  }

  // Waits, and returns the work's error, which is empty if there was none.
  std::string Finish() {
    Lock lock(mutex_);
    while (work_) changed_.wait(lock);
    return error_;
  }

  void Run(std::function<void()> work) {
    if (IsAHelper()) return work();
    Start(std::move(work));
    const std::string error = Finish();
    if (!error.empty()) Fail(error);
  }

 private:
  static bool& IsAHelper() {
    static thread_local bool is_a_helper = false;
    return is_a_helper;
  }

  void Serve() {
    IsAHelper() = true;
    Gate::AlwaysAdmitThisThread();  // It works only for callers that are inside.
    Lock lock(mutex_);
    for (;;) {
      while (!work_) changed_.wait(lock);
      lock.unlock();
      const std::string error = TryWork();
      lock.lock();
      error_ = error;
      work_ = nullptr;
      changed_.notify_all();
    }
  }

  std::string TryWork() const {
    const ShapeRules rules(numpy_);
    try {
      work_();
      return "";
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> work_;
  bool numpy_ = false;
  std::string error_;
};

// One call at a time uses a lane. Its number of threads never changes, since oneDNN's kernels,
// which the device's thread keeps, are made for one number.
class Lane {
 public:
  Lane(int device_id, int threads) : device_id_(device_id), threads_(threads) {}

  cpp::Context device() const { return cpp::Context::cpu(device_id_); }
  int threads() const { return threads_; }

  Helper& helper() {
    if (helper_ == nullptr || helper_generation_ != Gate::Generation()) {
      helper_ = new Helper;  // A forked child has none of its parent's threads.
      helper_generation_ = Gate::Generation();
    }
    return *helper_;
  }

  // Call this on the thread that goes on to queue work for the lane.
  void Prepare() {
    if (EngineIsInline()) return Check(MXSetNumOMPThreads(threads_), "cannot set the threads");
    if (prepared_at_fork_ == Gate::CountForks()) return;
    prepared_at_fork_ = Gate::CountForks();
    PushToDevice(device(), Handles(), &Lane::PrepareDeviceThread, nullptr, this);
  }

 private:
  static void PrepareDeviceThread(void*, void* lane) {
    const int threads = static_cast<const Lane*>(lane)->threads_;
    MXSetNumOMPThreads(threads);
    if (threads == 1) LetThisThreadRunAnywhere();
  }

  const int device_id_, threads_;
  long prepared_at_fork_ = -1;
  Helper* helper_ = nullptr;
  long helper_generation_ = 0;
};

// The lanes of the process that no model has. A lane is never destroyed.
class IdleLanes {
 public:
  MXNETCPP_PER_PROCESS static IdleLanes& Get() {
    static IdleLanes* const lanes = new IdleLanes;
    return *lanes;
  }

  Lane* Take(int threads) {
    const Lock lock(mutex_);
    std::vector<Lane*>& idle = by_threads_[threads];
    if (idle.empty()) return new Lane(++last_device_id_, threads);
    Lane* const lane = idle.back();
    idle.pop_back();
    return lane;
  }

  void Return(Lane* lane) {
    const Lock lock(mutex_);
    by_threads_[lane->threads()].push_back(lane);
  }

 private:
  std::mutex mutex_;
  std::map<int, std::vector<Lane*>> by_threads_;
  int last_device_id_ = 0;
};

struct ReturnLane {
  void operator()(Lane* lane) const { IdleLanes::Get().Return(lane); }
};

typedef std::unique_ptr<Lane, ReturnLane> BorrowedLane;

inline BorrowedLane BorrowLane(int threads) { return BorrowedLane(IdleLanes::Get().Take(threads)); }

// Lets a number of calls compute at once, and the others in the order of their arrival. It has
// the methods of a mutex, for std::lock_guard.
class Turns {
 public:
  explicit Turns(int count) : free_(count) {}

  void lock() {
    Lock guard(mutex_);
    if (free_ > 0) {
      --free_;
      return;
    }
    Waiter waiter;
    waiters_.push_back(&waiter);
    while (!waiter.has_turn) waiter.served.wait(guard);
  }

  void unlock() {
    const Lock guard(mutex_);
    if (waiters_.empty()) {
      ++free_;
      return;
    }
    waiters_.front()->has_turn = true;
    waiters_.front()->served.notify_one();
    waiters_.pop_front();
  }

 private:
  struct Waiter {
    bool has_turn = false;
    std::condition_variable served;
  };

  std::mutex mutex_;
  int free_;
  std::deque<Waiter*> waiters_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_LANES_H_
