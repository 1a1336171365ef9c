/* Prints 11, from a matrix product in libmxnet. With an argument, it then crashes. */
#include <mxnet/c_api.h>
#include <nnvm/c_api.h>
#include <signal.h>
#include <stdio.h>

int main(int count, char** words) {
  const uint32_t shape[] = {1, 2};
  const float values[][2] = {{1, 2}, {3, 4}};
  const char *key = "transpose_b", *value = "True";
  NDArrayHandle inputs[2], *outputs = NULL;
  OpHandle product;
  int output_count = 0;
  float result;
  for (int i = 0; i < 2; ++i) {
    if (MXNDArrayCreateEx(shape, 2, 1, 0, 0, 0, &inputs[i])) return 1;
    if (MXNDArraySyncCopyFromCPU(inputs[i], values[i], 2)) return 2;
  }
  if (NNGetOpHandle("linalg_gemm2", &product)) return 3;
  if (MXImperativeInvoke(product, 2, inputs, &output_count, &outputs, 1, &key, &value)) return 4;
  if (MXNDArraySyncCopyToCPU(outputs[0], &result, 1)) return 5;
  printf("%g\n", result);
  if (count > 1) raise(SIGSEGV);
  return MXNotifyShutdown();
}
