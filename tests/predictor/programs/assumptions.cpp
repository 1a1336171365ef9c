// Holds Apache's library to each numbered statement in cpp-package/src/predictor/assumptions.h. If
// one of these fails with a new library, the code that rests on it can go, or must change.
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "internals.h"

TEST_SUITE_BEGIN("assumptions");

const Context lane = Context::cpu(1);

// An executor on `lane`, of arrays that are on cpu(0).
struct Bound {
  Bound(const Symbol& net, const NamedArrays& arrays) { BindSharing(net, arrays, lane, &handle); }
  ~Bound() { MXExecutorFree(handle); }

  NDArray Forward() const {
    mx_uint count = 0;
    NDArrayHandle* outputs = nullptr;
    Check(MXExecutorForward(handle, false), "forward");
    Check(MXExecutorOutputs(handle, &count, &outputs), "outputs");
    const Arrays all = Adopt(outputs, count);
    Completion(all, lane).Wait();
    return all.back();
  }

  ExecutorHandle handle = nullptr;
};

NamedArrays ImageAndWeight(float pixel = 1) {
  return {{"data", Filled(Shape(2, 16, 5, 6), pixel)}, {"w", Filled(Shape(16, 16, 1, 1), 1)}};
}

Symbol Image() { return Convolve(Symbol("data"), Symbol("w")); }

// Whether `action` stays unfinished for as long as the thread of cpu(0) is busy.
bool WaitsForCpu0(const std::function<void()>& action, int milliseconds) {
  std::promise<void> release;
  std::future<void> released = release.get_future();
  const auto hold = [](void*, void* future) { static_cast<std::future<void>*>(future)->wait(); };
  PushToDevice(Context::cpu(0), {}, hold, nullptr, &released);
  std::future<void> done = std::async(std::launch::async, action);
  const auto status = done.wait_for(std::chrono::milliseconds(milliseconds));
  release.set_value();
  done.get();
  NDArray::WaitAll();
  return status == std::future_status::timeout;
}

const int kBriefly = 100, kAtLength = 60000;

TEST_CASE("1. each CPU device has a thread, which a fork replaces") {
  const auto calls_seen_on = [](int device_id) {
    int calls = 0;
    const auto count = [](void*, void* result) {
      static thread_local int on_this_thread = 0;
      *static_cast<int*>(result) = ++on_this_thread;
    };
    PushToDevice(Context::cpu(device_id), {}, count, nullptr, &calls);
    NDArray::WaitAll();
    return calls;
  };
  CHECK(calls_seen_on(1) == 1);
  CHECK(calls_seen_on(1) == 2);
  CHECK(calls_seen_on(300) == 1);
  if (fork() == 0) _exit(0);
  wait(nullptr);
  CHECK(calls_seen_on(1) == 1);
}

TEST_CASE("2. the library waits through cpu(0), and a Completion does not") {
  const NDArray array = Filled(Shape(1), 0);
  const Bound bound(Image(), ImageAndWeight());
  bound.Forward();
  CHECK(WaitsForCpu0([&] { array.WaitToWrite(); }, kBriefly));
  CHECK_FALSE(WaitsForCpu0([&] { bound.Forward(); }, kAtLength));
}

TEST_CASE("3. the address of a convolution's output costs a wait, and a queued copy does not") {
  const Bound bound(Image(), ImageAndWeight());
  bound.Forward();
  Floats values(2 * 16 * 5 * 6);
  CHECK_FALSE(WaitsForCpu0([&] { ReadOutput(bound.Forward(), lane, values.data()); }, kAtLength));
  CHECK(values == Floats(values.size(), 16));
}

TEST_CASE("4. an executor reads the shared arrays of another CPU device in place") {
  NDArray input = Filled(Shape(1), 1);
  const Bound bound(Symbol("data") * 2, {{"data", input}});
  input = 5;
  CHECK(bound.Forward().At(0) == 10);
}

TEST_CASE("5. an executor tells the size of its intermediate values") {
  const Symbol twice = Symbol("data") * 2;
  const Bound bound(Apply("sum", {twice}), {{"data", Filled(Shape(1 << 20), 1)}});
  CHECK(IntermediateBytes(bound.handle) == 4 << 20);
}

TEST_CASE("6. a fused layer keeps the weights of its first call") {
  const Params units = {{"num_hidden", "1"}, {"no_bias", "1"}};
  NamedArrays arrays = {{"data", Filled(Shape(1, 1), 1)}, {"w", Filled(Shape(1, 1), 1)}};
  const Bound bound(Fused(Apply("FullyConnected", {Symbol("data"), Symbol("w")}, units)), arrays);
  bound.Forward();
  arrays.at("w") = 2;
  CHECK(bound.Forward().At(0, 0) == 1);
}

TEST_CASE("7. a Deconvolution fails on a weight that a convolution has rearranged") {
  const Symbol weight("w");
  const Symbol image = Convolve(Symbol("data"), weight, {{"num_filter", "32"}});
  const Bound bound(
      Apply("Deconvolution", {image, weight}, {{"kernel", "(1,1)"}, {"num_filter", "16"}}),
      {{"data", Filled(Shape(2, 16, 9, 7), 1)}, {"w", Filled(Shape(32, 16, 1, 1), 1)}});
  const auto call_again_and_again = [&] {
    for (int call = 0; call < 6; ++call) bound.Forward();
  };
  CHECK_THROWS(call_again_and_again());
  MXNDArrayWaitAll();  // Clears the error.
}

TEST_CASE("8. fusion spoils a value that is read twice, unless a BlockGrad follows it") {
  const Symbol image = Image();
  const auto second_output = [&](const Symbol& read) {
    const Symbol net = Symbol::Group({Apply("Activation", {read}, {{"act_type", "relu"}}), image});
    return Bound(Fused(net), ImageAndWeight(-1)).Forward().GetData()[0];
  };
  CHECK(second_output(image) != -16);
  CHECK(second_output(Apply("BlockGrad", {image})) == -16);
}

TEST_CASE("9. a softmax after a convolution crashes, unless it has a temperature") {
  const Symbol image = Image();
  const auto ends_well = [&](const Params& params) {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGSEGV, [](int) { _exit(1); });
      const Bound bound(Apply("softmax", {image}, params) + image, ImageAndWeight());
      for (int call = 0; call < 3; ++call) bound.Forward();
      _exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
  };
  CHECK_FALSE(ends_well({}));
  CHECK(ends_well({{"temperature", "1"}}));
}

TEST_CASE("10. a Deconvolution refuses a target_shape in float32, and not in float64") {
  const Params window = {
      {"kernel", "(4,4)"}, {"stride", "(2,2)"}, {"num_filter", "1"}, {"target_shape", "(8,8)"}};
  const Symbol net = Apply("Deconvolution", {Symbol("data"), Symbol("w")}, window);
  const auto run_in = [&](int dtype) {
    const NDArray ones = Converted(Filled(Shape(1, 1, 4, 4), 1), dtype);
    Bound(net, {{"data", ones}, {"w", ones.Copy(Context::cpu())}}).Forward();
  };
  CHECK_NOTHROW(run_in(kFloat64));
  CHECK_THROWS(run_in(kFloat32));
  MXNDArrayWaitAll();
}

TEST_CASE("11. a thread that binds leaves megabytes behind") {
  const NamedArrays arrays = ImageAndWeight();
  const auto resident_pages = [] {
    long size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident;
  };
  const long before = resident_pages();
  for (int i = 0; i < 10; ++i) std::thread([&] { Bound(Image(), arrays).Forward(); }).join();
  CHECK((resident_pages() - before) * getpagesize() > 20 << 20);
}

// test_models.py has the other half, on a library without oneDNN.
TEST_CASE("12. a library with oneDNN has its backend") {
  CHECK(HasOneDnn());
  CHECK(OperatorsIn(ToGraph(Fused(Image()))) == "_sg_mkldnn_conv");
}

TEST_SUITE_END();
