// What the mends link to, but never call in the stand-in. A new mend may need another line here.
#include <mxnet/ndarray.h>

#include <cstdlib>

namespace mxnet {

Engine* Engine::Get() { std::abort(); }
std::shared_ptr<Engine> Engine::_GetSharedRef() { std::abort(); }
Storage* Storage::Get() { std::abort(); }
std::shared_ptr<Storage> Storage::_GetSharedRef() { std::abort(); }
NDArray::Chunk::~Chunk() { std::abort(); }
void NDArray::SetTBlob() const { std::abort(); }

#if MXNET_USE_CUDA
void Context::CudaLibChecks() { std::abort(); }
#endif
#if MXNET_USE_CUDNN
void Context::CuDNNLibChecks() { std::abort(); }
#endif

#if MXNET_USE_MKLDNN
bool NDArray::Chunk::IsMKLDNN() const { std::abort(); }
void NDArray::InvalidateMKLDNNData() { std::abort(); }
NDArray NDArray::Reorder2Default() const { std::abort(); }
#endif

}  // namespace mxnet
