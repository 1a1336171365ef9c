// Prints 6, from an array that libmxnet made, read through its own C++ class.
#include <mxnet/c_api.h>
#include <mxnet/ndarray.h>

int main() {
  const uint32_t shape[] = {2, 3};
  NDArrayHandle handle;
  if (MXNDArrayCreateEx(shape, 2, 1, 0, 0, 0, &handle) != 0) return 1;
  std::cout << static_cast<mxnet::NDArray*>(handle)->shape().Size() << "\n";
  return MXNDArrayFree(handle);
}
