/* Grouped matmul, as in a mixture of experts: consecutive groups of A's rows each have their own B.
 * The groups' sizes are on the device, so no step here depends on them. */
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

/* The decomposition has steps for each group. */
enum { MOST_GROUPS = 65536 };

/* The operands of fh_grouped_matmul. The last three are optional. */
struct grouped {
    fh_value a, b, offsets, bias, column_scales, row_scales;
};

static void store_grouped(struct fh_call *call, fh_value out, aclDataType dtype,
                          struct grouped own);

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
    store_grouped(call, result, own->dtype,
                  (struct grouped){operands[1], operands[FH_MATMUL_B], .offsets = offsets});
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

/* Multiplies all of A by each B, last group first, and keeps the rows before that group's end. */
static void decompose_grouped(struct fh_call *call, const struct fh_step *step,
                              const fh_value *operands)
{
    const struct fh_grouped_matmul *own = &step->grouped_matmul;
    fh_value out = operands[0], offsets = operands[FH_GROUP_OFFSETS];
    if (out->view.count == 0)
        return;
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

static void store_grouped(struct fh_call *call, fh_value out, aclDataType dtype, struct grouped own)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_GROUPED_MATMUL);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, own.a, FH_READ | FH_PARTLY_USED);
    fh_add_operand(step, own.b, FH_READ);
    fh_add_operand(step, own.offsets, FH_READ | FH_SELECTOR);
    step->grouped_matmul.dtype = dtype;
    step->grouped_matmul.bias = fh_add_optional_operand(step, own.bias, FH_READ);
    step->grouped_matmul.column_scales = fh_add_optional_operand(step, own.column_scales, FH_READ);
    step->grouped_matmul.row_scales = fh_add_optional_operand(step, own.row_scales, FH_READ);
    fh_end_coarse_step(call, step, decompose_grouped);
}

/* The row at which each group starts, and the last group's end. They are checked on the stream. */
static fh_value offsets_of(struct fh_call *call, fh_value list, bool has_sizes, int64_t rows)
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

/* The list's one tensor, with its dtype and rank checked. NULL for an optional list that is empty.
 */
static int find_only_tensor(const struct fh_call *call, struct fh_list list, fh_dtype_set dtypes,
                            int rank, fh_value *tensor)
{
    if (list.size > 1)
        return FH_REFUSE_AS_GAP("%s has %" PRId64 " tensors; Foothill takes all the groups in one",
                                list.name, list.size);
    *tensor = list.size ? list.items[0] : NULL;
    FH_TRY(fh_check_dtype(call, *tensor, dtypes));
    return *tensor ? fh_check_rank(*tensor, rank, rank) : 0;
}

static fh_value with_middle_axis(struct fh_call *call, fh_value value)
{
    return value ? fh_with_rank(call, fh_with_axis_at(call, value, 1), 3) : NULL;
}

FH_OPERATOR(aclnnGroupedMatmulV4, ("aclnn_grouped_matmul_v4.h", FH_FLT | FH_I8), FH_LIST_IN(x),
            FH_LIST_IN(weight), FH_OPTIONAL_LIST(biasOptional, FH_READ),
            FH_OPTIONAL_LIST(scaleOptional, FH_READ), FH_OPTIONAL_LIST(offsetOptional, FH_READ),
            FH_OPTIONAL_LIST(antiquantScaleOptional, FH_READ),
            FH_OPTIONAL_LIST(antiquantOffsetOptional, FH_READ),
            FH_OPTIONAL_LIST(perTokenScaleOptional, FH_READ), FH_OPTIONAL_IN(groupListOptional),
            FH_OPTIONAL_LIST(activationInputOptional, FH_READ),
            FH_OPTIONAL_LIST(activationQuantScaleOptional, FH_READ),
            FH_OPTIONAL_LIST(activationQuantOffsetOptional, FH_READ), FH_PLAIN(int64_t, splitItem),
            FH_PLAIN(int64_t, groupType), FH_PLAIN(int64_t, groupListType),
            FH_PLAIN(int64_t, actType), FH_LIST_OUT(out),
            FH_OPTIONAL_LIST(activationFeatureOutOptional, FH_WRITE),
            FH_OPTIONAL_LIST(dynQuantScaleOutOptional, FH_WRITE))
{
    const struct fh_list unsupported[] = {offsetOptional,
                                          antiquantScaleOptional,
                                          antiquantOffsetOptional,
                                          activationInputOptional,
                                          activationQuantScaleOptional,
                                          activationQuantOffsetOptional,
                                          activationFeatureOutOptional,
                                          dynQuantScaleOutOptional};
    for (size_t i = 0; i < FH_COUNT_OF(unsupported); i++)
        FH_TRY(fh_check_absent(
            unsupported[i],
            "offsets, weight-only quantisation or activations in a grouped matmul"));
    FH_TRY(fh_check_supported("splitItem", splitItem, 2, 3, "2 or 3 (one output)"));
    FH_TRY(fh_check_supported("groupType", groupType, 0, 0, "0 (groups of rows)"));
    FH_TRY(fh_check_supported("groupListType", groupListType, 0, 1, "0 (ends) or 1 (sizes)"));
    FH_TRY(fh_check_supported("actType", actType, 0, 0, "0 (no activation)"));
    FH_TRY(fh_aclnn_require(groupListOptional, "groupListOptional"));
    FH_TRY(fh_check_listed(call, x.items[0]));

    struct grouped own;
    fh_value y;
    aclDataType dtype = x.items[0]->view.dtype;
    bool is_integer = dtype == ACL_INT8;
    if (!is_integer)
        FH_TRY(fh_check_absent(scaleOptional, "scales for an x that is not ACL_INT8"));
    if (!is_integer || scaleOptional.size == 0)
        FH_TRY(fh_check_absent(perTokenScaleOptional, "scales by row without scaleOptional"));
    FH_TRY(find_only_tensor(call, x, FH_DTYPE(dtype), 2, &own.a));
    FH_TRY(find_only_tensor(call, weight, FH_DTYPE(dtype), 3, &own.b));
    FH_TRY(find_only_tensor(call, biasOptional, is_integer ? FH_I32 : FH_DTYPE(dtype) | FH_F32, 2,
                            &own.bias));
    FH_TRY(find_only_tensor(call, scaleOptional, FH_F32 | FH_BF16, 2, &own.column_scales));
    FH_TRY(find_only_tensor(call, perTokenScaleOptional, FH_F32, 1, &own.row_scales));
    FH_TRY(find_only_tensor(call, out,
                            !is_integer         ? FH_DTYPE(dtype)
                            : own.column_scales ? FH_F16 | FH_BF16
                                                : FH_I32,
                            2, &y));
    FH_TRY(fh_check_inner_sizes(x.items[0], weight.items[0]));
    int64_t rows = x.items[0]->view.dims[0], groups = weight.items[0]->view.dims[0],
            columns = weight.items[0]->view.dims[2];
    if (groups < 1 || groups > MOST_GROUPS)
        return FH_REFUSE("weight[0] has %" PRId64 " groups; it must have 1 to %d", groups,
                         MOST_GROUPS);
    FH_TRY(fh_check_quantity(call, "the number of groups", groups));
    FH_TRY(fh_check_dtype(call, groupListOptional, FH_I64));
    FH_TRY(fh_check_shape(groupListOptional, 1, &groups));
    FH_TRY(fh_check_shape(own.bias, 2, (int64_t[]){groups, columns}));
    FH_TRY(fh_check_shape(own.column_scales, 2, (int64_t[]){groups, columns}));
    FH_TRY(fh_check_shape(own.row_scales, 1, &rows));
    FH_TRY(fh_check_shape(y, 2, (int64_t[]){rows, columns}));

    own.a = fh_with_rank(call, own.a, 3);
    own.offsets = offsets_of(call, groupListOptional, groupListType == 1, rows);
    own.bias = with_middle_axis(call, own.bias);
    own.column_scales = with_middle_axis(call, own.column_scales);
    own.row_scales = with_middle_axis(call, own.row_scales);
    store_grouped(call, fh_with_rank(call, y, 3), is_integer ? ACL_INT32 : dtype, own);
    return 0;
}
