// Repeats the calls that models.py recorded, for all the models named, in one process. Prints a
// line for each: its name, its route, and the largest difference from Python's outputs. The first
// argument is the mode, which may hold "lowest-latency", "unfused", "crowded", "two-threads", and
// "beside-float32" for models whose recorded outputs are those of float32.
#include <mxnet-cpp/predictor.h>

#include <cmath>
#include <future>

using namespace mxnet::cpp;

typedef std::map<std::string, NDArray> Arrays;

// Relative to the largest value expected.
double Difference(const NDArray& actual, const NDArray& expected) {
  if (actual.GetShape() != expected.GetShape()) return INFINITY;
  if (actual.GetDType() != expected.GetDType()) return INFINITY;
  std::vector<float> got, wanted;
  actual.SyncCopyToCPU(&got);
  expected.SyncCopyToCPU(&wanted);
  double difference = 0, scale = 1e-30;
  for (size_t i = 0; i < got.size(); ++i) {
    if (std::isnan(got[i] - wanted[i])) return INFINITY;
    difference = std::fmax(difference, std::fabs(got[i] - wanted[i]));
    scale = std::fmax(scale, std::fabs(wanted[i]));
  }
  return difference / scale;
}

double Replay(const inference::Predictor& predictor, const Arrays& recorded) {
  double worst = 0;
  for (int call = 0; recorded.count(std::to_string(call) + "/out/0"); ++call) {
    const std::string prefix = std::to_string(call);
    Arrays inputs;
    for (const std::string& name : predictor.InputNames()) {
      inputs[name] = recorded.at(prefix + "/in/" + name);
    }
    const std::vector<NDArray> outputs = predictor.PredictAll(inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const NDArray& expected = recorded.at(prefix + "/out/" + std::to_string(i));
      worst = std::fmax(worst, Difference(outputs[i], expected));
    }
  }
  return worst;
}

const int kCrowd = 4, kRounds = 8;

double ReplayInACrowd(const inference::Predictor& predictor, const Arrays& recorded) {
  std::vector<std::future<double>> callers;
  for (int i = 0; i < kCrowd; ++i) {
    callers.push_back(std::async(std::launch::async, [&] {
      double worst = 0;
      for (int round = 0; round < kRounds; ++round) {
        worst = std::fmax(worst, Replay(predictor, recorded));
      }
      return worst;
    }));
  }
  double worst = 0;
  for (std::future<double>& caller : callers) worst = std::fmax(worst, caller.get());
  return worst;
}

int main(int argc, char** argv) {
  const std::string mode = argv[1];
  const auto has = [&](const char* word) { return mode.find(word) != std::string::npos; };
  if (has("lowest-latency")) inference::EnableLowestLatency();
  inference::PredictorOptions options;
  options.fuse = !has("unfused");
  options.threads = has("two-threads") ? 2 : 1;
  if (has("crowded")) options.concurrency = kCrowd;
  const auto replay = has("crowded") ? ReplayInACrowd : Replay;
  const std::string suffix = has("beside-float32") ? "-float32.params" : "-calls.params";
  std::vector<inference::Predictor> predictors;
  for (int i = 2; i < argc; ++i) {
    std::cout << argv[i] << '\t';
    try {
      predictors.emplace_back(argv[i], options);
      const double difference = replay(predictors.back(), NDArray::LoadToMap(argv[i] + suffix));
      std::cout << predictors.back().Route() << '\t' << difference << std::endl;
      if (has("crowded")) predictors.clear();  // Each keeps its lanes while it lives.
    } catch (const dmlc::Error& error) {
      std::cerr << argv[i] << ": " << error.what() << std::endl;
      std::cout << "failed\tinf" << std::endl;
    }
  }
}
