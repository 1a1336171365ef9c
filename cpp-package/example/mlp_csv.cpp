// A multilayer perceptron on MNIST in CSV files, which the library's CSVIter streams from disk.
#include "layers.h"
#include "training.h"

using namespace example;

const int kColumns = 1 + 28 * 28;

const char* const kHowToGetCsv = R"(Give --data a folder with mnist_train.csv and mnist_test.csv.
Each line holds a label and 784 pixels from 0 to 255, and there is no header. To convert MNIST's
unpacked train files (and likewise its t10k files, into mnist_test.csv):
  od -An -v -tu1 -j8 -w1 train-labels-idx1-ubyte > labels.txt
  od -An -v -tu1 -j16 -w784 train-images-idx3-ubyte | paste -d' ' labels.txt - |
    sed -E 's/^ +//; s/ +/,/g' > mnist_train.csv)";

// CSVIter takes labels from a second file. Ours are the first column, so we split each batch.
class LabelledRows : public MXDataIter {
 public:
  LabelledRows(const std::string& path, int batch_size) : MXDataIter("CSVIter") {
    CheckFirstLine(path);
    SetParam("data_csv", path).SetParam("data_shape", Shape(kColumns));
    SetParam("batch_size", batch_size).SetParam("round_batch", false).CreateDataIter();
  }

  bool Next() override { return MXDataIter::Next() && GetPadNum() == 0; }
  NDArray GetData() override { return Columns(1, kColumns) / 256; }
  NDArray GetLabel() override { return Columns(0, 1).Reshape(Shape(-1)); }

 private:
  NDArray Columns(int begin, int end) {
    return Operator("slice_axis")(MXDataIter::GetData(), /*axis=*/1, begin, end).Invoke()[0];
  }

  static void CheckFirstLine(const std::string& path) {
    std::string line;
    const auto refuse = [&](const std::string& problem) {
      throw std::runtime_error(path + ' ' + problem + ".\n" + kHowToGetCsv);
    };
    if (!std::getline(std::ifstream(path), line)) refuse("is missing or empty");
    if (line.find("label") != line.npos) refuse("has a header: delete its first line");
    if (std::count(line.begin(), line.end(), ',') != kColumns - 1 || line.find('\0') != line.npos) {
      refuse("is not ASCII text with 785 columns, separated by commas");
    }
  }
};

int main(int argc, char** argv) {
  Program program("Trains a multilayer perceptron on MNIST in CSV files.");
  std::string folder = "data";
  program.Option("--data", &folder, "folder with mnist_train.csv and mnist_test.csv");
  Settings settings;
  settings.AddOptions(&program);
  return program.Run(argc, argv, [&] {
    Trainer trainer(settings);
    trainer.Fit(Mlp({128, 64}),
                {std::make_shared<LabelledRows>(folder + "/mnist_train.csv", settings.batch_size),
                 std::make_shared<LabelledRows>(folder + "/mnist_test.csv", settings.batch_size)});
  });
}
