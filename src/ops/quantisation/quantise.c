/* From floats to integers, rounding halves to even and saturating. */
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/quantisation/int4.h"

static const aclDataType dtype = ACL_FLOAT;

/* FLOAT cannot hold the ends of INT32. */
static fh_value saturated(struct fh_call *call, fh_value rounded, double least, double most)
{
    return fh_map(
        call, FH_CLAMP, most > 1 << 24 ? ACL_DOUBLE : dtype,
        FH_OF(NAN_TO_NUM, rounded, FH_NUMBER(0), FH_NUMBER(INFINITY), FH_NUMBER(-INFINITY)),
        FH_NUMBER(least), FH_NUMBER(most));
}

/* One number, or one for each position along the axis. */
static int find_along(struct fh_call *call, fh_value x, int64_t dim, fh_value *numbers)
{
    int64_t dims[] = {1, 1, 1, 1, 1, 1, 1, 1};
    int axis;
    if (!*numbers || (*numbers)->view.count == 1) {
        *numbers = *numbers ? fh_as_one_element(call, *numbers) : FH_NUMBER(0);
        return 0;
    }
    FH_TRY(fh_find_axis("axis", dim, x->view.rank, &axis));
    dims[axis] = x->view.rank > 0 ? x->view.dims[axis] : 1;
    *numbers = fh_reshaped(call, *numbers, x->view.rank, dims);
    return call->status;
}

/* round(x / scales) + zeroPoints */
FH_OPERATOR(aclnnQuantize, ("aclnn_quantize.h", FH_FLT), FH_IN(x), FH_IN(scales),
            FH_OPTIONAL_IN(zeroPoints), FH_PLAIN(aclDataType, dataType), FH_PLAIN(int32_t, axis),
            FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, x));
    FH_TRY(fh_check_dtype(call, scales, FH_FLT | FH_F64));
    FH_TRY(fh_check_dtype(call, zeroPoints, FH_FLT | FH_INT));
    FH_TRY(fh_check_dtype(call, out, FH_I8 | FH_U8 | FH_I32));
    FH_TRY(fh_check_named_dtype(out, dataType));
    FH_TRY(fh_check_same_shape(out, x));
    FH_TRY(find_along(call, x, axis, &scales));
    FH_TRY(find_along(call, x, axis, &zeroPoints));
    double most = dataType == ACL_INT32 ? INT32_MAX : dataType == ACL_INT8 ? INT8_MAX : UINT8_MAX;
    fh_value rounded = FH_OF(ROUND, FH_OF(ADD, FH_OF(DIV, x, scales), zeroPoints));
    fh_store(call, out, saturated(call, rounded, dataType == ACL_UINT8 ? 0 : -most - 1, most));
    return 0;
}

/* With groups, rows up to each end in `ends` take that row of the scales. */
static int smooth(struct fh_call *call, fh_value *x, fh_value scales, fh_value ends)
{
    int64_t width = (*x)->view.dims[(*x)->view.rank - 1];
    FH_TRY(fh_check_dtype(call, scales, FH_FLT));
    FH_TRY(fh_check_dtype(call, ends, FH_I32 | FH_I64));
    if (ends) {
        FH_TRY(fh_aclnn_require(scales, "smoothScalesOptional"));
        FH_TRY(fh_check_rank(ends, 1, 1));
        FH_TRY(fh_check_shape(scales, 2, (int64_t[]){fh_max(ends->view.count, 1), width}));
        struct fh_view rows = {.rank = 1, .dims = {(*x)->view.count / width}};
        fh_value groups = fh_count_before(
            call, ACL_INT64, ends, fh_in_memory(call, fh_positions_along(call, &rows, 0)), true);
        struct fh_value_data *named = fh_derive(call, groups);
        named->name = "the group of a row";
        scales = fh_shaped_like(call, fh_take_rows(call, scales, named), *x);
    } else {
        FH_TRY(fh_check_shape(scales, 1, &width));
    }
    *x = scales ? fh_materialise(call, FH_OF(MUL, *x, scales)) : *x;
    return 0;
}

/* Each row gets the scale that fills the range, and if `offset` is given that range starts at its
 * least element. An INT32 output holds INT4 numbers. */
static int quantise_rows(struct fh_call *call, fh_value x, fh_value scales, fh_value ends,
                         fh_value out, fh_value scale, fh_value offset)
{
    struct fh_view shape = x->view;
    int last = shape.rank - 1;
    FH_TRY(fh_check_listed(call, x));
    FH_TRY(fh_check_rank(x, 2, FH_MAX_RANK - 1));
    FH_TRY(fh_check_dtype(call, out, FH_I8 | FH_I32));
    bool is_int4 = out->view.dtype == ACL_INT32;
    int each = is_int4 ? FH_INT4_IN_WORD : 1;
    if (shape.dims[last] == 0 || shape.dims[last] % each != 0)
        return FH_REFUSE("x has shape %s; its last size must be a positive multiple of %d",
                         fh_shape_text(x).chars, each);
    shape.dims[last] /= each;
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    FH_TRY(fh_check_dtype(call, scale, FH_F32));
    FH_TRY(fh_check_dtype(call, offset, FH_F32));
    FH_TRY(fh_check_shape(scale, last, shape.dims));
    FH_TRY(fh_check_same_shape(offset, scale));
    FH_TRY(smooth(call, &x, scales, ends));

    double most = is_int4 ? 7 : INT8_MAX;
    fh_value greatest = fh_materialise(
                 call, fh_reduce(call, FH_MAX, dtype, offset ? x : FH_OF(ABS, x), 1U << last)),
             range = offset ? FH_OF(SUB, greatest, fh_reduce(call, FH_MIN, dtype, x, 1U << last))
                            : greatest,
             step =
                 fh_materialise(call, FH_OF(DIV, range, FH_NUMBER(offset ? 2 * most + 1 : most))),
             zero = offset ? fh_materialise(call,
                                            FH_OF(SUB, FH_NUMBER(most), FH_OF(DIV, greatest, step)))
                           : NULL,
             numbers = FH_OF(DIV, x, step);
    numbers =
        saturated(call, FH_OF(ROUND, zero ? FH_OF(ADD, numbers, zero) : numbers), -most - 1, most);
    fh_store(call, out, is_int4 ? fh_pack_int4(call, fh_cast(call, numbers, ACL_INT32)) : numbers);
    fh_store(call, fh_with_axis_at(call, scale, last), step);
    if (offset)
        fh_store(call, fh_with_axis_at(call, offset, last), zero);
    return 0;
}

FH_OPERATOR(aclnnDynamicQuant, ("aclnn_dynamic_quant.h", FH_FLT), FH_IN(x),
            FH_OPTIONAL_IN(smoothScalesOptional), FH_OUT(yOut), FH_OUT(scaleOut))
{
    return quantise_rows(call, x, smoothScalesOptional, NULL, yOut, scaleOut, NULL);
}

FH_OPERATOR(aclnnDynamicQuantV2, ("aclnn_dynamic_quant_v2.h", FH_FLT), FH_IN(x),
            FH_OPTIONAL_IN(smoothScalesOptional), FH_OPTIONAL_IN(groupIndexOptional),
            FH_PLAIN(int64_t, dstType), FH_OUT(yOut), FH_OUT(scaleOut),
            FH_OPTIONAL_OUT(offsetOutOptional))
{
    FH_TRY(fh_check_named_dtype(yOut, dstType == ACL_INT4 ? ACL_INT32 : (aclDataType)dstType));
    return quantise_rows(call, x, smoothScalesOptional, groupIndexOptional, yOut, scaleOut,
                         offsetOutOptional);
}

/* An RMS norm of x1 + x2 in FLOAT, which is quantised once or twice, each with its own smoothing.
 * With no mask, the second output is made if both smoothings are given. */
FH_OPERATOR(aclnnAddRmsNormDynamicQuantV2, ("aclnn_add_rms_norm_dynamic_quant_v2.h", FH_FLT),
            FH_IN(x1), FH_IN(x2), FH_IN(gamma), FH_OPTIONAL_IN(smoothScale1Optional),
            FH_OPTIONAL_IN(smoothScale2Optional), FH_OPTIONAL_IN(betaOptional),
            FH_PLAIN(double, epsilon), FH_OPTIONAL_BOOLS(outputMask), FH_OPTIONAL_OUT(y1Out),
            FH_OPTIONAL_OUT(y2Out), FH_OUT(xOut), FH_OPTIONAL_OUT(scale1Out),
            FH_OPTIONAL_OUT(scale2Out))
{
    const bool usual[] = {true, smoothScale1Optional && smoothScale2Optional};
    if (outputMask.size == 0)
        outputMask = (struct fh_items){outputMask.name, 2, .bools = usual};
    FH_TRY(fh_apply_output_mask(outputMask, 2,
                                (struct fh_masked_output[]){FH_MASKED(y1Out), FH_MASKED(y2Out)}));
    FH_TRY(fh_apply_output_mask(
        outputMask, 2, (struct fh_masked_output[]){FH_MASKED(scale1Out), FH_MASKED(scale2Out)}));
    FH_TRY(fh_check_kept_dtype(call, x1, xOut));
    FH_TRY(fh_check_rank(x1, 2, FH_MAX_RANK - 1));
    FH_TRY(fh_check_same_dtype(x2, x1));
    FH_TRY(fh_check_same_shape(x2, x1));
    FH_TRY(fh_check_same_shape(xOut, x1));
    FH_TRY(fh_check_same_dtype(gamma, x1));
    FH_TRY(fh_check_dtype(call, betaOptional, FH_DTYPE(x1->view.dtype)));
    int last = x1->view.rank - 1;
    FH_TRY(fh_check_shape(gamma, 1, x1->view.dims + last));
    FH_TRY(fh_check_same_shape(betaOptional, gamma));
    fh_value sum = fh_store(call, xOut, fh_map(call, FH_ADD, x1->view.dtype, x1, x2)),
             y = fh_temporary_like(call, x1, dtype);
    fh_store(
        call, y,
        fh_normalise(call, FH_RMS_NORM, fh_cast(call, sum, dtype), 1U << last, epsilon,
                     (struct fh_norm_operands){.weight = fh_with_rank(call, gamma, last + 1)}));
    if (betaOptional)
        y = fh_materialise(call, FH_OF(ADD, y, betaOptional));
    if (y1Out)
        FH_TRY(quantise_rows(call, y, smoothScale1Optional, NULL, y1Out, scale1Out, NULL));
    return y2Out ? quantise_rows(call, y, smoothScale2Optional, NULL, y2Out, scale2Out, NULL) : 0;
}
