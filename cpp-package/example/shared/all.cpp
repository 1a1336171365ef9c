// All the code that the examples share, for a build that makes several of them.
//
// An example compiles alone, because its headers bring their definitions. To compile those only
// once, build each example with -DMXNET_EXAMPLE_LINKS_SHARED and link it with this file.
#undef MXNET_EXAMPLE_LINKS_SHARED

#include "../csv.h"
#include "../layers.h"
#include "../mnist.h"
