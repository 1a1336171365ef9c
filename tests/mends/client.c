/* Prints what the C predict API makes of a network with an infinite parameter, in which a
 * convolution's result is read twice. */
#include <errno.h>
#include <mxnet/c_api.h>
#include <mxnet/c_predict_api.h>
#include <stdio.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char* kNetwork = JSON({
  "nodes": [
    {"op": "null", "name": "x", "inputs": []},
    {"op": "null", "name": "w", "inputs": []},
    {"op": "Convolution", "name": "y", "inputs": [[0, 0, 0], [1, 0, 0]],
     "attrs": {"kernel": "(1, 1)", "num_filter": "1", "no_bias": "True"}},
    {"op": "clip", "name": "positive", "inputs": [[2, 0, 0]],
     "attrs": {"a_min": "0", "a_max": "inf"}},
    {"op": "elemwise_add", "name": "sum", "inputs": [[3, 0, 0], [2, 0, 0]]}],
  "arg_nodes": [0, 1],
  "heads": [[4, 0, 0]],
  "attrs": {"mxnet_version": ["int", 10901]}});
/* clang-format on */

int main(int argc, char** argv) {
  const char* names[] = {"x", "w"};
  const uint32_t shape_starts[] = {0, 4, 8}, shapes[] = {1, 1, 2, 1, 1, 1, 1, 1};
  const uint64_t empty_file[] = {0x112, 0, 0, 0};
  const float x[] = {-3, 5};
  float weight, y[2];
  PredictorHandle model;
  errno = argc > 1 && argv[1][0] == 'E' ? ERANGE : 0;
  if (MXPredCreate(kNetwork, empty_file, sizeof empty_file, 1, 0, 2, names, shape_starts, shapes,
                   &model) != 0) {
    return puts(MXGetLastError()) < 0;
  }
  for (weight = 1; weight <= 2; ++weight) {
    if (MXPredSetInput(model, "x", x, 2) || MXPredSetInput(model, "w", &weight, 1) ||
        MXPredForward(model) || MXPredGetOutput(model, 0, y, 2)) {
      return 1;
    }
    printf("%g %g ", y[0], y[1]);
  }
  return MXPredFree(model);
}
