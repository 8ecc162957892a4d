/*
 * The builders, from which operators are composed. A builder takes values, adds steps that every
 * back end can run, and returns a value. It checks nothing: the operator must have refused shapes
 * that do not fit. A result that is used twice is computed once, unless its first use is a store.
 */
#pragma once

#include "ops/core/values.h"

/* The 16-bit floats compute in FLOAT, so that is the dtype to keep between steps. */
static inline aclDataType fh_computing_dtype(aclDataType dtype)
{
    return fh_dtype_in(dtype, FH_FLT) ? ACL_FLOAT : dtype;
}

/*
 * Writes a value into an output, a part of one or a temporary. The value is broadcast and
 * converted. Returns the value that `out` then holds.
 */
fh_value fh_store(struct fh_call *call, fh_value out, fh_value value);

/* The same for an element of out's dtype. */
void fh_store_element(struct fh_call *call, fh_value out, union fh_element element);

/* The value as a tensor, even if it is a scalar or an iota. */
fh_value fh_in_memory(struct fh_call *call, fh_value value);

/*
 * Applies a formula of math/formulas/ to values that broadcast, computing in `dtype`. Beside a
 * 16-bit float a scalar keeps a float's precision, except in a comparison or a select, and one
 * beyond `dtype`'s range keeps its value. Neighbouring maps of one shape are fused into one pass;
 * see fusion.h.
 */
#define fh_map(call, formula, dtype, ...) fh_map_list(call, formula, dtype, FH_VALUES(__VA_ARGS__))
fh_value fh_map_list(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                     struct fh_list inputs);
/* fh_store of fh_map_list, for a result that nothing else reads. */
void fh_store_map(struct fh_call *call, fh_value out, enum fh_formula formula, aclDataType dtype,
                  struct fh_list inputs);
fh_value fh_cast(struct fh_call *call, fh_value value, aclDataType dtype);

/*
 * Inputs of formulas that take no memory: positions and random numbers. See fh_formula_input. An
 * iota starts with the strides 0, for the caller to set.
 */
struct fh_value_data *fh_iota(struct fh_call *call, aclDataType dtype, int rank,
                              const int64_t *dims);
fh_value fh_random(struct fh_call *call, aclDataType dtype, const struct fh_view *shape,
                   uint64_t seed, uint64_t sequence);

/*
 * These work along the axes that have a bit in `axes`. A reduced axis stays, with the size 1. It
 * may be empty only for a sum, a product, a mean, or the maximum or minimum of bools.
 */
fh_value fh_reduce(struct fh_call *call, enum fh_reducer reducer, aclDataType dtype, fh_value input,
                   unsigned axes);
/* Sums over the axes along which `out` would broadcast to the value, as a gradient needs. */
void fh_store_summed(struct fh_call *call, fh_value out, fh_value value);
fh_value fh_cumulative_sum(struct fh_call *call, aclDataType dtype, fh_value input, int axis);

/* All four are optional. The last two are outputs, which are written along with the result. */
struct fh_norm_operands {
    fh_value weight, bias, mean, rstd;
};
fh_value fh_normalise(struct fh_call *call, enum fh_normaliser normaliser, fh_value input,
                      unsigned axes, double epsilon, struct fh_norm_operands operands);

/* Multiplies the matrices in the last two axes; the other axes broadcast. A and B are converted
 * to `dtype`, and the result is FLOAT if that is a 16-bit float. */
fh_value fh_matmul(struct fh_call *call, aclDataType dtype, fh_value a, fh_value b);
/* bias + scale * A B, computed in `sum`. The bias broadcasts to the result, and the scale is a
 * scalar. In FLOAT it is one step, which needs no temporary. */
fh_value fh_matmul_with_bias(struct fh_call *call, aclDataType sum, fh_value bias, fh_value scale,
                             aclDataType dtype, fh_value a, fh_value b);

/* A quantised B; see fh_quantisation. The offsets and the bias are optional. */
struct fh_quantised {
    fh_value bytes, scales, offsets;
    enum fh_pairing pairing;
    int64_t group;
};
fh_value fh_quantised_matmul(struct fh_call *call, fh_value a, struct fh_quantised b,
                             fh_value bias);

/* `dense` is the shape that the selection pairs with elements of the indexed tensor. */
fh_value fh_gather(struct fh_call *call, const struct fh_selection *selection,
                   const struct fh_view *dense, fh_value source, const fh_value *indices);

/* As the `reduce` parameter numbers them. */
enum fh_combination { FH_REPLACES, FH_ADDS, FH_MULTIPLIES };

/*
 * `out` becomes `start` with `values` scattered into it, or stays as it is after a bad index. `out`
 * and `start` may be the same. `values` has the dense shape and out's dtype, and may be a scalar.
 * Sums into FLOAT16 and BF16 are made in FLOAT and rounded once, so their values may be FLOAT too.
 */
void fh_store_scattered(struct fh_call *call, fh_value out, fh_value start,
                        const struct fh_selection *selection, enum fh_combination combination,
                        fh_value values, const fh_value *indices);

/* A flat scatter in place; see fh_is_flat_scatter. */
void fh_store_put(struct fh_call *call, fh_value target, fh_value index, fh_value values,
                  bool adds);

/*
 * Marks the first size of the parameter `out` as data-dependent, as nonzero's is. Returns the INT64
 * in which a step must put that size.
 */
fh_value fh_decided_size(struct fh_call *call, fh_value out);
/* The values that a mask of their shape selects go to the start of a vector, and their number to
 * `count`. */
void fh_store_selected(struct fh_call *call, fh_value vector, fh_value count, fh_value values,
                       fh_value mask);
