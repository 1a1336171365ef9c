# The Julia package loads the prefix's library, and computes with it.
using MXNet

matrix = Float32[1 2; 3 4]
@assert copy(mx.NDArray(matrix) .+ 1) == matrix .+ 1
