/* For operators that are expressions of many formulas, all in one floating dtype. */
#pragma once

#include "ops/core/pointwise.h"

/* These use the `call` and the `dtype` that are in scope. */
#define FH_OF(formula, ...) fh_map(call, FH_##formula, dtype, __VA_ARGS__)
#define FH_NUMBER(number) fh_double(call, number)

/* The op info of such an operator. */
#define FH_ON_FLOATS FH_FLT | FH_F64 // NOLINT(bugprone-macro-parentheses): an initialiser

/* Checks inputs that broadcast to `out`, some of which may be absent or scalars, and finds the
 * dtype to compute in. */
int fh_check_expression(struct fh_call *call, struct fh_list inputs, fh_value out,
                        aclDataType *dtype);

/* Zeros of the shape and dtype of `model`, in the memory of one. A scatter can start from them. */
fh_value fh_zeros_like(struct fh_call *call, fh_value model);

fh_value fh_log_sigmoid(struct fh_call *call, aclDataType dtype, fh_value x);
