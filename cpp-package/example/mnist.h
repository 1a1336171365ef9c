// Finding and reading data in the format of MNIST and Fashion-MNIST.
#ifndef MXNET_EXAMPLE_MNIST_H_
#define MXNET_EXAMPLE_MNIST_H_

#include <fstream>

#include "training.h"

namespace example {

// One file of bytes: images (rank 3) or labels (rank 1). `part` is "train" or "t10k".
struct IdxFile {
  IdxFile(const std::string& folder, const std::string& part, size_t rank);

  // Images get shape (N, 1, height, width) and values from 0 to 1, just as from MNISTIter.
  mx::NDArray Read() const;

  std::string path;
  std::vector<mx_uint> shape;
};

struct MnistFiles {
  MnistFiles(const std::string& folder, const std::string& part, int batch_size);

  IdxFile images, labels;
};

using MnistReader = std::shared_ptr<mx::DataIter> (*)(const MnistFiles&, int batch_size);

// Through the library's own iterator.
std::shared_ptr<mx::DataIter> ReadWithMnistIter(const MnistFiles& files, int batch_size);
// Through arrays of our own: the pattern for data in any other format.
std::shared_ptr<mx::DataIter> ReadIntoArrays(const MnistFiles& files, int batch_size);

// The whole of main() for an example that trains `network()` on such data.
int TrainOnMnist(int argc, char** argv, Program program, Settings settings,
                 const std::function<mx::Symbol()>& network, MnistReader read = ReadWithMnistIter);
// The same for a network that was designed for photographs. It gets the images enlarged.
int TrainOnEnlargedMnist(int argc, char** argv, Program program,
                         mx::Symbol (*network)(mx::Symbol images));

}  // namespace example

#ifndef MXNET_EXAMPLE_LINKS_SHARED  // See shared/all.cpp.
#include "shared/mnist.hpp"
#endif

#endif  // MXNET_EXAMPLE_MNIST_H_
