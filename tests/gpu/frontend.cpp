// The frontend on however many GPUs there are. Only copies and matrix products compute here.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <mxnet-cpp/autograd.h>
#include <mxnet-cpp/image.h>
#include <mxnet-cpp/ndarray_iter.h>
#include <mxnet-cpp/op_nd.h>
#include <mxnet-cpp/sparse.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

int GpuCount() {
  int count = 0;
  return MXGetGPUCount(&count) == 0 ? count : 0;
}

// Values() casts first, which takes a kernel.
Floats Copied(const NDArray& array) { return typed::ToVector<float>(array); }

Symbol Dense() { return FullyConnected("fc", Symbol("data"), Symbol("w"), Symbol(), 1, true); }

bool IsOn(const NDArray& array, const Context& device) {
  return array.GetContext().GetDeviceType() == device.GetDeviceType() &&
         array.GetContext().GetDeviceId() == device.GetDeviceId();
}

TEST_SUITE_BEGIN("absent");

TEST_CASE("every way to a GPU that is not there throws, and the CPU works afterwards") {
  const NDArray x = Array({1, 2}, Shape(1, 2));
  checkpoint::Save("absent", 0, {Dense(), {{"w", x}}, {}});
  const OptimizerPtr optimizer = NewOptimizer("adam");
  optimizer->Update(0, x.Copy(cpu), x);
  checkpoint::SaveOptimizer("absent.state", *optimizer);

  for (int id : {GpuCount(), 99, -1}) {
    const Context gpu = Context::gpu(id);
    const std::string message =
        "found no GPU number " + std::to_string(id) + ": " + std::getenv("REASON");
    const char* const reason = message.c_str();
    NDArray empty;
    CHECK_FAILS(NDArray(Shape(2), gpu), reason);
    CHECK_FAILS(NDArray(Floats{1}, Shape(1), gpu), reason);
    CHECK_FAILS(x.Copy(gpu), reason);
    CHECK_FAILS(Sparse(x, "csr").Copy(gpu), reason);
    CHECK_FAILS(typed::Zeros({2}, typed::DType::kInt8, gpu), reason);
    CHECK_FAILS(nd::zeros({2}, gpu), reason);
    CHECK_FAILS(nd::ones(nd::Into(empty), {2}, gpu), reason);
    CHECK_FAILS(Dense().SimpleBind(gpu, {{"data", x}}), reason);
    CHECK_FAILS(Dense().Bind(gpu, {x, x}, {}, {}, {}), reason);
    CHECK_FAILS(Dense().Bind(cpu, {x, x}, {}, {}, {}, {{"part", gpu}}), reason);
    CHECK_FAILS(checkpoint::Load("absent", 0, gpu), reason);
    CHECK_FAILS(checkpoint::LoadOptimizer("absent.state", NewOptimizer("adam").get(), gpu), reason);
    CHECK_FAILS(inference::Predictor("absent", 0, gpu), reason);
  }
  CHECK(Copied(inference::Predictor("absent").Predict(x)) == Floats{5});
}

TEST_CASE("arrays that were saved from four GPUs load on fewer") {
  const std::string bytes = ReadFile("four-gpus.params");
  for (const Arrays& arrays : {NDArray::LoadToMap("four-gpus.params"),
                               NDArray::LoadFromBufferToMap(bytes.data(), bytes.size())}) {
    for (int id = 0; id < 4; ++id) {
      const NDArray array = arrays.at("on " + std::to_string(id));
      CHECK(IsOn(array, id < GpuCount() ? Context::gpu(id) : cpu));
      CHECK(Copied(array) == Floats(3, id));
    }
  }
  for (size_t size = 0; size < bytes.size(); size += 3) {
    CHECK_FAILS(NDArray::LoadFromBufferToMap(bytes.data(), size), "buffer");
  }
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("save");

// Arrays of every layout come first, so that a reader must step over each of them rightly.
TEST_CASE("arrays are saved from four GPUs") {
  const NDArray matrix = Array({0, 1, 0, 0, 2, 3}, Shape(3, 2));
  Arrays arrays = {{"csr", Sparse(matrix, "csr")}, {"its rows", Sparse(matrix, "row_sparse")}};
  for (int dtype : {0, 1, 2, 3, 4, 5, 6, 7, 12}) {
    arrays["dtype " + std::to_string(dtype)] = typed::Zeros({1, 3}, typed::DType(dtype));
  }
  for (int id = 0; id < 4; ++id) {
    arrays["on " + std::to_string(id)] = NDArray(Floats(3, id), Shape(3), Context::gpu(id));
  }
  NDArray::Save("four-gpus.params", arrays);

  // Python's files often say that a sparse array stores no values, when it was still being made.
  std::string bytes = ReadFile("four-gpus.params");
  for (char storage : {1, 2}) {
    const size_t start = bytes.find(std::string("\xC9\xFA\x93\xF9") + storage);
    REQUIRE(start != bytes.npos);
    const size_t kFirstStoredExtent = 12;
    bytes[start + kFirstStoredExtent] = 0;
  }
  WriteFile("four-gpus.params", bytes);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("present");

TEST_CASE("values survive a trip through every GPU and pinned memory") {
  NDArray array = Array({1, 2, 3, 4}, Shape(2, 2));
  for (int id = 0; id < GpuCount(); ++id) {
    array = array.Copy(Context(kCPUPinned, id)).Copy(Context::gpu(id));
    CHECK(IsOn(array, Context::gpu(id)));
  }
  CHECK(Copied(array.Slice(1, 2)) == Floats{3, 4});
  CHECK(Copied(nd::dot(array, array)) == Floats{7, 10, 15, 22});
  std::ostringstream text;
  text << array;
  CHECK(text.str() == "[1, 2, 3, 4, ]");

  const NDArray csr = Sparse(Array({0, 5, 6, 0}, Shape(2, 2)), "csr").Copy(Context::gpu());
  CHECK(typed::ToVector<int64_t>(sparse::Indices(csr)) == std::vector<int64_t>{1, 0});
  CHECK(Copied(csr.Copy(cpu)) == Floats{0, 5, 6, 0});
}

TEST_CASE("what would read a GPU's memory from the host throws") {
  const NDArray array = Array({1, 2}).Copy(Context::gpu());
  const NDArray picture = typed::Zeros({4, 4, 3}, typed::DType::kUint8, Context::gpu());
  CHECK_FAILS(array.At(0), "on a GPU");
  CHECK_FAILS(typed::View<float>(array), "on a GPU");
  CHECK_FAILS(image::ResizeShorter(picture, 2), "on the CPU");
  CHECK_FAILS(Operator("_cvimdecode")(picture).Invoke(), "on the CPU");
  CHECK_FAILS(array + Array({1, 2}), "context");
}

TEST_CASE("a checkpoint moves between the devices, and its files name none") {
  const Context gpu = Context::gpu(GpuCount() - 1);
  checkpoint::Save("from cpu", 0, {Dense(), {{"w", Array({1, 2}, Shape(1, 2))}}, {}});
  checkpoint::Model model = checkpoint::Load("from cpu", 0, gpu);
  CHECK(IsOn(model.args.at("w"), gpu));
  checkpoint::Save("from gpu", 0, model);
  CHECK((ReadFile("from gpu-0000.params") == ReadFile("from cpu-0000.params")));

  const NDArray x({3, 4}, Shape(1, 2), gpu);
  CHECK(Copied(autograd::Block(model)(x)) == Floats{11});
  model.args["data"] = x;
  const ExecutorPtr executor(model.symbol.SimpleBind(gpu, model.args));
  executor->Forward(true);
  executor->Backward({NDArray({1}, Shape(1, 1), gpu)});
  CHECK(Copied(executor->outputs[0]) == Floats{11});
  CHECK(Copied(executor->grad_dict().at("w")) == Floats{3, 4});
}

TEST_CASE("each optimizer keeps its state on the weight's GPU, and resumes there") {
  const Context gpu = Context::gpu(GpuCount() - 1);
  const NDArray weight({1, 2}, Shape(2), gpu), gradient({1, 2}, Shape(2), gpu);
  for (const char* name : {"sgd", "signum", "rmsprop", "adam", "adagrad", "adadelta"}) {
    const OptimizerPtr first = NewOptimizer(name), second = NewOptimizer(name);
    first->Update(0, weight, gradient);
    checkpoint::SaveOptimizer("gpu.state", *first);
    checkpoint::LoadOptimizer("gpu.state", second.get(), gpu);
    second->Update(0, weight, gradient);
    CHECK_NOTHROW(NDArray::WaitAll());
  }
}

TEST_CASE("initializers, metrics, batches, the monitor and the store take arrays on a GPU") {
  const Context gpu = Context::gpu(GpuCount() - 1);
  NDArray kernel(Shape(1, 1, 2, 2), gpu), on_cpu(Shape(1, 1, 2, 2), cpu);
  Xavier()("conv_weight", &kernel);
  Bilinear()("upsampling_weight", &kernel);
  Bilinear()("upsampling_weight", &on_cpu);
  CHECK(Copied(kernel) == Copied(on_cpu));

  const NDArray labels({1, 0}, Shape(2), gpu), scores({0.5, 0.5, 0.5, 0.5}, Shape(2, 2), gpu);
  LogLoss loss;
  loss.Update(labels, scores);
  CHECK(loss.Get() == doctest::Approx(std::log(2)));
  CHECK_NOTHROW(Accuracy().Update(labels, scores));
  CHECK_NOTHROW(RMSE().Update(labels, labels));

  io::NDArrayIter batches(scores, labels, 1);
  batches.Shuffle(1);
  REQUIRE(batches.Next());
  CHECK(batches.GetData().Copy(cpu).GetShape() == Extents{1, 2});

  const ExecutorPtr executor(Dense().SimpleBind(gpu, {{"data", scores}}));
  Monitor monitor(1);
  monitor.install(executor.get());
  monitor.tic();
  executor->Forward(true);
  CHECK(monitor.toc().size() == 3);

  for (const char* type : {"local", "device"}) {
    KVStore::SetType(type);
    KVStore::Init(0, Array({0, 0}));
    KVStore::Push(0, labels);
    NDArray pulled(Shape(2), Context::gpu(0));
    KVStore::Pull(0, &pulled);
    CHECK(Copied(pulled) == Floats{1, 0});
  }
}

TEST_CASE("pinned memory of a GPU that is not there throws") {
  CHECK_THROWS_AS(Array({1}).Copy(Context(kCPUPinned, 99)).WaitToRead(), dmlc::Error);
}

TEST_CASE("a forked child is told that it has lost the GPUs") {
  const NDArray inherited({1}, Shape(1), Context::gpu());
  NDArray::WaitAll();
  const pid_t child = fork();
  if (child == 0) {
    try {
      NDArray(Shape(1), Context::gpu());
    } catch (const dmlc::Error& error) {
      const bool is_told = std::strstr(error.what(), "the driver says: initialization error");
      _exit(is_told && First(Array({1}) + 1) == 2 ? 0 : 2);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(Copied(inherited) == Floats{1});
}

TEST_SUITE_END();
