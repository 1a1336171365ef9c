// Multiplies two matrices and checks the product.
#include <cstdio>
#include <vector>

#include "mxnet-cpp/MxNetCpp.h"

int main() {
  using namespace mxnet::cpp;
  const std::vector<float> left = {1, 2, 3, 4, 5, 6}, right = {7, 8, 9, 10, 11, 12};
  const NDArray a(left, Shape(2, 3), Context::cpu()), b(right, Shape(3, 2), Context::cpu());

  std::vector<float> product(4);
  Operator("dot")(a, b).Invoke().at(0).SyncCopyToCPU(product.data(), product.size());
  std::printf("%g %g\n%g %g\n", product[0], product[1], product[2], product[3]);
  return product == std::vector<float>{58, 64, 139, 154} ? 0 : 1;
}
