// A multilayer perceptron that learns to tell three interleaved spirals apart. It needs no files.
#include <cmath>
#include <random>

#include "layers.h"
#include "training.h"

using namespace example;

const int kArms = 3;

std::shared_ptr<DataIter> Spirals(int count, int batch_size, std::mt19937* random) {
  std::uniform_real_distribution<float> distance(0.1f, 1);
  std::normal_distribution<float> noise(0, 0.15f);
  std::vector<float> points, arms;
  for (int i = 0; i < count; ++i) {
    const float arm = static_cast<float>(i % kArms);
    const float radius = distance(*random);
    const float angle = 6.2832f * (arm / kArms + radius) + noise(*random);
    points.insert(points.end(), {radius * std::cos(angle), radius * std::sin(angle)});
    arms.push_back(arm);
  }
  return Batches(NDArray(points, Shape(count, 2), Context::cpu()), NDArray(arms), batch_size);
}

int main(int argc, char** argv) {
  Program program("Trains a multilayer perceptron on points that it makes up.");
  Settings settings;
  settings.learning_rate = 0.01f;
  settings.AddOptions(&program);
  return program.Run(argc, argv, [&] {
    Trainer trainer(settings);
    std::mt19937 random(settings.seed);
    trainer.Fit(Mlp({64, 64}, kArms), {Spirals(6000, settings.batch_size, &random),
                                       Spirals(1000, settings.batch_size, &random)});
  });
}
