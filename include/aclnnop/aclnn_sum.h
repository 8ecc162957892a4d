/* Foothill does not have this operator. Programs include its header without calling it. */
#ifndef FOOTHILL_ACLNN_SUM_H
#define FOOTHILL_ACLNN_SUM_H

#include "../aclnn/aclnn_base.h"

#endif
