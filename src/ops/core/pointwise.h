/* What the operators that are one formula share: the dtype that it computes in, and the output. */
#pragma once

#include "ops/core/declare.h"

/* Checks the output, and stores the formula there. */
int fh_compute(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
               struct fh_list inputs, fh_value out);

/* In the inputs' common dtype. */
int fh_compute_promoted(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out);
/* The same, with integers as FLOAT. */
int fh_compute_floating(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out);
/* In the input's dtype, which the output has too. */
int fh_compute_kept(struct fh_call *call, enum fh_formula formula, fh_value input, fh_value out);

int fh_check_real_scalars(const struct fh_call *call, struct fh_list inputs);

static inline bool fh_is_inexact(fh_value value)
{
    return fh_dtype_in(value->view.dtype, FH_INEXACT);
}
