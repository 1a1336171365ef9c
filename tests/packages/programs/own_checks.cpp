// Uses dmlc's CHECK without mxnet-cpp, then makes the library's own checks fail.
#include <dmlc/logging.h>
#include <mxnet/c_api.h>

int main() {
  const uint32_t shape[] = {2};
  float values[3] = {};
  NDArrayHandle array;
  CHECK_EQ(MXNDArrayCreateEx(shape, 1, 1, 0, 0, 0, &array), 0);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    refused += MXNDArraySyncCopyFromCPU(array, values, 3) != 0;
  }
  std::cout << refused << " refused\n";
  return MXNDArrayFree(array);
}
