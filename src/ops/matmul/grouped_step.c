/* Grouped matmul, as in a mixture of experts: consecutive groups of A's rows each have their own B.
 * The groups' sizes are on the device, so no step here depends on them. */
#include "ops/matmul/grouped_step.h"

#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

/* For each element of the output, that of its row's group in a [groups, 1, N] tensor. */
static fh_value of_groups(struct fh_call *call, fh_value tensor, fh_value groups, fh_value out)
{
    return fh_take_along(call, tensor, 0, fh_broadcast(call, groups, 3, out->view.dims));
}

/* An integer matmul's bias and scales are an epilogue of elementwise steps. */
static void decompose_epilogue(struct fh_call *call, const struct fh_step *step,
                               const fh_value *operands)
{
    const struct fh_grouped_matmul *own = &step->grouped_matmul;
    fh_value out = operands[0], offsets = operands[FH_GROUP_OFFSETS];
    fh_value result = fh_temporary(call, own->dtype, 3, out->view.dims);
    fh_store_grouped(call, result, own->dtype,
                     (struct fh_grouped){operands[1], operands[FH_MATMUL_B], .offsets = offsets});
    int64_t last = offsets->view.count - 1;
    fh_value rows = fh_in_memory(
        call,
        fh_positions_along(call, &(struct fh_view){.rank = 1, .dims = {out->view.dims[1]}}, 0));
    fh_value groups =
        fh_count_before(call, ACL_INT64, fh_slice(call, offsets, 0, 1, last - 1), rows, true);
    groups = fh_with_axis_at(call, groups, 1);
    if (own->bias)
        result = fh_map(call, FH_ADD, own->dtype, result,
                        of_groups(call, operands[own->bias], groups, out));
    if (own->column_scales)
        result = fh_map(call, FH_MUL, ACL_FLOAT, result,
                        of_groups(call, operands[own->column_scales], groups, out));
    if (own->row_scales)
        result = fh_map(call, FH_MUL, ACL_FLOAT, result, operands[own->row_scales]);
    fh_value is_used = fh_map(call, FH_LT, ACL_INT64, fh_with_axis_at(call, rows, 1),
                              fh_slice(call, offsets, 0, last, 1));
    fh_store(call, out,
             fh_map(call, FH_SELECT, result->view.dtype, is_used, result, fh_integer(call, 0)));
}

/* Each group's matmul is over all of K, with the other groups' parts of A and B set to 0. */
static void decompose_along_k(struct fh_call *call, aclDataType dtype, const fh_value *operands)
{
    fh_value out = operands[0], a = operands[1], b = operands[FH_MATMUL_B],
             zero = fh_integer(call, 0), offsets = operands[FH_GROUP_OFFSETS],
             places = fh_positions_along(
                 call, &(struct fh_view){.rank = 1, .dims = {a->view.dims[2]}}, 0);
    for (int64_t group = 0; group < out->view.dims[0] && call->status == 0; group++) {
        fh_value is_own = fh_materialise(
            call,
            fh_map(
                call, FH_MINIMUM, ACL_BOOL,
                fh_map(call, FH_LE, ACL_INT64, fh_slice(call, offsets, 0, group, 1), places),
                fh_map(call, FH_LT, ACL_INT64, places, fh_slice(call, offsets, 0, group + 1, 1))));
        fh_store(
            call, fh_slice(call, out, 0, group, 1),
            fh_matmul(call, dtype, fh_map(call, FH_SELECT, dtype, is_own, a, zero),
                      fh_map(call, FH_SELECT, dtype, fh_with_axis_at(call, is_own, 1), b, zero)));
    }
}

/* Multiplies all of A by each B, last group first, and keeps the rows before that group's end. */
static void decompose_grouped(struct fh_call *call, const struct fh_step *step,
                              const fh_value *operands)
{
    const struct fh_grouped_matmul *own = &step->grouped_matmul;
    fh_value out = operands[0], offsets = operands[FH_GROUP_OFFSETS];
    if (out->view.count == 0)
        return;
    if (own->splits_k) {
        decompose_along_k(call, own->dtype, operands);
        return;
    }
    if (!fh_dtype_in(own->dtype, FH_FLT) && (own->bias || own->column_scales || own->row_scales)) {
        decompose_epilogue(call, step, operands);
        return;
    }
    aclDataType sum = fh_computing_dtype(own->dtype);
    fh_value total =
        fh_store(call, fh_temporary(call, sum, 3, out->view.dims), fh_integer(call, 0));
    fh_value rows =
        fh_positions_along(call, &(struct fh_view){.rank = 2, .dims = {out->view.dims[1], 1}}, 0);
    for (int64_t group = offsets->view.count - 2; group >= 0 && call->status == 0; group--) {
        fh_value b = fh_slice(call, operands[FH_MATMUL_B], 0, group, 1);
        fh_value c =
            own->bias
                ? fh_matmul_with_bias(call, sum, fh_slice(call, operands[own->bias], 0, group, 1),
                                      fh_integer(call, 1), own->dtype, operands[1], b)
                : fh_matmul(call, own->dtype, operands[1], b);
        fh_value is_before_end =
            fh_map(call, FH_LT, ACL_INT64, rows, fh_slice(call, offsets, 0, group + 1, 1));
        fh_store(call, total, fh_map(call, FH_SELECT, sum, is_before_end, c, total));
    }
    fh_store(call, out, total);
}

void fh_store_grouped(struct fh_call *call, fh_value out, aclDataType dtype, struct fh_grouped own)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_GROUPED_MATMUL);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, own.a, FH_READ | FH_PARTLY_USED);
    fh_add_operand(step, own.b, FH_READ | (own.splits_k ? FH_PARTLY_USED : 0));
    fh_add_operand(step, own.offsets, FH_READ | FH_SELECTOR);
    step->grouped_matmul.dtype = dtype;
    step->grouped_matmul.splits_k = own.splits_k;
    step->grouped_matmul.bias = fh_add_optional_operand(step, own.bias, FH_READ);
    step->grouped_matmul.column_scales = fh_add_optional_operand(step, own.column_scales, FH_READ);
    step->grouped_matmul.row_scales = fh_add_optional_operand(step, own.row_scales, FH_READ);
    fh_end_coarse_step(call, step, decompose_grouped);
}

fh_value fh_group_offsets(struct fh_call *call, fh_value list, bool has_sizes, int64_t rows)
{
    int64_t groups = list->view.count;
    fh_value offsets = fh_temporary(call, ACL_INT64, 1, (int64_t[]){groups + 1});
    fh_value starts = fh_slice(call, offsets, 0, 0, groups),
             ends = fh_slice(call, offsets, 0, 1, groups);
    fh_store(call, fh_slice(call, offsets, 0, 0, 1), fh_integer(call, 0));
    fh_store(call, ends, has_sizes ? fh_cumulative_sum(call, ACL_INT64, list, 0) : list);
    fh_require_none(call,
                    fh_map(call, FH_MAXIMUM, ACL_BOOL, fh_map(call, FH_LT, ACL_INT64, ends, starts),
                           fh_map(call, FH_LT, ACL_INT64, fh_integer(call, rows), ends)),
                    "the number of groups in groupListOptional that have a negative size or end "
                    "past the rows of x");
    return offsets;
}
