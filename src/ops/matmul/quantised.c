/* Matmuls with weights that are quantised, or converted for a card's matrix unit. */
#include "base/integers.h"
#include "ops/core/declare.h"
#include "ops/quantisation/int4.h"

enum { BLOCK = 16, GROUP_UNIT = 32 };

/* Describes an INT4 weight as the bytes that hold it. The plan's argument changes too, since the
 * checks of bounds and overlap count bytes. */
static int find_bytes(struct fh_call *call, fh_value weight, struct fh_quantised *found)
{
    struct fh_value_data *bytes = fh_derive(call, weight);
    struct fh_view *view = &bytes->view;
    found->bytes = bytes;
    found->pairing = FH_WHOLE_BYTES;
    if (view->dtype != ACL_INT4)
        return call->status;
    int along = view->strides[0] != 1 || view->dims[0] % 2 != 0, other = !along;
    if (view->count > 0 &&
        (view->strides[along] != 1 || view->dims[along] % 2 != 0 || view->offset % 2 != 0 ||
         (view->dims[other] > 1 && view->strides[other] % 2 != 0)))
        return FH_REFUSE("%s (%s) has dtype ACL_INT4; one axis must have the stride 1 and an even "
                         "size, and the other stride and the offset must be even",
                         weight->name, fh_view_text(view).chars);
    found->pairing = along == 0 ? FH_PAIRED_ROWS : FH_PAIRED_COLUMNS;
    view->dtype = ACL_UINT8;
    view->width = 1;
    view->dims[along] /= 2;
    view->strides[other] /= 2;
    view->offset /= 2;
    FH_TRY(fh_check_size(view));
    *call->plan->arguments[weight->source].view = *view;
    return 0;
}

/* An INT32 weight holds INT4 numbers along its contiguous axis. This gives the bytes that hold
 * them.
 */
static int find_packed_bytes(struct fh_call *call, fh_value weight, int along,
                             struct fh_quantised *found)
{
    struct fh_value_data *bytes = fh_derive(call, weight);
    struct fh_view *view = &bytes->view;
    if (view->count > 0 && view->dims[along] > 1 && view->strides[along] != 1)
        return FH_REFUSE(
            "%s (%s) holds INT4 numbers along its axis %d, which must have the stride 1",
            weight->name, fh_view_text(view).chars, along);
    found->bytes = bytes;
    found->pairing = along == 0 ? FH_PAIRED_ROWS : FH_PAIRED_COLUMNS;
    view->dims[along] *= view->width;
    view->strides[along] = 1;
    view->strides[!along] *= view->width;
    view->offset *= view->width;
    view->dtype = ACL_UINT8;
    view->width = 1;
    return fh_check_size(view);
}

/* Scales and offsets have one number for each column of each group, or one for all. */
static int check_scales(struct fh_call *call, fh_value *scales, fh_value x, int64_t groups,
                        int64_t columns)
{
    if (!*scales)
        return 0;
    FH_TRY(fh_check_same_dtype(*scales, x));
    FH_TRY(fh_check_rank(*scales, 0, 2));
    *scales = fh_with_rank(call, *scales, 2);
    return groups == 1 && (*scales)->view.count == 1
               ? 0
               : fh_check_shape(*scales, 2, (int64_t[]){groups, columns});
}

/* y = x ((weight + antiquantOffset) * antiquantScale) + bias */
FH_OPERATOR(aclnnWeightQuantBatchMatmulV2,
            ("aclnn_weight_quant_batch_matmul_v2.h", FH_F16 | FH_BF16), FH_IN(x), FH_WEIGHT(weight),
            FH_IN(antiquantScale), FH_OPTIONAL_IN(antiquantOffsetOptional),
            FH_OPTIONAL_IN(quantScaleOptional), FH_OPTIONAL_IN(quantOffsetOptional),
            FH_OPTIONAL_IN(biasOptional), FH_PLAIN(int, antiquantGroupSize), FH_CONST_OUT(y))
{
    FH_TRY(
        fh_check_absent(FH_VALUES(quantScaleOptional, quantOffsetOptional), "a quantised output"));
    FH_TRY(fh_check_kept_dtype(call, x, y));
    FH_TRY(fh_check_dtype(call, weight, FH_I8 | FH_I32 | FH_DTYPE(ACL_INT4)));
    FH_TRY(fh_check_rank(x, 2, 2));
    FH_TRY(fh_check_rank(weight, 2, 2));
    bool is_packed = weight->view.dtype == ACL_INT32;
    int packed_axis = weight->view.dims[0] == x->view.dims[1];
    struct fh_value_data *numbers = fh_derive(call, weight);
    numbers->view.dims[packed_axis] *= is_packed && weight->view.count > 0 ? FH_INT4_IN_WORD : 1;
    FH_TRY(fh_check_inner_sizes(x, numbers));
    int64_t k_size = x->view.dims[1], columns = numbers->view.dims[1];
    FH_TRY(fh_check_shape(y, 2, (int64_t[]){x->view.dims[0], columns}));
    if (antiquantGroupSize < 0 || antiquantGroupSize % GROUP_UNIT != 0)
        return FH_REFUSE("antiquantGroupSize is %d; it must be 0, or a positive multiple of %d",
                         antiquantGroupSize, GROUP_UNIT);
    FH_TRY(fh_check_case(call, "a single group of scales for all of K",
                         antiquantGroupSize > 0 && antiquantGroupSize >= k_size, weight));
    struct fh_quantised b = {NULL, antiquantScale, antiquantOffsetOptional,
                             .group = antiquantGroupSize ? antiquantGroupSize : fh_max(k_size, 1)};
    int64_t groups = antiquantGroupSize ? fh_divide_up(k_size, b.group) : 1;
    FH_TRY(check_scales(call, &b.scales, x, groups, columns));
    FH_TRY(check_scales(call, &b.offsets, x, groups, columns));
    FH_TRY(fh_check_dtype(call, biasOptional, FH_DTYPE(x->view.dtype) | FH_F32));
    if (biasOptional)
        FH_TRY(fh_check_broadcasts_to(biasOptional, "a row of y", 2, (int64_t[]){1, columns}));
    FH_TRY(is_packed ? find_packed_bytes(call, weight, packed_axis, &b)
                     : find_bytes(call, weight, &b));
    if (y->view.count > 0)
        fh_store(call, y, fh_quantised_matmul(call, x, b, biasOptional));
    return 0;
}

/* A card has forms of its matmuls for a weight in FRACTAL_NZ. */
FH_OPERATOR(aclnnMatmulWeightNz, ("aclnn_matmul.h", FH_FLT), FH_IN(self), FH_WEIGHT(mat2),
            FH_OUT(out), FH_PLAIN(int8_t, cubeMathType))
{
    FH_TRY(fh_check_listed(call, self));
    return aclnnMatmul_steps(call, self, mat2, out, cubeMathType);
}

/* A program cannot see the layout of a converted weight, so Foothill keeps the plain one. */
FH_OPERATOR(aclnnTransMatmulWeight, ("aclnn_trans_matmul_weight.h", FH_FLT | FH_I8),
            FH_INOUT(mmWeightRef))
{
    FH_TRY(fh_check_listed(call, mmWeightRef));
    return fh_check_rank(mmWeightRef, 2, 6);
}

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *tensorShape, aclDataType dataType,
                                             uint64_t *weightTensorSize)
{
    void *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_find_descriptor(&fh_int_arrays, tensorShape, "tensorShape", &found));
    FH_TRY(fh_aclnn_require(weightTensorSize, "weightTensorSize"));
    if (!fh_dtype_in(dataType, FH_FLT | FH_I8))
        return FH_REFUSE("dataType is %s; it must be one of %s", fh_dtype_text(dataType).chars,
                         fh_dtype_set_text(FH_FLT | FH_I8).chars);
    const struct fh_array *shape = found;
    const int64_t *dims = shape->items, rank = (int64_t)shape->size;
    int64_t count = 1;
    bool is_valid = rank >= 2 && rank <= 6;
    for (int64_t axis = 0; is_valid && axis < rank; axis++) {
        int64_t unit = axis < rank - 2                            ? 1
                       : axis == rank - 1 && dataType == ACL_INT8 ? 2 * BLOCK
                                                                  : BLOCK;
        is_valid = dims[axis] >= 0 && dims[axis] < INT64_MAX - unit &&
                   !__builtin_mul_overflow(count, fh_round_up(dims[axis], unit), &count);
    }
    if (!is_valid)
        return FH_REFUSE("tensorShape is %s; it must be 2 to 6 sizes, not negative, whose product "
                         "fits 63 bits",
                         fh_list_text(dims, rank).chars);
    *weightTensorSize = (uint64_t)count;
    return 0;
}
