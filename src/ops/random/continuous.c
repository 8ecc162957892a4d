/* The uniform and the normal distribution. */
#include "base/float_state.h"
#include "ops/random/generator.h"

/* The greatest number, of the dtype that computes, that rounds to less than `end`. */
static __attribute__((noinline)) double last_below(fh_value end)
{
    double top = fh_scalar_number(end).real;
    if (end->view.width > 2)
        return end->view.dtype == ACL_DOUBLE ? nextafter(top, -INFINITY)
                                             : nextafterf((float)top, -INFINITY);
    union fh_element below = {
        .x16 = (uint16_t)(top == 0 ? 0x8001 : end->element.x16 + (top > 0 ? -1 : 1))};
    return nextafterf((float)((top + fh_number_of(end->view.dtype, below).real) / 2), -INFINITY);
}

static int draw_uniform(struct fh_call *call, fh_value out, double from, double to,
                        struct fh_generator generator)
{
    FH_TRY(fh_check_listed(call, out));
    aclDataType dtype = out->view.dtype, computed = fh_computing_dtype(dtype);
    fh_value start = fh_scalar_as(call, fh_double(call, from), dtype),
             end = fh_scalar_as(call, fh_double(call, to), dtype);
    if (!(from <= to) || isinf(fh_scalar_number(start).real) || isinf(fh_scalar_number(end).real))
        return FH_REFUSE("from is %g and to is %g; they must be in order, and finite as %s", from,
                         to, fh_dtype_text(dtype).chars);
    fh_float_state saved = fh_float_state_enter();
    end = fh_double(call, fmax(last_below(end), fh_scalar_number(start).real));
    fh_float_state_leave(saved);
    fh_value drawn =
        fh_random_fractions(call, generator, fh_positions_in(call, &out->view), computed);
    fh_store(call, out, fh_map(call, FH_UNIFORM, computed, drawn, start, end));
    return 0;
}

FH_OPERATOR(aclnnInplaceUniform, ("aclnn_uniform.h", FH_FLT | FH_F64), FH_CONST_INOUT(selfRef),
            FH_PLAIN(double, from), FH_PLAIN(double, to), FH_PLAIN(uint64_t, seed),
            FH_PLAIN(uint64_t, offset))
{
    return draw_uniform(call, selfRef, from, to, fh_generator_of(call, seed, offset));
}

FH_OPERATOR(aclnnInplaceUniformTensor, ("aclnn_uniform.h", FH_FLT | FH_F64),
            FH_CONST_INOUT(selfRef), FH_PLAIN(double, from), FH_PLAIN(double, to),
            FH_IN(seedTensor), FH_IN(offsetTensor), FH_PLAIN(uint64_t, offset))
{
    struct fh_generator generator;
    FH_TRY(fh_find_generator(call, seedTensor, offsetTensor, offset, &generator));
    return draw_uniform(call, selfRef, from, to, generator);
}

/* Each number takes two fractions, at neighbouring positions. */
static int draw_normal(struct fh_call *call, fh_value out, fh_value mean, fh_value deviation,
                       struct fh_generator generator)
{
    FH_TRY(fh_check_listed(call, out));
    if (fh_is_scalar(deviation) && !(fh_scalar_number(deviation).real >= 0))
        return FH_REFUSE("std is %g; it must be 0 or more", fh_scalar_number(deviation).real);
    aclDataType dtype = fh_computing_dtype(fh_floating_dtype(out->view.dtype));
    fh_value fractions[2];
    for (int i = 0; i < 2; i++) {
        struct fh_value_data *positions = fh_positions_in(call, &out->view);
        positions->view.offset = i;
        for (int axis = 0; axis < positions->view.rank; axis++)
            positions->view.strides[axis] *= 2;
        fractions[i] = fh_random_fractions(call, generator, positions, dtype);
    }
    fh_store(call, out,
             fh_map(call, FH_NORMAL, dtype, fractions[0], fractions[1], mean, deviation));
    return 0;
}

FH_OPERATOR(aclnnInplaceNormal, ("aclnn_normal.h", FH_REAL_OR_BOOL), FH_CONST_INOUT(selfRef),
            FH_PLAIN(float, mean), FH_PLAIN(float, std), FH_PLAIN(int64_t, seed),
            FH_PLAIN(int64_t, offset))
{
    return draw_normal(call, selfRef, fh_double(call, mean), fh_double(call, std),
                       fh_generator_of(call, seed, offset));
}

FH_OPERATOR(aclnnInplaceNormalTensor, ("aclnn_normal.h", FH_REAL_OR_BOOL), FH_CONST_INOUT(selfRef),
            FH_PLAIN(float, mean), FH_PLAIN(float, std), FH_IN(seedTensor), FH_IN(offsetTensor),
            FH_PLAIN(int64_t, offset))
{
    struct fh_generator generator;
    FH_TRY(fh_find_generator(call, seedTensor, offsetTensor, offset, &generator));
    return draw_normal(call, selfRef, fh_double(call, mean), fh_double(call, std), generator);
}

FH_OPERATOR(aclnnNormalFloatFloat, ("aclnn_normal_out.h", FH_FLT | FH_F64), FH_PLAIN(float, mean),
            FH_PLAIN(float, std), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return draw_normal(call, out, fh_double(call, mean), fh_double(call, std),
                       fh_generator_of(call, seed, offset));
}

static int draw_from_tensors(struct fh_call *call, fh_value out, fh_value mean, fh_value deviation,
                             int64_t seed, int64_t offset)
{
    FH_TRY(fh_check_listed(call, fh_is_scalar(mean) ? NULL : mean));
    FH_TRY(fh_check_listed(call, fh_is_scalar(deviation) ? NULL : deviation));
    FH_TRY(fh_check_broadcast(FH_VALUES(mean, deviation), out));
    return draw_normal(call, out, mean, deviation, fh_generator_of(call, seed, offset));
}

FH_OPERATOR(aclnnNormalTensorFloat, ("aclnn_normal_out.h", FH_FLT | FH_F64), FH_IN(mean),
            FH_PLAIN(float, std), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return draw_from_tensors(call, out, mean, fh_double(call, std), seed, offset);
}

FH_OPERATOR(aclnnNormalFloatTensor, ("aclnn_normal_out.h", FH_FLT | FH_F64), FH_PLAIN(float, mean),
            FH_IN(std), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return draw_from_tensors(call, out, fh_double(call, mean), std, seed, offset);
}

FH_OPERATOR(aclnnNormalTensorTensor, ("aclnn_normal_out.h", FH_FLT | FH_F64), FH_IN(mean),
            FH_IN(std), FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return draw_from_tensors(call, out, mean, std, seed, offset);
}
