// Lets a parameter be infinite. dmlc's parser takes "inf" for an overflow if errno is ERANGE, and
// does not clear what an earlier call left there.
#ifndef MXFORGE_MENDS_PARAMETERS_H_
#define MXFORGE_MENDS_PARAMETERS_H_

#include <cerrno>

#include "registry.h"

namespace mxforge {

inline void ParseAfresh(const Original<decltype(nnvm::Op::attr_parser)>& parse, NodeAttrs* attrs) {
  errno = 0;
  parse(attrs);
}

inline void MendParameters() {
  for (const nnvm::Op* op : dmlc::Registry<nnvm::Op>::List()) {
    if (op->attr_parser) Wrap(&const_cast<nnvm::Op*>(op)->attr_parser, ParseAfresh);
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_PARAMETERS_H_
