/* Prints "0 2": a ReLU run through the C predict API, whose header comes first. */
#include <mxnet/c_predict_api.h>

#include <stdio.h>

static const char kGraph[] =
    "{\"nodes\": [{\"op\": \"null\", \"name\": \"data\", \"inputs\": []},"
    " {\"op\": \"relu\", \"name\": \"relu\", \"inputs\": [[0, 0, 0]]}],"
    " \"arg_nodes\": [0], \"heads\": [[1, 0, 0]],"
    " \"attrs\": {\"mxnet_version\": [\"int\", 10700]}}";

int main(void) {
  /* A parameter file without parameters: its magic number, a reserved word, two empty lists. */
  const uint64_t parameters[] = {0x112, 0, 0, 0};
  const char* names[] = {"data"};
  const uint32_t offsets[] = {0, 1}, shape[] = {2};
  float values[] = {-1, 2};
  PredictorHandle predictor;
  if (MXPredCreate(kGraph, parameters, sizeof parameters, 1, 0, 1, names, offsets, shape,
                   &predictor) ||
      MXPredSetInput(predictor, "data", values, 2) || MXPredForward(predictor) ||
      MXPredGetOutput(predictor, 0, values, 2) || MXPredFree(predictor)) {
    puts(MXGetLastError());
    return 1;
  }
  printf("%g %g\n", values[0], values[1]);
  return 0;
}
