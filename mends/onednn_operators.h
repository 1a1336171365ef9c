// Operators whose oneDNN kernels go wrong for some ranks, options or gradient requests.
#ifndef MXFORGE_MENDS_ONEDNN_OPERATORS_H_
#define MXFORGE_MENDS_ONEDNN_OPERATORS_H_

#include "registry.h"

namespace mxforge {

inline void MendOneDnnOperators() {}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_ONEDNN_OPERATORS_H_
