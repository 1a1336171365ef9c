// For ThreadSanitizer: threads share predictors of every route, and load and destroy others.
#include <mxnet-cpp/predictor.h>

#include <thread>

using namespace mxnet::cpp;
using inference::Predictor;

void Call(const Predictor& predictor, const Shape& shape) {
  const std::vector<float> input(shape.Size(), 1);
  std::vector<float> output(1000);
  try {
    predictor.PredictInto(input.data(), shape, output.data(), output.size());
    predictor.Predict(NDArray(input, shape, Context::cpu()));
    predictor.Outputs();
  } catch (const dmlc::Error& error) {
    if (std::string(error.what()).find("Shape mismatch") != 0) throw;
  }
}

int main() {
  inference::PredictorOptions narrow;
  narrow.threads = 1;
  narrow.concurrency = 2;
  narrow.max_plans = 1;
  inference::PredictorOptions wide = narrow;
  wide.threads = 2;
  const Predictor planned("any-size", narrow), general("mask", narrow), sliced("residual", wide);
  std::vector<std::thread> threads;
  for (index_t i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      for (index_t round = 0; round < 3; ++round) {
        Call(planned, Shape(1, 3, 8, 8 + (i + round) % 2));
        Call(planned, Shape(1, 4, 8, 8));
        Call(general, Shape(9, 5));
        Call(sliced, Shape(2 + 2 * (i % 2), 3, 60, 60));
        Call(Predictor("folded", narrow), Shape(1, 5));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::cout << "finished" << std::endl;
}
