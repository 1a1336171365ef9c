// Classifies MNIST's test images with an exported model, from several threads at once.
#include <mxnet-cpp/predictor.h>

#include <future>

#include "mnist.h"

using namespace example;
using namespace mxnet::cpp;

const char* const kHowToGetModel =
    "Give --model the prefix of a model that takes images of shape (N, 1, 28, 28). Make one with\n"
    "  mxnet-example-lenet --epochs 1 --save model\n"
    "or in Python, from a hybridized Gluon network that has run once: net.export(\"model\")";

// Returns how many of the images [begin, end) the model gets right.
int CountCorrect(const inference::Predictor& predictor, const NDArray& images,
                 const NDArray& labels, mx_uint begin, mx_uint end, mx_uint batch_size) {
  int correct = 0;
  for (mx_uint first = begin; first < end; first += batch_size) {
    const mx_uint last = (std::min)(first + batch_size, end);
    const NDArray scores = predictor.Predict(images.Slice(first, last));
    const NDArray classes = scores.ArgmaxChannel().Copy(Context::cpu());
    for (mx_uint i = first; i < last; ++i) correct += classes.At(i - first) == labels.At(i);
  }
  std::printf("images %u to %u: %d correct\n", begin, end - 1, correct);
  return correct;
}

int main(int argc, char** argv) {
  Program program("Scores an exported model on MNIST's test images.");
  std::string model = "model", folder = "data", device_name = "cpu";
  int epoch = 0, batch_size = 100, threads = 2;
  program.Option("--model", &model, "read PREFIX-symbol.json and PREFIX-EPOCH.params");
  program.Option("--epoch", &epoch, "the number in the name of the parameter file", 0);
  program.Option("--data", &folder, "folder with MNIST or Fashion-MNIST");
  program.Option("--device", &device_name, "cpu, gpu or gpu:N");
  program.Option("--batch-size", &batch_size, "images in a call");
  program.Option("--threads", &threads, "threads that share the predictor");
  return program.Run(argc, argv, [&] {
    const Context device = FindDevice(device_name);
    if (!std::ifstream(model + "-symbol.json")) {
      throw std::runtime_error("cannot open " + model + "-symbol.json.\n" + kHowToGetModel);
    }
    const inference::Predictor predictor(model, epoch, device);
    const MnistFiles files(folder, "t10k", 1);
    const NDArray images = files.images.Read(), labels = files.labels.Read();

    const mx_uint count = files.labels.shape[0];
    const mx_uint share = (count - 1) / threads + 1;
    std::vector<std::future<int>> results;
    for (mx_uint begin = 0; begin < count; begin += share) {
      results.push_back(std::async(std::launch::async, CountCorrect, std::cref(predictor), images,
                                   labels, begin, (std::min)(begin + share, count), batch_size));
    }
    double correct = 0;
    for (std::future<int>& result : results) correct += result.get();
    std::printf("test accuracy %.4f\n", correct / count);
  });
}
