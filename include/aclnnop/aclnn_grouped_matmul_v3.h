/* Foothill does not have this operator. Programs include its header without calling it. */
#ifndef FOOTHILL_ACLNN_GROUPED_MATMUL_V3_H
#define FOOTHILL_ACLNN_GROUPED_MATMUL_V3_H

#include "../aclnn/aclnn_base.h"

#endif
