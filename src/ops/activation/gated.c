/* One half of an axis, through silu or gelu, gates the other. */
#include "ops/core/declare.h"

static int check_halves(const struct fh_call *call, fh_value x, int64_t dim, fh_value halved,
                        int *axis)
{
    struct fh_view shape = x->view;
    FH_TRY(fh_check_kept_dtype(call, x, halved));
    FH_TRY(fh_check_rank(x, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, shape.rank, axis));
    if (shape.dims[*axis] % 2 != 0)
        return FH_REFUSE("%s has shape %s; its size along dim %" PRId64 " must be even", x->name,
                         fh_shape_text(x).chars, dim);
    shape.dims[*axis] /= 2;
    return fh_check_shape(halved, shape.rank, shape.dims);
}

static fh_value half_of(struct fh_call *call, fh_value value, int axis, int which)
{
    int64_t half = value->view.dims[axis] / 2;
    return fh_slice(call, value, axis, which * half, half);
}

FH_OPERATOR(aclnnSwiGlu, ("aclnn_swi_glu.h", FH_FLT), FH_IN(x), FH_PLAIN(int64_t, dim),
            FH_CONST_OUT(out))
{
    int axis;
    FH_TRY(check_halves(call, x, dim, out, &axis));
    fh_value gate = fh_map(call, FH_SILU, ACL_FLOAT, half_of(call, x, axis, 0));
    fh_store(call, out, fh_map(call, FH_MUL, ACL_FLOAT, gate, half_of(call, x, axis, 1)));
    return 0;
}

FH_OPERATOR(aclnnSwiGluGrad, ("aclnn_swi_glu_grad.h", FH_FLT), FH_IN(yGrad), FH_IN(x),
            FH_PLAIN(int64_t, dim), FH_CONST_OUT(out))
{
    int axis;
    FH_TRY(fh_check_listed(call, yGrad));
    FH_TRY(check_halves(call, x, dim, yGrad, &axis));
    FH_TRY(fh_check_same_dtype(out, x));
    FH_TRY(fh_check_same_shape(out, x));
    fh_value first = half_of(call, x, axis, 0),
             sigmoid = fh_map(call, FH_SIGMOID, ACL_FLOAT, first);
    fh_value silu = fh_map(call, FH_MUL, ACL_FLOAT, first, sigmoid);
    fh_value slope = fh_map(call, FH_ADD, ACL_FLOAT, sigmoid,
                            fh_map(call, FH_SUB_SCALED, ACL_FLOAT, silu, silu, sigmoid));
    fh_value gated = fh_map(call, FH_MUL, ACL_FLOAT, yGrad, half_of(call, x, axis, 1));
    fh_store(call, half_of(call, out, axis, 0), fh_map(call, FH_MUL, ACL_FLOAT, gated, slope));
    fh_store(call, half_of(call, out, axis, 1), fh_map(call, FH_MUL, ACL_FLOAT, yGrad, silu));
    return 0;
}

static int check_approximation(int64_t approximate)
{
    return fh_check_choice("approximate", approximate, 0, 1, "0 (erf) or 1 (tanh)");
}

FH_OPERATOR(aclnnGeGluV3, ("aclnn_geglu.h", FH_FLT), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(int64_t, approximate), FH_PLAIN(bool, activateLeft), FH_OUT(out),
            FH_OUT(outGelu))
{
    int axis;
    FH_TRY(check_halves(call, self, dim, out, &axis));
    FH_TRY(check_halves(call, self, dim, outGelu, &axis));
    FH_TRY(check_approximation(approximate));
    aclDataType dtype = self->view.dtype;
    fh_value gate = fh_store(call, outGelu,
                             fh_map(call, approximate ? FH_GELU_TANH : FH_GELU_ERF, dtype,
                                    half_of(call, self, axis, !activateLeft)));
    fh_store(call, out, fh_map(call, FH_MUL, dtype, gate, half_of(call, self, axis, activateLeft)));
    return 0;
}

FH_OPERATOR(aclnnGeGluV3Backward, ("aclnn_geglu_backward.h", FH_FLT), FH_IN(gradOutput),
            FH_IN(self), FH_IN(gelu), FH_PLAIN(int64_t, dim), FH_PLAIN(int64_t, approximate),
            FH_PLAIN(bool, activateLeft), FH_OUT(gradInput))
{
    int axis;
    FH_TRY(fh_check_listed(call, gradOutput));
    FH_TRY(check_halves(call, self, dim, gradOutput, &axis));
    FH_TRY(check_halves(call, self, dim, gelu, &axis));
    FH_TRY(fh_check_same_dtype(gradInput, self));
    FH_TRY(fh_check_same_shape(gradInput, self));
    FH_TRY(check_approximation(approximate));
    fh_value gated =
        fh_map(call, FH_MUL, ACL_FLOAT, gradOutput, half_of(call, self, axis, activateLeft));
    fh_store(call, half_of(call, gradInput, axis, !activateLeft),
             fh_map(call, approximate ? FH_GELU_TANH_GRADIENT : FH_GELU_ERF_GRADIENT, ACL_FLOAT,
                    gated, half_of(call, self, axis, !activateLeft)));
    fh_store(call, half_of(call, gradInput, axis, activateLeft),
             fh_map(call, FH_MUL, ACL_FLOAT, gradOutput, gelu));
    return 0;
}

FH_OPERATOR(aclnnGeluMul, ("aclnn_gelu_mul.h", FH_FLT), FH_IN(input), FH_STRING(approximate),
            FH_OUT(out))
{
    int axis, is_tanh;
    FH_TRY(check_halves(call, input, -1, out, &axis));
    FH_TRY(
        fh_find_word("approximate", approximate, (const char *[]){"none", "tanh", NULL}, &is_tanh));
    fh_value gate = fh_map(call, is_tanh ? FH_GELU_TANH : FH_GELU_ERF, ACL_FLOAT,
                           half_of(call, input, axis, 0));
    fh_store(call, out, fh_map(call, FH_MUL, ACL_FLOAT, gate, half_of(call, input, axis, 1)));
    return 0;
}
