// Prints the MiB that are still allocated after work that should leave nothing behind.
#include <malloc.h>
#include <mxnet-cpp/image.h>

#include <iostream>
#include <thread>

using namespace mxnet::cpp;

long AllocatedMib() {
  NDArray::WaitAll();
  const struct mallinfo usage = mallinfo();
  return (long{usage.uordblks} + usage.hblkhd) >> 20;
}

void Request() {
  const NDArray picture = image::ResizeShorter(image::ReadUpright("picture.jpg"), 24);
  image::Normalize(image::ToBatch(image::CenterCrop(picture, 20, 20)), {0.5}, {0.25}).WaitToRead();
}

int main() {
  std::thread(Request).join();
  long before = AllocatedMib();
  for (int i = 0; i < 40; ++i) std::thread(Request).join();
  std::cout << "requests " << AllocatedMib() - before << '\n';

  const NDArray large = typed::Zeros({32 << 20}, typed::DType::kUint8);
  before = AllocatedMib();
  NDArray::Save("/dev/null", std::vector<NDArray>{large});
  std::cout << "saving " << AllocatedMib() - before << '\n';
}
