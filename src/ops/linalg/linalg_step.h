/* The builder of the steps that work on matrices in place. See fh_linalg. */
#pragma once

#include "ops/core/builders.h"

static inline aclDataType fh_linalg_dtype(aclDataType dtype)
{
    return fh_dtype_in(dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE;
}

/* Each is a temporary of that dtype, or some columns of one. They have the same batch axes, of any
 * rank. In a factorisation the factors are the target itself. `aux` has one row. */
struct fh_linalg_operands {
    fh_value target, factors, aux;
};

/* Unlike other builders, it changes values: the target, and a factorisation's `aux`. */
void fh_linalg_in_place(struct fh_call *call, struct fh_linalg linalg,
                        struct fh_linalg_operands operands);
