// libmxnet-predictor.a: the definitions that predictor.h leaves out under MXNET_CPP_PRECOMPILED.
#ifndef MXNET_CPP_PRECOMPILED
#define MXNET_CPP_PRECOMPILED
#endif
// The program's own inclusion of predictor.h decides whether variables are set.
#ifndef MXNET_CPP_NO_SETENV
#define MXNET_CPP_NO_SETENV
#endif

#include "predictor.hpp"
