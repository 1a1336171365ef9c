// Definitions for mnist.h.
#include <mxnet-cpp/operator.h>

#include "../mnist.h"

namespace example {

const char* const kHowToGetMnist =
    "Give --data a folder with the four unpacked files of MNIST or Fashion-MNIST, such as\n"
    "train-images-idx3-ubyte. On Debian or Ubuntu:\n"
    "  apt-get install dataset-fashion-mnist\n"
    "  mkdir data && cp /usr/share/datasets/fashion-mnist/*.gz data && gunzip data/*.gz";

IdxFile::IdxFile(const std::string& folder, const std::string& part, size_t rank) {
  const std::string stem = folder + '/' + part + (rank == 3 ? "-images" : "-labels");
  const std::string ending = "idx" + std::to_string(rank) + "-ubyte";
  path = stem + (std::ifstream(stem + '.' + ending) ? '.' : '-') + ending;
  std::ifstream in(path, std::ios::binary | std::ios::ate);
  if (!in) {
    const bool packed = std::ifstream(path + ".gz").good();
    throw std::runtime_error("cannot open " + path + (packed ? ": gunzip it first.\n" : ".\n") +
                             kHowToGetMnist);
  }
  const double file_size = static_cast<double>(in.tellg());
  const auto next_word = [&in] {
    mx_uint word = 0;
    for (int i = 0; i < 4; ++i) word = word << 8 | (in.get() & 0xFF);
    return word;
  };
  in.seekg(0);
  const mx_uint magic = next_word();
  double size = 1;
  for (size_t axis = 0; axis < rank; ++axis) size *= *shape.insert(shape.end(), next_word());
  if (magic != 0x800 + rank || size == 0 || file_size != size + 4 * (1 + rank)) {
    throw std::runtime_error(path + " is cut off, or is not in MNIST's format.\n" + kHowToGetMnist);
  }
}

mx::NDArray IdxFile::Read() const {
  mx::Shape extents(shape);
  std::vector<char> bytes(extents.Size());
  std::ifstream in(path, std::ios::binary);
  in.ignore(4 * (1 + extents.ndim())).read(bytes.data(), bytes.size());
  const bool images = shape.size() == 3;
  std::vector<mx_float> values(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) values[i] = (bytes[i] & 0xFF) / (images ? 256.f : 1);
  if (images) extents = mx::Shape(shape[0], 1, shape[1], shape[2]);
  return mx::NDArray(values, extents, mx::Context::cpu());
}

MnistFiles::MnistFiles(const std::string& folder, const std::string& part, int batch_size)
    : images(folder, part, 3), labels(folder, part, 1) {
  if (images.shape[0] != labels.shape[0]) {
    throw std::runtime_error(images.path + " and " + labels.path + " differ in their counts");
  }
  if (images.shape[0] < static_cast<mx_uint>(batch_size)) {
    throw std::runtime_error(images.path + " has too few samples; try a smaller --batch-size");
  }
}

std::shared_ptr<mx::DataIter> ReadWithMnistIter(const MnistFiles& files, int batch_size) {
  return std::make_shared<mx::MXDataIter>(mx::MXDataIter("MNISTIter")
                                              .SetParam("image", files.images.path)
                                              .SetParam("label", files.labels.path)
                                              .SetParam("batch_size", batch_size)
                                              .SetParam("silent", true)
                                              .CreateDataIter());
}

std::shared_ptr<mx::DataIter> ReadIntoArrays(const MnistFiles& files, int batch_size) {
  return Batches(files.images.Read(), files.labels.Read(), batch_size);
}

int TrainOnMnist(int argc, char** argv, Program program, Settings settings,
                 const std::function<mx::Symbol()>& network, MnistReader read) {
  std::string folder = "data";
  program.Option("--data", &folder, "folder with MNIST or Fashion-MNIST");
  settings.AddOptions(&program);
  return program.Run(argc, argv, [&] {
    Trainer trainer(settings);
    const MnistFiles train(folder, "train", settings.batch_size);
    const MnistFiles test(folder, "t10k", settings.batch_size);
    trainer.Fit(network(), {read(train, settings.batch_size), read(test, settings.batch_size)});
  });
}

int TrainOnEnlargedMnist(int argc, char** argv, Program program,
                         mx::Symbol (*network)(mx::Symbol images)) {
  int size = 224;
  program.Option("--image-size", &size, "enlarge the images to this many pixels", 28);
  Settings settings;
  settings.batch_size = 32;
  settings.learning_rate = 0.0003f;
  return TrainOnMnist(argc, argv, program, settings, [&] {
    return network(mx::Operator("_contrib_BilinearResize2D")
                       .SetParam("height", size)
                       .SetParam("width", size)(mx::Symbol("data"))
                       .CreateSymbol("enlarged"));
  });
}

}  // namespace example
