// MXNet has several namespaces named cuda besides mshadow's. This is the one that others use.
#ifndef STANDIN_CUDA_UTILS_H_
#define STANDIN_CUDA_UTILS_H_

namespace mxnet {
namespace common {
namespace cuda {

constexpr int kWarpSize = 32;

}  // namespace cuda
}  // namespace common
}  // namespace mxnet

#endif  // STANDIN_CUDA_UTILS_H_
