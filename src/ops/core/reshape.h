/*
 * Reshapes and other views of a value, and checks for operators with several outputs along an axis.
 */
#pragma once

#include "ops/core/builders.h"
#include "plan/dense.h"

/* A dense copy in the workspace, in another dtype if need be, that steps may change. */
fh_value fh_dense_copy(struct fh_call *call, fh_value value, aclDataType dtype);

/* For a step that needs dense operands of some dtype. The first gives the value, or a copy if it
 * must. The second gives an output, or a temporary that the third then stores into it. Each lets a
 * value that is absent pass. */
fh_value fh_dense_input(struct fh_call *call, fh_value value, aclDataType dtype);
fh_value fh_dense_output(struct fh_call *call, fh_value out, aclDataType dtype);
void fh_finish_dense_output(struct fh_call *call, fh_value out, fh_value dense);

/* The same elements, in row-major order, in another shape. It is a view if the value is dense, as
 * a temporary is, and else a copy. */
fh_value fh_in_shape(struct fh_call *call, fh_value value, int rank, const int64_t *dims);
fh_value fh_as_vector(struct fh_call *call, fh_value value);
/* Writes a value into an output of as many elements and any shape. */
void fh_store_in_order(struct fh_call *call, fh_value out, fh_value value);

/* fh_in_shape for a shape that has not been checked: it fails the call unless the counts agree. */
fh_value fh_reshaped(struct fh_call *call, fh_value value, int rank, const int64_t *dims);

static inline fh_value fh_shaped_like(struct fh_call *call, fh_value value, fh_value model)
{
    return fh_reshaped(call, value, model->view.rank, model->view.dims);
}

static inline fh_value fh_flat(struct fh_call *call, fh_value value)
{
    return value ? fh_reshaped(call, value, 1, &value->view.count) : NULL;
}

static inline fh_value fh_temporary_like(struct fh_call *call, fh_value model, aclDataType dtype)
{
    return fh_temporary(call, dtype, model->view.rank, model->view.dims);
}

/* A value that is absent, or whose dtype no formula takes, is left for the checks that follow. */
static inline fh_value fh_converted(struct fh_call *call, fh_value value, aclDataType dtype)
{
    bool is_known = value && fh_dtype_in(value->view.dtype, FH_ALL) && fh_dtype_in(dtype, FH_ALL);
    return is_known ? fh_materialise(call, fh_cast(call, value, dtype)) : value;
}

fh_value fh_with_axes_swapped(struct fh_call *call, fh_value value, int one, int other);
/* Its strides are negative along `axes`, so only a store or a formula may read it. */
fh_value fh_flipped(struct fh_call *call, fh_value value, unsigned axes);
/* `count` elements of an axis: `first`, `first + step` and so on. */
fh_value fh_every_nth(struct fh_call *call, fh_value value, int axis, int64_t first, int64_t step,
                      int64_t count);
/* One of the diagonals of the matrices in the last two axes, which become one. */
fh_value fh_matrix_diagonal(struct fh_call *call, fh_value matrices, int64_t diagonal);

/* An iota of INT64: each element's position along one axis of a shape. */
fh_value fh_positions_along(struct fh_call *call, const struct fh_view *shape, int axis);

/* Checks the shape of the result of reducing some axes of `input`, and gives it input's rank. */
int fh_find_reduced_output(struct fh_call *call, fh_value input, unsigned axes, bool keeps_axes,
                           fh_value *out);

/* Checks a tensor that holds one number, and gives it the rank 0. */
int fh_find_number(struct fh_call *call, fh_value *tensor, fh_dtype_set dtypes);

int fh_check_contiguous(fh_value value);
/* The output is INT64, or INT32 if that can count the elements along an axis of `input`. */
int fh_check_positions_dtype(const struct fh_call *call, fh_value out, fh_value input, int axis);

/* Gives a later output the same data-dependent first size; see fh_decided_size. */
void fh_share_decided_size(struct fh_call *call, fh_value out);
/*
 * A masked select into the start of `out`, a contiguous parameter. The number of selected values,
 * divided by `each`, becomes its size along the axis.
 */
void fh_store_packed(struct fh_call *call, fh_value out, int axis, fh_value values, fh_value mask,
                     int64_t each);

/* Refuses outputs that overlap. One that is absent passes. */
int fh_check_outputs_apart(fh_value output, fh_value other);
