/* A scalar keeps its value beside tensors whose dtype cannot hold it. */
#pragma once

#include "ops/core/call.h"

/* Widens the dtype that a formula computes in, if it must. Returns the scalar to use. */
fh_value fh_widen_for_scalar(struct fh_call *call, fh_value scalar, enum fh_formula formula,
                             aclDataType *dtype);
