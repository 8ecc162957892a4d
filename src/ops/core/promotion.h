/* Which dtype an operator computes in, and which it may write. */
#pragma once

#include "ops/core/call.h"

/* Checks the inputs against the operator's list, and finds their common dtype. Absent ones are
 * skipped, and a scalar widens only a tensor of a lower category. */
int fh_promote(const struct fh_call *call, struct fh_list inputs, aclDataType *dtype);

/* Promotes *dtype with one more tensor. */
int fh_promote_with(fh_value tensor, aclDataType *dtype);

/* No value may convert to a lower category by itself: bool, integer, floating, complex. */
int fh_check_convertible(const char *name, aclDataType from, const char *target, aclDataType to);

int fh_check_alpha(const struct fh_call *call, fh_value alpha, aclDataType dtype);

/* The output has a dtype that the operator may write, and that `result` converts to. */
int fh_check_result(const struct fh_call *call, fh_value out, aclDataType result);

static inline aclDataType fh_floating_dtype(aclDataType dtype)
{
    return fh_dtype_in(dtype, FH_INEXACT) ? dtype : ACL_FLOAT;
}
