// libmxnet-predictor.a: the definitions that predictor.h leaves out under MXNET_CPP_PRECOMPILED.
#ifndef MXNET_CPP_PRECOMPILED
#define MXNET_CPP_PRECOMPILED
#endif

#include "mxnet-cpp/predictor.hpp"
