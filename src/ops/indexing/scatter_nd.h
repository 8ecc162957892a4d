#pragma once

#include "ops/core/call.h"

/* Checks the three, and updates `target`. The last axis of `indices` holds coordinates. */
int fh_scatter_nd(struct fh_call *call, fh_value target, fh_value indices, fh_value updates,
                  bool adds);
