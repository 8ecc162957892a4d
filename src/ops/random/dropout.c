#include "ops/random/dropout.h"

#include "base/integers.h"
#include "ops/random/generator.h"

enum { BITS_PER_BLOCK = 128 };

static int check_mask(const struct fh_call *call, fh_value mask, int64_t count, double prob)
{
    if (!(prob >= 0 && prob <= 1))
        return FH_REFUSE("prob is %g; it must be in [0, 1]", prob);
    FH_TRY(fh_check_dtype(call, mask, FH_U8));
    int64_t bytes = fh_divide_up(count, BITS_PER_BLOCK) * (BITS_PER_BLOCK / 8);
    /* PyTorch leaves spare bytes in the masks of attention. */
    return mask->view.rank == 1 && mask->view.count >= bytes ? 0 : fh_check_shape(mask, 1, &bytes);
}

static int draw_mask(struct fh_call *call, struct fh_items shape, double prob,
                     struct fh_generator generator, fh_value out)
{
    int64_t count = 1;
    for (int64_t i = 0; i < shape.size; i++)
        if (shape.integers[i] < 0 || __builtin_mul_overflow(count, shape.integers[i], &count))
            return FH_REFUSE("shape is %s; no size may be negative, and their product must fit",
                             fh_list_text(shape.integers, shape.size).chars);
    FH_TRY(check_mask(call, out, count, prob));
    int64_t odds = (INT64_C(1) << 32) - (int64_t)round(prob * 0x1p32);
    fh_store(call, out,
             fh_map(call, FH_RANDOM_FLAGS, ACL_INT64, fh_positions_in(call, &out->view),
                    generator.seed, generator.offset, fh_integer(call, odds)));
    return 0;
}

FH_OPERATOR(aclnnDropoutGenMask, ("aclnn_dropout_gen_mask.h", FH_U8), FH_INTEGERS(shape),
            FH_PLAIN(double, prob), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return draw_mask(call, shape, prob, fh_generator_of(call, seed, offset), out);
}

/* `probDataType` never lowers the precision of `prob`. */
FH_OPERATOR(aclnnDropoutGenMaskV2, ("aclnn_dropout_gen_mask.h", FH_U8), FH_INTEGERS(shape),
            FH_PLAIN(double, prob), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset),
            FH_PLAIN(aclDataType, probDataType), FH_OUT(out))
{
    FH_TRY(fh_check_dtype_given(call, "probDataType", probDataType, FH_FLT | FH_F64));
    return draw_mask(call, shape, prob, fh_generator_of(call, seed, offset), out);
}

FH_OPERATOR(aclnnDropoutGenMaskV2Tensor, ("aclnn_dropout_gen_mask.h", FH_U8), FH_INTEGERS(shape),
            FH_PLAIN(double, prob), FH_IN(seedTensor), FH_IN(offsetTensor),
            FH_PLAIN(int64_t, offset), FH_PLAIN(aclDataType, probDataType), FH_OUT(out))
{
    struct fh_generator generator;
    FH_TRY(fh_check_dtype_given(call, "probDataType", probDataType, FH_FLT | FH_F64));
    FH_TRY(fh_find_generator(call, seedTensor, offsetTensor, offset, &generator));
    return draw_mask(call, shape, prob, generator, out);
}

fh_value fh_unpack_mask(struct fh_call *call, fh_value mask, const struct fh_view *shape)
{
    mask = fh_slice(call, mask, 0, 0, fh_divide_up(shape->count, 8));
    struct fh_value_data *bytes = fh_derive(call, fh_map(call, FH_UNPACK_BITS, ACL_INT64, mask));
    bytes->view = *shape;
    bytes->view.storage = NULL;
    bytes->view.dtype = ACL_UINT8;
    bytes->view.width = 1;
    bytes->view.offset = 0;
    fh_make_dense(&bytes->view);
    return bytes;
}

FH_OPERATOR(aclnnDropoutDoMask, ("aclnn_dropout_do_mask.h", FH_FLT | FH_F64), FH_IN(self),
            FH_IN(mask), FH_PLAIN(double, prob), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_shape(out, self));
    FH_TRY(check_mask(call, mask, self->view.count, prob));
    fh_store(call, out,
             fh_map(call, FH_SCALE_IF, self->view.dtype, self,
                    fh_unpack_mask(call, mask, &self->view),
                    fh_double(call, prob == 1 ? 0 : 1 / (1 - prob))));
    return 0;
}

FH_OPERATOR(aclnnMaskedScale, ("aclnn_masked_scale.h", FH_FLT | FH_F64), FH_IN(self), FH_IN(mask),
            FH_PLAIN(float, scale), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_dtype(call, mask, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_same_shape(mask, self));
    FH_TRY(fh_check_same_shape(out, self));
    aclDataType dtype = fh_computing_dtype(self->view.dtype);
    fh_store(call, out,
             fh_map(call, FH_MUL, dtype, fh_map(call, FH_MUL, dtype, self, mask),
                    fh_double(call, scale)));
    return 0;
}
