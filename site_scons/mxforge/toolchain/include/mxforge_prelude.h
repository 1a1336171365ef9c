// What pch=true precompiles.
#include <mxnet/base.h>
