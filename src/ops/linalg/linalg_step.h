/* The builder of sweeps. See fh_sweep. */
#pragma once

#include "ops/core/builders.h"

static inline aclDataType fh_swept_dtype(aclDataType dtype)
{
    return fh_dtype_in(dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE;
}

/* Each is a temporary of that dtype, or some columns of one. They have one batch, of any rank. The
 * factors of a sweep that makes notes are the swept matrices, and the notes have one row. */
struct fh_swept {
    fh_value swept, factors, notes;
};

/* Unlike other builders, it changes values: the swept one, and the notes that it makes. */
void fh_sweep(struct fh_call *call, struct fh_sweeping sweeping, struct fh_swept operands);
