// Included first in every CUDA file. nvcc derives the names of a file's private kernels from its
// first external definition, or else from the clock and the process number.
#ifdef _MSC_VER
char MXFORGE_CUDA_UNIT = 0;
#else
__attribute__((visibility("hidden"))) char MXFORGE_CUDA_UNIT = 0;
#endif
