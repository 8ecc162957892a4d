/* Foothill does not have this operator. Programs include its header without calling it. */
#ifndef FOOTHILL_ACLNN_RECURRENT_GATED_DELTA_RULE_H
#define FOOTHILL_ACLNN_RECURRENT_GATED_DELTA_RULE_H

#include "../aclnn/aclnn_base.h"

#endif
