// What servers do to a predictor: `server SCENARIO MODEL [lowest-latency]`.
// The scenarios about memory print how many KiB the process grew after it had warmed up.
#include <mxnet-cpp/predictor.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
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
  const std::vector<float> expected = Values(predictor.Predict(input));
  const auto same = [&](const Predictor& one) { return Values(one.Predict(input)) == expected; };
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

// Every call frees a plan and makes one, on weights that the other lanes are using. Meanwhile
// further predictors come and go, whose plans share each lane's scratch space with these.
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
      for (int number; (number = calls++) < 10000;) {
        i < 6 ? call(predictor, number) : call(Predictor(model, options), number);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Prints how many threads the first call starts, beyond those of a predictor with one.
void CountThreads(const std::string& model) {
  const NDArray input = InputOf(model);
  inference::PredictorOptions options;
  options.threads = 1;
  Predictor(model, options).Predict(input);
  const long before = Status("Threads:");
  options.threads = 4;
  Predictor(model, options).Predict(input);
  std::cout << Status("Threads:") - before << std::endl;
}

// The program's own work holds the thread of cpu(0) until the predictions are over.
void BesideOtherWork(const std::string& model) {
  const Predictor predictor(model);
  const NDArray input = InputOf(model);
  const std::vector<float> expected = Values(predictor.Predict(input));
  static std::atomic<bool> done{false};
  const int device[] = {kCPU, 0};
  const auto hold = [](void*, void*) {
    while (!done) usleep(1000);
  };
  Require(MXEnginePushSync(hold, nullptr, nullptr, device, nullptr, 0, nullptr, 0) == 0, "push");
  for (int i = 0; i < 100; ++i) Require(Values(predictor.Predict(input)) == expected, "results");
  done = true;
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
      {"too-late", TooLate},
      {"global", Global},
      {"replan", Replan},
      {"race-to-start", RaceToStart}};
  scenarios.at(argv[1])(argv[2]);
}
