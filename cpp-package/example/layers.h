// Building blocks of the examples' networks.
#ifndef MXNET_EXAMPLE_LAYERS_H_
#define MXNET_EXAMPLE_LAYERS_H_

#include <mxnet-cpp/op.h>
#include <mxnet-cpp/op_suppl.h>

#include <string>
#include <vector>

namespace example {

using namespace mxnet::cpp;

Symbol Dense(const std::string& name, Symbol x, int units);
Symbol Relu(Symbol x);
// Padded, so that only the stride shrinks the image.
Symbol Conv(const std::string& name, Symbol x, int filters, int size, int stride = 1);
Symbol ConvBN(const std::string& name, Symbol x, int filters, int size, int stride = 1);
Symbol Pool(Symbol x, int size, int stride, PoolingPoolType type = PoolingPoolType::kMax);
Symbol GlobalAverage(Symbol x);
Symbol Classifier(Symbol features, int classes = 10);

Symbol Mlp(const std::vector<int>& hidden_units, int classes = 10);
Symbol LeNet();

}  // namespace example

#ifndef MXNET_EXAMPLE_LINKS_SHARED  // See shared/all.cpp.
#include "shared/layers.hpp"
#endif

#endif  // MXNET_EXAMPLE_LAYERS_H_
