#include <tvm/runtime/packed_func.h>

#include "standin.h"

STANDIN_CHECK(tvm_bridge) {
  out[0] = tvm::runtime::kHeaderFound;
  return 1;
}
