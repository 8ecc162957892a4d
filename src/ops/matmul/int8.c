/* Products of INT8 activations and weights, with their scales. */
#include "ops/core/declare.h"
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

/* A K block of such products is exact in FLOAT, whose kernels are far faster than the integers'.
 * Only a total beyond 2^24 is rounded. */
static fh_value product_in_floats(struct fh_call *call, fh_value a, fh_value b,
                                  const struct fh_view *shape)
{
    int64_t k_size = b->view.dims[0];
    fh_value rows = fh_in_shape(call, fh_cast(call, a, ACL_FLOAT), 2,
                                (int64_t[]){a->view.count / k_size, k_size}),
             one = fh_with_rank(call, fh_host_vector(call, "1", ACL_FLOAT, 1, &(float){1}), 2);
    fh_value product =
        fh_quantised_matmul(call, rows, (struct fh_quantised){b, one, .group = k_size}, NULL);
    return fh_in_shape(call, product, shape->rank, shape->dims);
}

/* The bits of a value in one dtype of 32 bits, as the other. */
static fh_value bit_cast(struct fh_call *call, fh_value value, aclDataType from, aclDataType to)
{
    struct fh_value_data *same = fh_derive(call, fh_dense_copy(call, value, from));
    same->view.dtype = to;
    return same;
}

/* A card's matrix unit takes the top 19 bits of a FLOAT scale, in a word with a flag. */
FH_OPERATOR(aclnnTransQuantParamV2, ("aclnn_trans_quant_param_v2.h", FH_F32), FH_IN(scale),
            FH_OPTIONAL_IN(offsetOptional), FH_OUT(out))
{
    const aclDataType dtype = ACL_INT64;
    FH_TRY(fh_check_absent(FH_VALUES(offsetOptional), "a quantised output"));
    FH_TRY(fh_check_listed(call, scale));
    FH_TRY(fh_check_rank(scale, 1, 2));
    FH_TRY(fh_check_dtype(call, out, FH_I64 | FH_U64));
    FH_TRY(fh_check_same_shape(out, scale));
    fh_value bits = FH_OF(BITWISE_AND, bit_cast(call, scale, ACL_FLOAT, ACL_INT32),
                          fh_integer(call, 0xffffe000));
    fh_store(call, out, FH_OF(ADD, bits, fh_integer(call, INT64_C(1) << 46)));
    return 0;
}

static int check_per_column(fh_value value, int64_t columns)
{
    return !value || (value->view.rank == 1 && value->view.count == 1)
               ? 0
               : fh_check_shape(value, 1, &columns);
}

#define PARAMETERS(weight)                                                                         \
    FH_IN(x1), weight(x2), FH_OPTIONAL_IN(x1ScaleOptional), FH_IN(x2Scale),                        \
        FH_OPTIONAL_IN(yScaleOptional), FH_OPTIONAL_IN(x1OffsetOptional),                          \
        FH_OPTIONAL_IN(x2OffsetOptional), FH_OPTIONAL_IN(yOffsetOptional),                         \
        FH_OPTIONAL_IN(biasOptional), FH_PLAIN(bool, transposeX1), FH_PLAIN(bool, transposeX2),    \
        FH_PLAIN(int64_t, groupSize), FH_OUT(out)

/* An INT32 bias is added before the scales, and another after them. An INT32 output is unscaled. */
FH_OPERATOR(aclnnQuantMatmulV5, ("aclnn_quant_matmul_v5.h", FH_I8), PARAMETERS(FH_IN))
{
    const aclDataType dtype = ACL_FLOAT;
    struct fh_view shape;
    FH_TRY(fh_check_absent(
        FH_VALUES(yScaleOptional, x1OffsetOptional, x2OffsetOptional, yOffsetOptional),
        "offsets or a quantised output"));
    FH_TRY(fh_check_supported("groupSize", groupSize, 0, 0, "0"));
    FH_TRY(fh_check_listed(call, x1));
    FH_TRY(fh_check_listed(call, x2));
    FH_TRY(fh_check_rank(x1, 2, 6));
    FH_TRY(fh_check_rank(x2, 2, 6));
    if (transposeX1)
        x1 = fh_with_axes_swapped(call, x1, x1->view.rank - 2, x1->view.rank - 1);
    if (transposeX2)
        x2 = fh_with_axes_swapped(call, x2, x2->view.rank - 2, x2->view.rank - 1);
    FH_TRY(fh_check_inner_sizes(x1, x2));
    FH_TRY(fh_find_matmul_shape(x1, x2, &shape));
    FH_TRY(fh_check_dtype(call, out, FH_FLT | FH_I32));
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    bool is_scaled = out->view.dtype != ACL_INT32;
    FH_TRY(fh_check_dtype(call, x2Scale, FH_F32 | FH_BF16 | FH_I64 | FH_U64));
    FH_TRY(check_per_column(x2Scale, shape.dims[shape.rank - 1]));
    FH_TRY(fh_check_dtype(call, x1ScaleOptional, FH_F32));
    FH_TRY(check_per_column(x1ScaleOptional, shape.dims[shape.rank - 2]));
    FH_TRY(fh_check_dtype(call, biasOptional, FH_I32 | (is_scaled ? FH_FLT : 0)));
    if (biasOptional)
        FH_TRY(fh_check_broadcasts_to(biasOptional, "out", shape.rank, shape.dims));
    if (out->view.count == 0)
        return 0;
    if (!fh_dtype_in(x2Scale->view.dtype, FH_FLT))
        x2Scale = bit_cast(call, x2Scale, ACL_INT32, ACL_FLOAT);
    bool adds_first = biasOptional && biasOptional->view.dtype == ACL_INT32;
    fh_value y = is_scaled && x2->view.rank == 2 && x2->view.count > 0
                     ? product_in_floats(call, x1, x2, &shape)
                     : fh_matmul(call, ACL_INT32, x1, x2);
    if (adds_first)
        y = fh_map(call, FH_ADD, y->view.dtype, y, biasOptional);
    if (is_scaled)
        y = FH_OF(MUL, y, x2Scale);
    if (is_scaled && x1ScaleOptional)
        y = FH_OF(MUL, y, fh_with_axis_at(call, x1ScaleOptional, 1));
    fh_store(call, out, biasOptional && !adds_first ? FH_OF(ADD, y, biasOptional) : y);
    return 0;
}

FH_OPERATOR(aclnnQuantMatmulWeightNz, ("aclnn_quant_matmul_weight_nz.h", FH_I8),
            PARAMETERS(FH_WEIGHT))
{
    return aclnnQuantMatmulV5_body(call FH_EACH(FH_AS_NAME, PARAMETERS(FH_WEIGHT)));
}
