/* The planners that operators.txt names, by the file that has them. */
#pragma once

#include "ops/checks.h"

typedef int fh_planner(struct fh_call *call);

fh_planner fh_plan_frac, fh_plan_put;

/* fill.c */
fh_planner fh_plan_fill, fh_plan_fill_tensor, fh_plan_zero, fh_plan_one, fh_plan_masked_fill,
    fh_plan_fill_diagonal, fh_plan_eye;

/* ranges.c */
fh_planner fh_plan_arange, fh_plan_linspace;

/* copy.c */
fh_planner fh_plan_cast, fh_plan_copy, fh_plan_permute, fh_plan_cat, fh_plan_repeat, fh_plan_flip,
    fh_plan_tril, fh_plan_triu, fh_plan_where;

/* elementwise.c. The variant is a formula, whose inputs are the tensors and scalars given. */
fh_planner fh_plan_promoted, /* computes in their common dtype */
    fh_plan_same,            /* and writes that same dtype */
    fh_plan_rounding,        /* and leaves integers as they are */
    fh_plan_floating,        /* computes integers as FLOAT */
    fh_plan_in_out_dtype,    /* or in the output's dtype */
    fh_plan_activation,      /* keeps the first input's dtype, whatever the scalars' */
    fh_plan_scaled, fh_plan_reversed, fh_plan_divide, fh_plan_power, fh_plan_clamp,
    fh_plan_round_decimals, fh_plan_gelu, fh_plan_nan_to_num;
