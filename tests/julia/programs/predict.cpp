// Prints the scores that the predictor gives, with a checkpoint, to the file `pictures`.
#include <mxnet-cpp/predictor.h>

#include <fstream>
#include <iostream>
#include <vector>

using namespace mxnet::cpp;

int main(int, char** argv) {
  const Shape shape(12, 3, 10, 14);
  std::vector<float> pixels(shape.Size());
  std::ifstream file("pictures", std::ios::binary);
  file.read(reinterpret_cast<char*>(pixels.data()), pixels.size() * sizeof(float));

  const inference::Predictor predictor(argv[1]);
  std::vector<float> scores;
  predictor.Predict(NDArray(pixels, shape, Context::cpu())).SyncCopyToCPU(&scores);
  for (const float score : scores) std::cout << score << '\n';
}
