/* Embeddings that are reduced over bags of indices, and keeping their rows short. */
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"
#include "ops/indexing/selections.h"
#include "ops/reduction/vector_norm.h"

/* The checks have been made, so selecting cannot be refused. */
static struct fh_selecting slices(struct fh_call *call, fh_value table, fh_value indices)
{
    struct fh_selecting rows = {.indexed = &call->spare, .index = &call->spare};
    if (call->status == 0)
        fh_succeeds(call, fh_select_slices(call, table, 0, indices, &rows));
    return rows;
}

static fh_value gathered(struct fh_call *call, struct fh_selecting selecting)
{
    return fh_gather(call, &selecting.selection, &selecting.dense, selecting.indexed,
                     &selecting.index);
}

/* Zeros with the values, in a temporary of the shape of what is selected from. */
static fh_value scattered(struct fh_call *call, struct fh_selecting selecting,
                          enum fh_combination combination, fh_value values)
{
    fh_value table = selecting.indexed;
    values = fh_broadcast(call, fh_cast(call, values, table->view.dtype), selecting.dense.rank,
                          selecting.dense.dims);
    fh_store_scattered(call, table, fh_zeros_like(call, table), &selecting.selection, combination,
                       values, &selecting.index);
    return table;
}

static fh_value counts_of(struct fh_call *call, fh_value numbers, int64_t bound)
{
    return scattered(call, slices(call, fh_temporary(call, ACL_INT64, 1, &bound), numbers), FH_ADDS,
                     fh_integer(call, 1));
}

/* For each column, the values at the places that `order` gives, of which a bag's last stays. */
static fh_value last_in_bags(struct fh_call *call, const int64_t *dims, fh_value bags,
                             fh_value order, fh_value values)
{
    struct fh_selecting from, to;
    fh_value table = fh_temporary(call, values->view.dtype, 2, dims);
    values = fh_broadcast(call, values, 2, order->view.dims);
    bags = gathered(call, slices(call, bags, order));
    if (call->status != 0 ||
        !fh_succeeds(call, fh_select_elements(call, values, 0, order, &from)) ||
        !fh_succeeds(call, fh_select_elements(call, table, 0, bags, &to)))
        return &call->spare;
    return scattered(call, to, FH_REPLACES, gathered(call, from));
}

/* From the least of each column to the greatest, with the first of equals last. */
static fh_value rising_order(struct fh_call *call, fh_value rows)
{
    int64_t count = rows->view.dims[0];
    struct fh_value_data *order = fh_derive(call, fh_sort(call, rows, 0, true, count).positions);
    order->view.offset += fh_max(0, count - 1) * order->view.strides[0];
    order->view.strides[0] *= -1;
    return order;
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    enum fh_bag_mode mode = step->embedding_bag.mode;
    fh_value weight = operands[FH_BAG_TABLE], indices = operands[FH_BAG_INDICES],
             offsets = operands[FH_BAG_OFFSETS], factors = operands[FH_BAG_FACTORS];
    aclDataType dtype = fh_computing_dtype(weight->view.dtype);
    int64_t count = indices->view.count, bag_count = operands[0]->view.dims[0],
            dims[] = {bag_count, weight->view.dims[1]};
    fh_value rows = fh_materialise(call, gathered(call, slices(call, weight, indices)));
    if (bag_count == 0)
        return;
    int64_t pairs = offsets->view.count - 1;
    fh_require_none(call,
                    fh_map(call, FH_LT, ACL_INT64, fh_slice(call, offsets, 0, 1, pairs),
                           fh_slice(call, offsets, 0, 0, pairs)),
                    FH_BAD_OFFSETS);

    /* One bag more takes the padding, and whatever follows the last offset. */
    dims[0]++;
    fh_value starts = fh_slice(call, counts_of(call, offsets, count + 1), 0, 0, count),
             own_bags = fh_materialise(call, fh_map(call, FH_SUB, ACL_INT64,
                                                    fh_cumulative_sum(call, ACL_INT64, starts, 0),
                                                    fh_integer(call, 1))),
             is_padding = fh_map(call, FH_EQ, ACL_INT64, indices,
                                 fh_integer(call, step->embedding_bag.padding));
    struct fh_value_data *bags = fh_derive(call, fh_map(call, FH_SELECT, ACL_INT64, is_padding,
                                                        fh_integer(call, bag_count), own_bags));
    bags->name = "the bag of indices";
    fh_value sizes = fh_slice(call, counts_of(call, bags, dims[0]), 0, 0, bag_count), results,
             winners = NULL;
    if (mode == FH_BAG_MAX) {
        fh_value order = rising_order(call, rows);
        results = last_in_bags(call, dims, bags, order, rows);
        winners =
            fh_slice(call, last_in_bags(call, dims, bags, order, fh_with_axis_at(call, indices, 1)),
                     0, 0, bag_count);
    } else {
        if (factors)
            rows = FH_OF(MUL, rows, fh_with_axis_at(call, factors, 1));
        results =
            scattered(call, slices(call, fh_temporary(call, dtype, 2, dims), bags), FH_ADDS, rows);
    }
    results = fh_slice(call, results, 0, 0, bag_count);
    if (mode == FH_BAG_MEAN)
        results =
            FH_OF(DIV, results, FH_OF(MAXIMUM, fh_with_axis_at(call, sizes, 1), FH_NUMBER(1)));
    fh_store(call, operands[0], results);
    if (operands[FH_BAG_OF_EACH])
        fh_store(call, operands[FH_BAG_OF_EACH], own_bags);
    fh_store(call, operands[FH_BAG_SIZES], sizes);
    if (winners)
        fh_store(call, operands[FH_BAG_WINNERS], winners);
}

static int check_numbers(const struct fh_call *call, fh_value numbers, int rank,
                         const int64_t *dims)
{
    FH_TRY(fh_check_index_dtype(call, numbers));
    return fh_check_shape(numbers, rank, dims);
}

/* `offset2bag` may be empty. Unless the mode is the maximum, `maxIndices` gets the bags' sizes.
 * `scaleGradByFreq` and `sparse` only concern the gradient. */
FH_OPERATOR(aclnnEmbeddingBag, ("aclnn_embedding_bag.h", FH_ON_FLOATS), FH_IN(weight),
            FH_IN(indices), FH_IN(offsets), FH_PLAIN(bool, scaleGradByFreq),
            FH_PLAIN(int64_t, mode), FH_PLAIN(bool, sparse), FH_OPTIONAL_IN(perSampleWeights),
            FH_PLAIN(bool, includeLastOffset), FH_PLAIN(int64_t, paddingIdx), FH_OUT(output),
            FH_OUT(offset2bag), FH_OUT(bagSize), FH_OUT(maxIndices))
{
    (void)scaleGradByFreq, (void)sparse;
    aclDataType dtype = fh_computing_dtype(weight->view.dtype);
    FH_TRY(fh_check_kept_dtype(call, weight, output));
    FH_TRY(fh_check_rank(weight, 2, 2));
    FH_TRY(fh_check_rank(indices, 1, 1));
    FH_TRY(fh_check_rank(offsets, 1, 1));
    FH_TRY(fh_check_index_dtype(call, offsets));
    FH_TRY(fh_check_choice("mode", mode, 0, 2, "0 (sum), 1 (mean) or 2 (max)"));
    FH_TRY(fh_check_listed(call, perSampleWeights));
    FH_TRY(fh_check_same_shape(perSampleWeights, indices));
    if (perSampleWeights && mode != FH_BAG_SUM)
        return FH_REFUSE("mode is %" PRId64 "; with perSampleWeights it must be 0 (sum)", mode);
    int64_t count = indices->view.count,
            dims[] = {offsets->view.count - includeLastOffset, weight->view.dims[1]};
    FH_TRY(fh_check_shape(output, 2, dims));
    FH_TRY(check_numbers(call, offset2bag, 1, offset2bag->view.count ? &count : &(int64_t){0}));
    FH_TRY(check_numbers(call, bagSize, 1, dims));
    FH_TRY(check_numbers(call, maxIndices, 1 + (mode == FH_BAG_MAX), dims));
    struct fh_selecting rows;
    FH_TRY(fh_select_slices(call, weight, 0, indices, &rows)); /* for its checks */

    if (weight->view.strides[1] != 1)
        weight = fh_dense_input(call, weight, weight->view.dtype);
    const fh_value outputs[] = {output, offset2bag->view.count > 0 ? offset2bag : NULL, bagSize,
                                mode == FH_BAG_MAX ? maxIndices : NULL};
    fh_value dense[FH_COUNT_OF(outputs)];
    for (size_t i = 0; i < FH_COUNT_OF(outputs); i++)
        dense[i] = fh_dense_output(call, outputs[i], i == 0 ? output->view.dtype : ACL_INT64);
    struct fh_list inputs = FH_VALUES(weight, fh_dense_input(call, indices, ACL_INT64),
                                      fh_dense_input(call, offsets, ACL_INT64),
                                      fh_dense_input(call, perSampleWeights, dtype));
    struct fh_step *step = fh_begin_step(call, FH_STEP_EMBEDDING_BAG);
    step->embedding_bag = (struct fh_embedding_bag){(enum fh_bag_mode)mode, paddingIdx};
    fh_add_operands(step, (struct fh_list){"", FH_COUNT_OF(dense), dense}, FH_WRITE);
    fh_add_operands(step, inputs, FH_READ);
    fh_end_coarse_step(call, step, decompose);
    if (mode != FH_BAG_MAX)
        fh_store(call, maxIndices, fh_as_written(call, dense[FH_BAG_SIZES]));
    for (size_t i = 0; i < FH_COUNT_OF(outputs); i++)
        fh_finish_dense_output(call, outputs[i], dense[i]);
    return 0;
}

FH_OPERATOR(aclnnEmbeddingRenorm, ("aclnn_embedding_renorm.h", FH_ON_FLOATS), FH_INOUT(selfRef),
            FH_IN(indices), FH_PLAIN(double, maxNorm), FH_PLAIN(double, normType))
{
    const double margin = 1e-7; /* PyTorch's */
    aclDataType dtype = fh_computing_dtype(selfRef->view.dtype);
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_rank(selfRef, 2, 2));
    if (isnan(normType))
        return FH_REFUSE("normType is nan; it must be a number");
    struct fh_selecting selecting = slices(call, selfRef, indices);
    if (call->status != 0 || selecting.dense.count == 0)
        return 0;
    selecting.selection.allows_negative = true;
    fh_value rows = fh_materialise(call, gathered(call, selecting)),
             norms =
                 fh_vector_norm(call, dtype, rows, FH_NUMBER(normType), 1U << indices->view.rank),
             shrunk = FH_OF(DIV, FH_NUMBER(maxNorm), FH_OF(ADD, norms, FH_NUMBER(margin))),
             factors = FH_OF(SELECT, FH_OF(GT, norms, FH_NUMBER(maxNorm)), shrunk, FH_NUMBER(1));
    fh_store_scattered(call, selfRef, selfRef, &selecting.selection, FH_REPLACES,
                       fh_cast(call, FH_OF(MUL, rows, factors), selfRef->view.dtype), &indices);
    return 0;
}
