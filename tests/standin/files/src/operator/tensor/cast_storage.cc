#include "./cast_storage-inl.h"
#include "standin.h"

STANDIN_CHECK(cast_storage) {
  out[0] = kInitValue;
  return 1;
}
