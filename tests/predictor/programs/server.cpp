// What servers do to a predictor: `server SCENARIO MODEL [lowest-latency]`.
// The scenarios about memory print how many KiB the process grew after it had warmed up.
#include <malloc.h>
#include <mxnet-cpp/predictor.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <future>
#include <thread>

using namespace mxnet::cpp;
using inference::Predictor;

long Status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  long value = 0;
  for (std::string word; status >> word && word != field;) continue;
  status >> value;
  return value;
}

void Require(bool condition, const char* what) {
  if (condition) return;
  std::cerr << "failed: " << what << std::endl;
  _exit(1);
}

NDArray Ramp(const Shape& shape) {
  std::vector<float> values(shape.Size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 7) / 7;
  return NDArray(values, shape, Context::cpu());
}

std::vector<float> Values(const NDArray& array) {
  return std::vector<float>(array.GetData(), array.GetData() + array.Size());
}

NDArray InputOf(const std::string& model) {
  return NDArray::LoadToMap(model + "-calls.params").at("0/in/data");
}

void ThreadPerRequest(const std::string& model) {
  const Predictor predictor(model);
  const NDArray input = InputOf(model);
  const std::vector<float> expected = Values(predictor.Predict(input));
  const auto request = [&] { Require(Values(predictor.Predict(input)) == expected, "results"); };
  long warm = 0;
  for (int i = -250; i < 5000; ++i) {
    if (i == 0) warm = Status("VmRSS:");
    std::thread first(request), second(request);
    first.join();
    second.join();
  }
  std::cout << Status("VmRSS:") - warm << std::endl;
}

// The largest shape comes first, so that growth cannot be put down to size.
void ManyShapes(const std::string& model) {
  const Predictor predictor(model);
  long warm = 0;
  for (index_t i = 1600; i > 0; --i) {
    if (i == 1000) warm = Status("VmRSS:");
    predictor.Predict(Ramp(model == "lstm" ? Shape(1 + i / 40, 1 + i % 40, 4)
                                           : Shape(1, 3, 8 + i / 40, 8 + i % 40)));
  }
  std::cout << Status("VmRSS:") - warm << std::endl;
}

// Two threads predict and a third loads models, while this one forks. Some children predict too.
void Fork(const std::string& model) {
  const Predictor predictor(model);
  const NDArray input = InputOf(model);
  const std::vector<float> pixels = Values(input), expected = Values(predictor.Predict(input));
  const Shape shape(input.GetShape());
  const auto same = [&](const Predictor& one) {
    return Values(one.Predict(NDArray(pixels, shape, Context::cpu()))) == expected;
  };
  std::atomic<bool> done{false};
  std::vector<std::thread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&, i] {
      while (!done) Require(i < 2 ? same(predictor) : same(Predictor(model)), "results");
    });
  }
  for (int i = 0; i < 40; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      if (i % 8 == 0) Require(same(predictor) && same(Predictor(model)), "results in the child");
      execlp("true", "true", static_cast<char*>(nullptr));
      _exit(1);
    }
    int status = 1;
    Require(waitpid(child, &status, 0) == child && status == 0, "the child's status");
  }
  done = true;
  for (std::thread& thread : threads) thread.join();
}

// Unfused convolutions rearrange their weights at their first call, which here is on many lanes.
void RaceToStart(const std::string& model) {
  const NDArray input = InputOf(model);
  inference::PredictorOptions options;
  options.fuse = false;
  options.threads = 1;
  options.concurrency = 4;
  const std::vector<float> expected = Values(Predictor(model, options).Predict(input));
  for (int round = 0; round < 5; ++round) {
    const Predictor predictor(model, options);
    const auto request = [&] { Require(Values(predictor.Predict(input)) == expected, "results"); };
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; ++i) threads.emplace_back(request);
    for (std::thread& thread : threads) thread.join();
  }
}

// Every call frees a plan and makes one, on memory that the other lanes are reading. Meanwhile
// further predictors come and go, and hand their lanes on to each other.
void Replan(const std::string& model) {
  inference::PredictorOptions options;
  options.threads = 1;
  options.concurrency = 6;
  options.max_plans = 1;
  options.fuse = false;
  const Predictor predictor(model, options);
  const NDArray inputs[] = {Ramp(Shape(1, 3, 8, 8)), Ramp(Shape(1, 3, 9, 9))};
  const std::vector<float> expected[] = {Values(predictor.Predict(inputs[0])),
                                         Values(predictor.Predict(inputs[1]))};
  const auto call = [&](const Predictor& one, int number) {
    Require(Values(one.Predict(inputs[number % 2])) == expected[number % 2], "results");
  };
  std::atomic<int> calls{0};
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      for (int number; (number = calls++) < 4000;) {
        i < 6 ? call(predictor, number) : call(Predictor(model, options), number);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Prints how many more threads a predictor with four starts than a predictor with one.
void CountThreads(const std::string& model) {
  const NDArray input = InputOf(model);
  const Predictor first(model);
  first.Predict(input);  // Starts the threads that the library has in any case.
  const auto started_for = [&](int threads) {
    inference::PredictorOptions options;
    options.threads = threads;
    const long before = Status("Threads:");
    Predictor(model, options).Predict(input);
    return Status("Threads:") - before;
  };
  const long for_one = started_for(1);
  std::cout << started_for(4) - for_one << std::endl;
}

std::atomic<bool> released{false};

// Occupies the thread of a CPU device until `released` is set.
void Hold(int device_id) {
  const int device[] = {kCPU, device_id};
  const auto hold = [](void*, void*) {
    while (!released) usleep(1000);
  };
  Require(MXEnginePushSync(hold, nullptr, nullptr, device, nullptr, 0, nullptr, 0) == 0, "push");
}

// The program's own work holds the thread of cpu(0) until the predictions are over.
void BesideOtherWork(const std::string& model) {
  const Predictor predictor(model);
  const NDArray input = InputOf(model);
  NDArray reused = predictor.Predict(input);
  const std::vector<float> expected = Values(reused);
  Hold(0);
  for (int i = 0; i < 20; ++i) {
    Require(Values(predictor.Predict(input)) == expected, "results");
    predictor.PredictInto(input, &reused);
    Require(Values(reused) == expected, "results in the caller's array");
  }
  released = true;
}

// One model's call cannot end until another model's calls have. Each may compute one at a time.
void BesideAnotherModel(const std::string& model) {
  inference::PredictorOptions options;
  options.threads = options.concurrency = 1;
  const Predictor slow(model, options), quick(model, options);
  const NDArray input = InputOf(model);
  const std::vector<float> expected = Values(slow.Predict(input));
  Hold(1);  // The first lane of the process.
  std::future<NDArray> held = std::async(std::launch::async, [&] { return slow.Predict(input); });
  for (int i = 0; i < 100; ++i) Require(Values(quick.Predict(input)) == expected, "results");
  Require(held.wait_for(std::chrono::seconds(0)) == std::future_status::timeout, "it was held");
  released = true;
  Require(Values(held.get()) == expected, "the held call's results");
}

// Prints the bytes of the heap that each round of refused calls leaves behind.
void RefusedCalls(const std::string& model) {
  const Predictor predictor(model);
  const NDArray input = InputOf(model);
  const NDArray bad[] = {NDArray(input.GetShape(), Context::cpu(), false, /* uint8 */ 3),
                         Ramp(Shape(2, 7)), NDArray()};
  const int kRounds = 200;
  int refusals = 0;
  long warm = 0;
  for (int round = -kRounds; round < kRounds; ++round) {
    if (round == 0) warm = mallinfo().uordblks;
    for (const NDArray& array : bad) {
      try {
        predictor.Predict(array);
      } catch (const dmlc::Error&) {
        ++refusals;
      }
    }
  }
  Require(refusals == 2 * kRounds * 3, "every call is refused");
  std::cout << (mallinfo().uordblks - warm) / kRounds << std::endl;
}

// Prints how much the process grows over batches of 2 to 16 samples, after a batch of 1.
void ManyBatchSizes(const std::string& model) {
  inference::PredictorOptions options;
  options.threads = 1;
  const Predictor predictor(model, options);
  const NDArray all = Ramp(Shape(16, 3, 60, 60));
  predictor.Predict(all.Slice(0, 1));
  const long warm = Status("VmRSS:");
  for (index_t size = 2; size <= 16; ++size) predictor.Predict(all.Slice(0, size));
  std::cout << Status("VmRSS:") - warm << std::endl;
}

// main returns while threads make arrays and predict, and none of them catches anything.
void ExitWhilePredicting(const std::string& model) {
  inference::PredictorOptions options;
  options.threads = 1;
  options.concurrency = 3;
  const Predictor* const predictor = new Predictor(model, options);
  const Shape shape(InputOf(model).GetShape());
  static std::atomic<int> calls{0};
  for (int i = 0; i < 4; ++i) {
    std::thread([predictor, shape] {
      for (;; ++calls) Values(predictor->Predict(Ramp(shape)));
    }).detach();
  }
  while (calls < 20) usleep(1000);
}

// A static's destructor stops and joins a thread that is still predicting. The static is younger
// than those of the library, which therefore still works.
void JoinAtExit(const std::string& model) {
  const Predictor* const predictor = new Predictor(model);
  const Shape shape(InputOf(model).GetShape());
  predictor->Predict(Ramp(shape));
  static struct Worker {
    ~Worker() {
      usleep(50000);
      released = true;
      thread.join();
    }
    std::thread thread;
  } worker;
  worker.thread = std::thread([predictor, shape] {
    while (!released) predictor->Predict(Ramp(shape));
  });
}

void PrintEnvironment(const std::string&) {
  const char* const value = std::getenv("MXNET_MKLDNN_CACHE_NUM");
  std::cout << (value ? value : "unset") << std::endl;
}

void TooLate(const std::string& model) {
  const Predictor predictor(model);
  try {
    inference::EnableLowestLatency();
  } catch (const dmlc::Error& error) {
    std::cout << error.what() << std::endl;
  }
  Require(std::getenv("MXNET_ENGINE_TYPE") == nullptr, "the environment is as it was");
}

std::unique_ptr<Predictor> outlives_main;

void Global(const std::string& model) {
  outlives_main.reset(new Predictor(model));
  outlives_main->Predict(InputOf(model));
}

int main(int argc, char** argv) {
  alarm(200);
  if (argc > 3) inference::EnableLowestLatency();
  const std::map<std::string, void (*)(const std::string&)> scenarios = {
      {"thread-per-request", ThreadPerRequest},
      {"many-shapes", ManyShapes},
      {"fork", Fork},
      {"count-threads", CountThreads},
      {"beside-other-work", BesideOtherWork},
      {"beside-another-model", BesideAnotherModel},
      {"refused-calls", RefusedCalls},
      {"many-batch-sizes", ManyBatchSizes},
      {"exit-while-predicting", ExitWhilePredicting},
      {"join-at-exit", JoinAtExit},
      {"environment", PrintEnvironment},
      {"too-late", TooLate},
      {"global", Global},
      {"replan", Replan},
      {"race-to-start", RaceToStart}};
  scenarios.at(argv[1])(argv[2]);
}
