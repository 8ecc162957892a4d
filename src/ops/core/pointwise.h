/* Whole bodies for operators that are one formula. Each picks a dtype and checks the output. */
#pragma once

#include "ops/core/declare.h"

/* Checks the output, and stores the formula there. */
int fh_compute(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
               struct fh_list inputs, fh_value out);

/* Computes in the inputs' promoted dtype. */
int fh_compute_promoted(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out);
/* The same, but integers are computed as FLOAT. */
int fh_compute_floating(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out);
/* Computes in the input's dtype, which the output must have too. */
int fh_compute_kept(struct fh_call *call, enum fh_formula formula, fh_value input, fh_value out);

int fh_check_real_scalars(const struct fh_call *call, struct fh_list inputs);

static inline bool fh_is_inexact(fh_value value)
{
    return fh_dtype_in(value->view.dtype, FH_INEXACT);
}
