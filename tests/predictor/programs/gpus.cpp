// Predictors on simulated GPUs: `gpus SCENARIO`. Their matrix products give true values.
#include <dlfcn.h>
#include <mxnet-cpp/operator.h>
#include <mxnet-cpp/predictor.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

using namespace mxnet::cpp;
using inference::Predictor;

Predictor Doubler(const Context& context) {
  inference::PredictorOptions options;
  options.concurrency = 1;
  const Symbol net = Operator("dot")(Symbol("data"), Symbol("w")).CreateSymbol();
  return Predictor(net, {{"w", NDArray({2}, Shape(1, 1), Context::cpu())}}, context, options);
}

float Doubled(const Predictor& predictor, float input) {
  float output = 0;
  predictor.PredictInto(&input, Shape(1, 1), &output, 1);
  return output;
}

template <typename Action>
void PrintError(Action action) {
  try {
    action();
  } catch (const dmlc::Error& error) {
    std::cout << error.what() << std::endl;
  }
}

// The second model has no weights to copy.
void Absent() {
  PrintError([] { Doubler(Context::gpu(1)); });
  PrintError([] { Predictor(Symbol("data") + 1, {}, Context::gpu(1)); });
  std::cout << Doubled(Doubler(Context::cpu()), 3) << std::endl;
}

// Prints each predictor's result, and the most products that ran at once.
void SideBySide() {
  std::vector<Predictor> predictors;
  for (int i = 0; i < 4; ++i) predictors.push_back(Doubler(Context::gpu(i)));
  std::vector<std::future<float>> results;
  for (size_t i = 0; i < predictors.size(); ++i) {
    results.push_back(std::async(std::launch::async, [&, i] {
      Doubled(predictors[i], 0);
      return Doubled(predictors[i], static_cast<float>(i));
    }));
  }
  for (std::future<float>& result : results) std::cout << result.get() << ' ';
  void* const most_at_once = dlsym(RTLD_DEFAULT, "simulated_most_products_at_once");
  std::cout << reinterpret_cast<int (*)()>(most_at_once)() << std::endl;
}

void Arrays() {
  const Predictor predictor = Doubler(Context::gpu(1));
  for (const Context& place : {Context::cpu(), Context::gpu(0), Context::gpu(1)}) {
    const NDArray input({3}, Shape(1, 1), place);
    const NDArray fresh = predictor.Predict(input);
    NDArray given(Shape(1, 1), place);
    predictor.PredictInto(input, &given);
    std::cout << fresh.GetContext().GetDeviceId() << fresh << given
              << Doubler(Context::cpu()).Predict(input) << std::endl;
  }
}

// The child tries the predictor, destroys it, tries a new one, and falls back to the CPU.
void Forked() {
  Predictor predictor = Doubler(Context::gpu(0));
  Doubled(predictor, 1);
  const pid_t child = fork();
  if (child == 0) {
    PrintError([&] { Doubled(predictor, 1); });
    PrintError([] { Doubler(Context::gpu(0)); });
    predictor = Doubler(Context::cpu());
    std::cout << Doubled(predictor, 2) << std::endl;
    _exit(0);
  }
  int status = 1;
  waitpid(child, &status, 0);
  std::cout << status << ' ' << Doubled(predictor, 3) << std::endl;
}

int main(int, char** argv) {
  const std::map<std::string, void (*)()> scenarios = {
      {"absent", Absent}, {"side-by-side", SideBySide}, {"arrays", Arrays}, {"forked", Forked}};
  scenarios.at(argv[1])();
}
