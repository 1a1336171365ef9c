// This resolves only from an include folder two levels below the root, such as 3rdparty/mshadow.
#include "../../src/operator/tensor/init_op.h"
