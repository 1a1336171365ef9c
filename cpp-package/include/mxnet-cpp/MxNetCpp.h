/// \file
/// The whole C++ frontend of MXNet 1.x. Link with -lmxnet.
///
/// The headers that add to that interface, such as op_nd.h and predictor.h, are included
/// separately.
#ifndef MXNET_CPP_MXNETCPP_H_
#define MXNET_CPP_MXNETCPP_H_

// <windows.h> makes macros of these two.
#pragma push_macro("max")
#pragma push_macro("min")
#undef max
#undef min

// Programs use these without including them.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/contrib.h"
#include "mxnet-cpp/executor.h"
#include "mxnet-cpp/initializer.h"
#include "mxnet-cpp/io.h"
#include "mxnet-cpp/kvstore.h"
#include "mxnet-cpp/lr_scheduler.h"
#include "mxnet-cpp/metric.h"
#include "mxnet-cpp/monitor.h"
#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/op.h"
#include "mxnet-cpp/op_map.h"
#include "mxnet-cpp/op_suppl.h"
#include "mxnet-cpp/op_util.h"
#include "mxnet-cpp/operator.h"
#include "mxnet-cpp/optimizer.h"
#include "mxnet-cpp/shape.h"
#include "mxnet-cpp/symbol.h"

#pragma pop_macro("min")
#pragma pop_macro("max")

#endif  // MXNET_CPP_MXNETCPP_H_
