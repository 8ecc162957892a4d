/* Places for the values that one step passes to another. Those that are never alive together share
 * a part of the workspace. */
#pragma once

#include "ops/core/call.h"

/* Once the steps are all there. Moves each temporary operand to its place. */
void fh_place_temporaries(struct fh_call *call);
