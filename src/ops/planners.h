/* The planners that operators.txt names, by the file that has them. */
#pragma once

#include "ops/checks.h"

typedef int fh_planner(struct fh_call *call);

fh_planner fh_plan_frac, fh_plan_put, fh_plan_masked_select;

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

/* gather.c, scatter.c and index_put.c */
fh_planner fh_plan_take, fh_plan_gather, fh_plan_gather_slices, fh_plan_index_select,
    fh_plan_embedding;
fh_planner fh_plan_scatter, fh_plan_scatter_add, fh_plan_index_copy, fh_plan_index_add,
    fh_plan_index_fill;
fh_planner fh_plan_index_put;

/* reduce.c, normalise.c and product.c */
fh_planner fh_plan_total, fh_plan_mean, fh_plan_extreme, fh_plan_position, fh_plan_logical,
    fh_plan_cumsum;
fh_planner fh_plan_softmax, fh_plan_layer_norm, fh_plan_rms_norm;
fh_planner fh_plan_matmul, fh_plan_mm, fh_plan_batch_matmul;
