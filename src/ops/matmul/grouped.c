/*
 * Grouped matmul, as in a mixture of experts. Each list has a tensor for each group, or one that
 * holds them all. Groups whose sizes the shapes give are plain matmuls. Where the sizes are on the
 * device, the whole call is one step.
 */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"
#include "ops/matmul/grouped_step.h"
#include "ops/quantisation/int4.h"

/* The decomposition has steps for each group. */
enum { MOST_GROUPS = 65536 };
enum { NO_SPLIT = -1, SPLITS_ROWS, SPLITS_K = 2 };

struct arguments {
    struct fh_list x, weight, bias, scale, antiquant_scale, antiquant_offset, row_scale, out;
    fh_value group_list;  /* on the device */
    struct fh_items ends; /* or on the host */
    int64_t split_item, group_type, list_type;
};

static fh_value first_of(struct fh_list list)
{
    return list.size > 0 ? list.items[0] : NULL;
}

static int check_list(const struct fh_call *call, struct fh_list list, fh_dtype_set dtypes)
{
    for (int i = 0; i < list.size; i++) {
        FH_TRY(fh_aclnn_require(list.items[i], list.name));
        FH_TRY(fh_check_dtype(call, list.items[i], dtypes));
        FH_TRY(fh_check_same_dtype(list.items[i], list.items[0]));
    }
    return 0;
}

static int check_dtypes(struct fh_call *call, const struct arguments *own)
{
    FH_TRY(fh_check_listed(call, own->x.items[0]));
    aclDataType dtype = own->x.items[0]->view.dtype;
    bool is_integer = dtype == ACL_INT8, is_dequantised = own->antiquant_scale.size > 0;
    if (!is_integer)
        FH_TRY(fh_check_absent(own->scale, "scales for an x that is not ACL_INT8"));
    if (is_integer)
        FH_TRY(
            fh_check_absent(own->antiquant_scale, "weight-only quantisation of an x of ACL_INT8"));
    if (!is_dequantised)
        FH_TRY(fh_check_absent(own->antiquant_offset, "offsets without antiquantScaleOptional"));
    if (!is_integer || own->scale.size == 0)
        FH_TRY(fh_check_absent(own->row_scale, "scales by row without scaleOptional"));
    FH_TRY(check_list(call, own->x, FH_DTYPE(dtype)));
    FH_TRY(check_list(call, own->weight, is_dequantised ? FH_I8 | FH_I32 : FH_DTYPE(dtype)));
    FH_TRY(check_list(call, own->bias, is_integer ? FH_I32 : FH_DTYPE(dtype) | FH_F32));
    if (first_of(own->scale) && fh_dtype_in(first_of(own->scale)->view.dtype, FH_I64 | FH_U64))
        FH_TRY(fh_check_absent(own->scale, "scales that are packed in 64 bits"));
    FH_TRY(check_list(call, own->scale, FH_F32 | FH_BF16));
    FH_TRY(check_list(call, own->antiquant_scale, FH_DTYPE(dtype)));
    FH_TRY(check_list(call, own->antiquant_offset, FH_DTYPE(dtype)));
    FH_TRY(check_list(call, own->row_scale, FH_F32));
    return check_list(call, own->out,
                      !is_integer           ? FH_DTYPE(dtype)
                      : own->scale.size > 0 ? FH_F16 | FH_BF16
                                            : FH_I32);
}

/* (weight + offset) * scale in the scale's dtype, for weights [..., K, N]. The scale is [..., N],
 * or has a row for each equal part of K. */
static int dequantise(struct fh_call *call, fh_value *weight, fh_value scale, fh_value offset)
{
    if (!scale)
        return 0;
    int k_axis = (*weight)->view.rank - 2;
    FH_TRY(fh_check_rank(scale, k_axis + 1, k_axis + 2));
    FH_TRY(fh_check_same_shape(offset, scale));
    fh_value numbers = *weight;
    if (numbers->view.dtype == ACL_INT32 &&
        numbers->view.dims[k_axis + 1] == scale->view.dims[scale->view.rank - 1])
        numbers = fh_with_axes_swapped(
            call, fh_unpack_int4(call, fh_with_axes_swapped(call, numbers, k_axis, k_axis + 1)),
            k_axis, k_axis + 1);
    else if (numbers->view.dtype == ACL_INT32)
        numbers = fh_unpack_int4(call, numbers);
    struct fh_view whole = numbers->view, parts = whole;
    int64_t count = scale->view.rank == whole.rank ? scale->view.dims[k_axis] : 1;
    if (count < 1 || whole.dims[k_axis] % count != 0)
        return FH_REFUSE("%s has shape %s; its rows must cut K, %" PRId64 ", into equal parts",
                         scale->name, fh_shape_text(scale).chars, whole.dims[k_axis]);
    fh_insert_axis(&parts, k_axis);
    parts.dims[k_axis] = count;
    parts.dims[k_axis + 1] = 1;
    scale = fh_reshaped(call, scale, parts.rank, parts.dims);
    offset = offset ? fh_shaped_like(call, offset, scale) : FH_NUMBER(0);
    parts.dims[k_axis + 1] = whole.dims[k_axis] / count;
    aclDataType dtype = ACL_FLOAT;
    fh_value floats =
        FH_OF(MUL, FH_OF(ADD, fh_in_shape(call, numbers, parts.rank, parts.dims), offset), scale);
    struct fh_value_data *named = fh_derive(
        call, fh_in_shape(call, fh_cast(call, floats, scale->view.dtype), whole.rank, whole.dims));
    named->name = (*weight)->name;
    *weight = named;
    return call->status;
}

/* One tensor whose first axis is the groups, each of this rank or up to `most`. */
static int find_stacked(struct fh_call *call, struct fh_list list, int64_t groups, int rank,
                        int most, fh_value *stacked)
{
    *stacked = first_of(list);
    if (!*stacked || (list.size == 1 && (groups > 1 || (*stacked)->view.rank > rank)))
        return *stacked ? fh_check_rank(*stacked, rank + 1, most + 1) : 0;
    if (list.size != groups)
        return FH_REFUSE("%s has %" PRId64 " tensors; it must have 1, or one for each of %" PRId64
                         " groups",
                         list.name, list.size, groups);
    FH_TRY(fh_check_rank(*stacked, rank, most));
    struct fh_view shape = (*stacked)->view;
    fh_insert_axis(&shape, 0);
    shape.dims[0] = groups;
    struct fh_value_data *copy =
        fh_derive(call, fh_temporary(call, shape.dtype, shape.rank, shape.dims));
    copy->name = list.name;
    *stacked = copy;
    return aclnnStack_steps(call, list, 0, copy);
}

static int check_group_list(struct fh_call *call, fh_value list, int64_t groups)
{
    if (groups < 1 || groups > MOST_GROUPS)
        return FH_REFUSE("there are %" PRId64 " groups; there must be 1 to %d", groups,
                         MOST_GROUPS);
    FH_TRY(fh_check_quantity(call, "the number of groups", groups));
    FH_TRY(fh_check_dtype(call, list, FH_I64));
    return fh_check_shape(list, 1, &groups);
}

static fh_value with_middle_axis(struct fh_call *call, fh_value value)
{
    return value ? fh_with_rank(call, fh_with_axis_at(call, value, 1), 3) : NULL;
}

static int split_rows_on_device(struct fh_call *call, const struct arguments *given)
{
    struct fh_grouped own = {given->x.items[0], .row_scales = first_of(given->row_scale)};
    fh_value y = given->out.items[0], weight = given->weight.items[0], scale, offset;
    int64_t groups =
        given->weight.size > 1 || weight->view.rank < 3 ? given->weight.size : weight->view.dims[0];
    FH_TRY(fh_check_rank(own.a, 2, 2));
    FH_TRY(check_group_list(call, given->group_list, groups));
    FH_TRY(find_stacked(call, given->weight, groups, 2, 2, &own.b));
    FH_TRY(find_stacked(call, given->bias, groups, 1, 1, &own.bias));
    FH_TRY(find_stacked(call, given->scale, groups, 1, 1, &own.column_scales));
    FH_TRY(find_stacked(call, given->antiquant_scale, groups, 1, 2, &scale));
    FH_TRY(find_stacked(call, given->antiquant_offset, groups, 1, 2, &offset));
    FH_TRY(dequantise(call, &own.b, scale, offset));
    FH_TRY(fh_check_inner_sizes(own.a, own.b));
    int64_t rows = own.a->view.dims[0], columns = own.b->view.dims[2];
    FH_TRY(fh_check_shape(own.bias, 2, (int64_t[]){groups, columns}));
    FH_TRY(fh_check_shape(own.column_scales, 2, (int64_t[]){groups, columns}));
    FH_TRY(fh_check_shape(own.row_scales, 1, &rows));
    FH_TRY(fh_check_shape(y, 2, (int64_t[]){rows, columns}));

    aclDataType dtype = own.a->view.dtype;
    own.a = fh_with_rank(call, own.a, 3);
    own.offsets = fh_group_offsets(call, given->group_list, given->list_type == 1, rows);
    own.bias = with_middle_axis(call, own.bias);
    own.column_scales = with_middle_axis(call, own.column_scales);
    own.row_scales = with_middle_axis(call, own.row_scales);
    fh_store_grouped(call, fh_with_rank(call, y, 3), dtype == ACL_INT8 ? ACL_INT32 : dtype, own);
    return 0;
}

static int split_k(struct fh_call *call, fh_value a, fh_value b, fh_value list, bool has_sizes,
                   fh_value out)
{
    FH_TRY(fh_check_dtype(call, a, FH_FLT));
    FH_TRY(fh_check_same_dtype(b, a));
    FH_TRY(fh_check_rank(a, 2, 2));
    FH_TRY(fh_check_rank(b, 2, 2));
    FH_TRY(fh_check_inner_sizes(a, b));
    FH_TRY(check_group_list(call, list, list->view.count));
    FH_TRY(fh_check_shape(out, 3, (int64_t[]){list->view.count, a->view.dims[0], b->view.dims[1]}));
    fh_store_grouped(call, out, a->view.dtype,
                     (struct fh_grouped){fh_with_rank(call, a, 3), fh_with_rank(call, b, 3),
                                         fh_group_offsets(call, list, has_sizes, b->view.dims[0]),
                                         .splits_k = true});
    return 0;
}

/* A group's tensor in a list that has one for each. */
static fh_value member(struct fh_list list, int64_t group)
{
    return list.size > 0 ? list.items[group] : NULL;
}

static int multiply_one(struct fh_call *call, const struct arguments *own, int64_t group,
                        fh_value x, fh_value y)
{
    fh_value weight = own->weight.items[group], bias = member(own->bias, group);
    struct fh_view shape = x->view;
    FH_TRY(fh_check_rank(weight, 2, 2));
    FH_TRY(dequantise(call, &weight, member(own->antiquant_scale, group),
                      member(own->antiquant_offset, group)));
    FH_TRY(fh_check_inner_sizes(x, weight));
    shape.dims[shape.rank - 1] = weight->view.dims[1];
    FH_TRY(fh_check_shape(bias, 1, weight->view.dims + 1));
    FH_TRY(fh_check_shape(y, shape.rank, shape.dims));
    aclDataType dtype = shape.dtype == ACL_INT8 ? ACL_INT32 : shape.dtype;
    fh_store(call, y,
             bias ? fh_matmul_with_bias(call, fh_computing_dtype(dtype), bias, fh_integer(call, 1),
                                        dtype, x, weight)
                  : fh_matmul(call, dtype, x, weight));
    return 0;
}

/* A group's rows of a list's one tensor, or else its own tensor. */
static int find_rows(struct fh_call *call, struct fh_list list, int64_t groups, int64_t group,
                     struct fh_range rows, fh_value *part)
{
    *part = list.items[list.size == groups ? group : 0];
    FH_TRY(fh_check_rank(*part, 2, list.size == groups ? FH_MAX_RANK : 2));
    int64_t own = (*part)->view.dims[0];
    bool fits = list.size == groups   ? own == rows.end - rows.begin
                : group == groups - 1 ? own == rows.end
                                      : own >= rows.end;
    if (rows.end < rows.begin || !fits)
        return FH_REFUSE("%s has shape %s, which does not fit group %" PRId64
                         ", the rows from %" PRId64 " to %" PRId64,
                         (*part)->name, fh_shape_text(*part).chars, group, rows.begin, rows.end);
    if (list.size != groups)
        *part = fh_slice(call, *part, 0, rows.begin, rows.end - rows.begin);
    return 0;
}

static int split_on_host(struct fh_call *call, const struct arguments *own)
{
    int64_t groups = own->weight.size;
    FH_TRY(fh_check_absent(own->scale, "scales with a list of tensors"));
    const struct fh_list lists[] = {own->x, own->out, own->bias, own->antiquant_scale,
                                    own->antiquant_offset};
    for (size_t i = 0; i < FH_COUNT_OF(lists); i++)
        if (lists[i].size != (i < 2 ? 1 : 0))
            FH_TRY(fh_check_same_size(lists[i], own->weight));
    if (own->ends.size > 0 ? own->ends.size != groups
                           : own->x.size != groups && own->out.size != groups)
        return FH_REFUSE("groupListOptional has %" PRId64 " ends; it needs one for each of %" PRId64
                         " weights",
                         own->ends.size, groups);
    struct fh_list sized = own->x.size == groups ? own->x : own->out;
    struct fh_range rows = {0, 0};
    for (int64_t group = 0; group < groups; group++, rows.begin = rows.end) {
        fh_value x, y;
        rows.end = own->ends.size > 0 ? own->ends.integers[group]
                                      : rows.begin + sized.items[group]->view.dims[0];
        FH_TRY(find_rows(call, own->x, groups, group, rows, &x));
        FH_TRY(find_rows(call, own->out, groups, group, rows, &y));
        FH_TRY(multiply_one(call, own, group, x, y));
    }
    return 0;
}

static int multiply_groups(struct fh_call *call, const struct arguments *own)
{
    FH_TRY(fh_check_choice("splitItem", own->split_item, 0, 3,
                           "0 or 1 (an output for each group) or 2 or 3 (one)"));
    FH_TRY(fh_check_supported("groupListType", own->list_type, 0, 1, "0 (ends) or 1 (sizes)"));
    if (own->group_type != NO_SPLIT && own->group_type != SPLITS_ROWS &&
        own->group_type != SPLITS_K)
        return FH_REFUSE("groupType is %" PRId64 "; it must be -1 (none), 0 (rows) or 2 (K)",
                         own->group_type);
    FH_TRY(check_dtypes(call, own));
    bool is_whole = own->x.size == 1 && own->out.size == 1;
    if (own->out.size != (own->split_item >= 2 ? 1 : own->weight.size))
        return FH_REFUSE("out has %" PRId64 " tensors, which does not fit splitItem, %" PRId64,
                         own->out.size, own->split_item);
    if (own->group_type == SPLITS_K) {
        FH_TRY(fh_check_absent(own->bias, "a bias with groups along K"));
        FH_TRY(fh_aclnn_require(own->group_list, "groupListOptional"));
        FH_TRY(fh_check_supported("the number of tensors with groups along K",
                                  is_whole ? own->weight.size : 2, 1, 1, "1 in each list"));
        return split_k(call, own->x.items[0], own->weight.items[0], own->group_list,
                       own->list_type == 1, own->out.items[0]);
    }
    if (own->group_type == NO_SPLIT || !is_whole || own->ends.size > 0)
        return split_on_host(call, own);
    FH_TRY(fh_aclnn_require(own->group_list, "groupListOptional"));
    return split_rows_on_device(call, own);
}

#define INPUT_LISTS                                                                                \
    FH_LIST_IN(x), FH_LIST_IN(weight), FH_OPTIONAL_LIST(biasOptional, FH_READ),                    \
        FH_OPTIONAL_LIST(scaleOptional, FH_READ), FH_OPTIONAL_LIST(offsetOptional, FH_READ),       \
        FH_OPTIONAL_LIST(antiquantScaleOptional, FH_READ),                                         \
        FH_OPTIONAL_LIST(antiquantOffsetOptional, FH_READ)
#define GROUPS_ON_DEVICE                                                                           \
    FH_OPTIONAL_LIST(perTokenScaleOptional, FH_READ), FH_OPTIONAL_IN(groupListOptional),           \
        FH_OPTIONAL_LIST(activationInputOptional, FH_READ),                                        \
        FH_OPTIONAL_LIST(activationQuantScaleOptional, FH_READ),                                   \
        FH_OPTIONAL_LIST(activationQuantOffsetOptional, FH_READ), FH_PLAIN(int64_t, splitItem),    \
        FH_PLAIN(int64_t, groupType), FH_PLAIN(int64_t, groupListType), FH_PLAIN(int64_t, actType)
#define OUTPUT_LISTS                                                                               \
    FH_LIST_OUT(out), FH_OPTIONAL_LIST(activationFeatureOutOptional, FH_WRITE),                    \
        FH_OPTIONAL_LIST(dynQuantScaleOutOptional, FH_WRITE)

FH_OPERATOR(aclnnGroupedMatmul, ("aclnn_grouped_matmul.h", FH_FLT | FH_I8), INPUT_LISTS,
            FH_OPTIONAL_INTEGERS(groupListOptional), FH_PLAIN(int64_t, splitItem), FH_LIST_OUT(y))
{
    FH_TRY(fh_check_absent(offsetOptional, "offsets in a grouped matmul"));
    return multiply_groups(
        call, &(struct arguments){x, weight, biasOptional, scaleOptional, antiquantScaleOptional,
                                  antiquantOffsetOptional, .out = y, .ends = groupListOptional,
                                  splitItem, NO_SPLIT});
}

FH_OPERATOR(aclnnGroupedMatmulV4, ("aclnn_grouped_matmul_v4.h", FH_FLT | FH_I8), INPUT_LISTS,
            GROUPS_ON_DEVICE, OUTPUT_LISTS)
{
    const struct fh_list unsupported[] = {offsetOptional,
                                          activationInputOptional,
                                          activationQuantScaleOptional,
                                          activationQuantOffsetOptional,
                                          activationFeatureOutOptional,
                                          dynQuantScaleOutOptional};
    for (size_t i = 0; i < FH_COUNT_OF(unsupported); i++)
        FH_TRY(fh_check_absent(unsupported[i], "offsets or activations in a grouped matmul"));
    FH_TRY(fh_check_supported("actType", actType, 0, 0, "0 (no activation)"));
    return multiply_groups(call,
                           &(struct arguments){x, weight, biasOptional, scaleOptional,
                                               antiquantScaleOptional, antiquantOffsetOptional,
                                               perTokenScaleOptional, out, groupListOptional,
                                               .split_item = splitItem, groupType, groupListType});
}

#define AS_V4                                                                                      \
    x, weight, biasOptional, scaleOptional, offsetOptional, antiquantScaleOptional,                \
        antiquantOffsetOptional, perTokenScaleOptional, groupListOptional,                         \
        activationInputOptional, activationQuantScaleOptional, activationQuantOffsetOptional,      \
        splitItem, groupType, groupListType, actType, out, activationFeatureOutOptional,           \
        dynQuantScaleOutOptional

/* The tuning is a hint for a card's tiles. */
FH_OPERATOR(aclnnGroupedMatmulV5, ("aclnn_grouped_matmul_v5.h", FH_FLT | FH_I8), INPUT_LISTS,
            GROUPS_ON_DEVICE, FH_OPTIONAL_INTEGERS(tuningConfigOptional), OUTPUT_LISTS)
{
    (void)tuningConfigOptional;
    return aclnnGroupedMatmulV4_steps(call, AS_V4);
}

FH_OPERATOR(aclnnGroupedMatmulWeightNz, ("aclnn_grouped_matmul_weight_nz.h", FH_FLT | FH_I8),
            INPUT_LISTS, GROUPS_ON_DEVICE, FH_OPTIONAL_INTEGERS(tuningConfigOptional),
            FH_PLAIN(int64_t, quantGroupSize), OUTPUT_LISTS)
{
    (void)tuningConfigOptional;
    FH_TRY(fh_check_supported("quantGroupSize", quantGroupSize, 0, 0, "0"));
    return aclnnGroupedMatmulV4_steps(call, AS_V4);
}

/* Adds the weights' gradient, x' weight for each group of rows, to a FLOAT total. */
FH_OPERATOR(aclnnGroupedMatmulAdd, ("aclnn_grouped_matmul_add.h", FH_FLT), FH_IN(x), FH_IN(weight),
            FH_IN(groupList), FH_INOUT(yRef), FH_PLAIN(bool, transposeX),
            FH_PLAIN(bool, transposeWeight), FH_PLAIN(int64_t, groupType))
{
    FH_TRY(fh_check_listed(call, x));
    FH_TRY(fh_check_rank(x, 2, 2));
    FH_TRY(fh_check_rank(weight, 2, 2));
    FH_TRY(fh_check_dtype(call, yRef, FH_F32));
    FH_TRY(fh_check_supported("transposeX", transposeX, 1, 1, "true"));
    FH_TRY(fh_check_supported("transposeWeight", transposeWeight, 0, 0, "false"));
    FH_TRY(fh_check_supported("groupType", groupType, SPLITS_K, SPLITS_K, "2 (K)"));
    int64_t dims[] = {groupList->view.count, x->view.dims[1], weight->view.dims[1]};
    fh_value products = fh_temporary(call, ACL_FLOAT, 3, dims);
    FH_TRY(split_k(call, fh_with_axes_swapped(call, x, 0, 1), weight, groupList, false, products));
    /* The groups may also lie one under another. */
    FH_TRY(yRef->view.rank == 2 ? fh_check_shape(yRef, 2, (int64_t[]){dims[0] * dims[1], dims[2]})
                                : fh_check_shape(yRef, 3, dims));
    fh_store(call, yRef,
             fh_map(call, FH_ADD, ACL_FLOAT, yRef, fh_shaped_like(call, products, yRef)));
    return 0;
}
