/* Dot and cross products, matmuls with a bias, and the trace. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* Nothing complex: PyTorch sends vdot here too, and does not conjugate. */
FH_OPERATOR(aclnnDot, ("aclnn_dot.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_IN(tensor),
            FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, tensor));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_rank(self, 0, 1));
    FH_TRY(fh_check_same_shape(tensor, self));
    FH_TRY(fh_find_reduced_output(call, self, ~0U, false, &out));
    fh_store(call, fh_with_rank(call, out, 2),
             fh_matmul(call, self->view.dtype, fh_with_rank(call, self, 2),
                       fh_with_axis_at(call, fh_with_an_axis(call, tensor), 1)));
    return 0;
}

FH_OPERATOR(aclnnLinalgCross, ("aclnn_linalg_cross.h", FH_INEXACT | FH_INT), FH_IN(self),
            FH_IN(other), FH_PLAIN(int64_t, dim), FH_OUT(out))
{
    int axis, rank = out->view.rank;
    FH_TRY(fh_check_kept_dtype(call, self, other));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_broadcast(FH_VALUES(self, other), out));
    FH_TRY(fh_check_rank(out, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, rank, &axis));
    fh_value a = fh_with_rank(call, self, rank), b = fh_with_rank(call, other, rank);
    FH_TRY(call->status);
    if (a->view.dims[axis] != 3 || b->view.dims[axis] != 3)
        return FH_REFUSE(
            "self has shape %s and other %s; each must have the size 3 along dim, %" PRId64,
            fh_shape_text(self).chars, fh_shape_text(other).chars, dim);
    aclDataType dtype = fh_computing_dtype(self->view.dtype);
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        fh_value plus = fh_map(call, FH_MUL, dtype, fh_slice(call, a, axis, next, 1),
                               fh_slice(call, b, axis, last, 1));
        fh_value minus = fh_map(call, FH_MUL, dtype, fh_slice(call, a, axis, last, 1),
                                fh_slice(call, b, axis, next, 1));
        fh_store(call, fh_slice(call, out, axis, i, 1), fh_map(call, FH_SUB, dtype, plus, minus));
    }
    return 0;
}

FH_OPERATOR(aclnnTrace, ("aclnn_trace.h", FH_COMMON), FH_IN(self), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, self->view.dtype));
    FH_TRY(fh_check_rank(self, 2, 2));
    fh_value diagonal = fh_matrix_diagonal(call, self, 0);
    FH_TRY(fh_find_reduced_output(call, diagonal, ~0U, false, &out));
    fh_store(call, out, fh_reduce(call, FH_SUM, out->view.dtype, diagonal, ~0U));
    return 0;
}

/* out = beta * self + alpha * A B */
struct scaled_sum {
    fh_value self, beta, alpha, a, b, out;
    aclDataType dtype; /* of A and B */
};

static int check_operands(struct fh_call *call, struct scaled_sum *sum, int a_rank, int b_rank)
{
    FH_TRY(fh_check_listed(call, sum->self));
    FH_TRY(fh_promote(call, FH_VALUES(sum->a, sum->b), &sum->dtype));
    FH_TRY(fh_check_result(call, sum->out, sum->dtype));
    FH_TRY(fh_check_result(call, sum->out, sum->self->view.dtype));
    fh_dtype_set scales = fh_dtype_in(sum->dtype, FH_CPLX) ? FH_ALL : FH_ALL & ~FH_CPLX;
    FH_TRY(fh_check_dtype(call, sum->beta, scales));
    FH_TRY(fh_check_dtype(call, sum->alpha, scales));
    FH_TRY(fh_check_rank(sum->a, a_rank, a_rank));
    return fh_check_rank(sum->b, b_rank, b_rank);
}

static int check_result_shape(const struct scaled_sum *sum, int rank, const int64_t *dims)
{
    FH_TRY(fh_check_shape(sum->out, rank, dims));
    return fh_check_broadcasts_to(sum->self, sum->out->name, rank, dims);
}

/* With a beta of 0, not even a NaN in `self` shows. */
static int store_sum(struct fh_call *call, struct scaled_sum sum)
{
    aclDataType dtype = fh_computing_dtype(sum.dtype);
    FH_TRY(call->status);
    FH_TRY(fh_promote_with(sum.self, &dtype));
    fh_value start = fh_scalar_is(sum.beta, 0)   ? sum.beta
                     : fh_scalar_is(sum.beta, 1) ? sum.self
                                                 : fh_map(call, FH_MUL, dtype, sum.self, sum.beta);
    fh_store(call, sum.out,
             fh_matmul_with_bias(call, dtype, start, sum.alpha, sum.dtype, sum.a, sum.b));
    return 0;
}

static int add_matmul(struct fh_call *call, struct scaled_sum sum, int rank, int8_t math_type)
{
    struct fh_view shape;
    FH_TRY(fh_check_math_type(call, math_type, -1, FH_VALUES(sum.a, sum.b)));
    FH_TRY(check_operands(call, &sum, rank, rank));
    FH_TRY(fh_find_matmul_shape(sum.a, sum.b, &shape));
    FH_TRY(check_result_shape(&sum, rank, shape.dims));
    return store_sum(call, sum);
}

/* Addmm and Baddbmm take nothing complex, since the torch-npu wheel drops the conjugation of A
 * and B. PyTorch resolves it before it calls the other operators in this file. */
FH_OPERATOR(aclnnAddmm, ("aclnn_addmm.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_IN(mat1),
            FH_WEIGHT(mat2), FH_SCALAR(beta), FH_SCALAR(alpha), FH_OUT(out),
            FH_PLAIN(int8_t, cubeMathType))
{
    FH_TRY(fh_check_listed(call, out));
    return add_matmul(call, (struct scaled_sum){self, beta, alpha, mat1, mat2, .out = out}, 2,
                      cubeMathType);
}

FH_OPERATOR(aclnnInplaceAddmm, ("aclnn_addmm.h", FH_FLT | FH_F64 | FH_INT), FH_CONST_INOUT(selfRef),
            FH_IN(mat1), FH_IN(mat2), FH_SCALAR(beta), FH_SCALAR(alpha),
            FH_PLAIN(int8_t, cubeMathType))
{
    return add_matmul(call, (struct scaled_sum){selfRef, beta, alpha, mat1, mat2, .out = selfRef},
                      2, cubeMathType);
}

FH_OPERATOR(aclnnBaddbmm, ("aclnn_baddbmm.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_IN(batch1),
            FH_IN(batch2), FH_SCALAR(beta), FH_SCALAR(alpha), FH_OUT(out),
            FH_PLAIN(int8_t, cubeMathType))
{
    return add_matmul(call, (struct scaled_sum){self, beta, alpha, batch1, batch2, .out = out}, 3,
                      cubeMathType);
}

/* The batch axis is merged into K, so this is one matmul. */
FH_OPERATOR(aclnnAddbmm, ("aclnn_addbmm.h", FH_INEXACT | FH_INT), FH_IN(self), FH_IN(batch1),
            FH_IN(batch2), FH_SCALAR(beta), FH_SCALAR(alpha), FH_OUT(out),
            FH_PLAIN(int8_t, cubeMathType))
{
    struct scaled_sum sum = {self, beta, alpha, batch1, batch2, .out = out};
    const int64_t *a = batch1->view.dims, *b = batch2->view.dims;
    FH_TRY(fh_check_math_type(call, cubeMathType, -1, FH_VALUES(sum.a, sum.b)));
    FH_TRY(check_operands(call, &sum, 3, 3));
    FH_TRY(fh_check_shape(batch2, 3, (int64_t[]){a[0], a[2], b[2]}));
    FH_TRY(check_result_shape(&sum, 2, (int64_t[]){a[1], b[2]}));
    if (out->view.count == 0)
        return 0;
    int64_t inner = a[0] * a[2];
    sum.a =
        fh_in_shape(call, fh_with_axes_swapped(call, batch1, 0, 1), 2, (int64_t[]){a[1], inner});
    sum.b = fh_in_shape(call, batch2, 2, (int64_t[]){inner, b[2]});
    return store_sum(call, sum);
}

FH_OPERATOR(aclnnAddmv, ("aclnn_addmv.h", FH_COMMON), FH_IN(self), FH_IN(mat), FH_IN(vec),
            FH_SCALAR(alpha), FH_SCALAR(beta), FH_OUT(out), FH_PLAIN(int8_t, cubeMathType))
{
    struct scaled_sum sum = {self, beta, alpha, mat, vec, .out = out};
    FH_TRY(fh_check_math_type(call, cubeMathType, -1, FH_VALUES(sum.a, sum.b)));
    FH_TRY(check_operands(call, &sum, 2, 1));
    FH_TRY(fh_check_inner_sizes(mat, vec));
    FH_TRY(check_result_shape(&sum, 1, mat->view.dims));
    sum.a = fh_with_rank(call, vec, 2);
    sum.b = fh_with_axes_swapped(call, mat, 0, 1);
    sum.out = fh_with_rank(call, out, 2);
    return store_sum(call, sum);
}

FH_OPERATOR(aclnnAddr, ("aclnn_addr.h", FH_COMMON), FH_IN(self), FH_IN(vec1), FH_IN(vec2),
            FH_SCALAR(beta), FH_SCALAR(alpha), FH_OUT(out))
{
    struct scaled_sum sum = {self, beta, alpha, vec1, vec2, .out = out};
    FH_TRY(check_operands(call, &sum, 1, 1));
    FH_TRY(check_result_shape(&sum, 2, (int64_t[]){vec1->view.count, vec2->view.count}));
    sum.a = fh_with_axis_at(call, vec1, 1);
    sum.b = fh_with_rank(call, vec2, 2);
    return store_sum(call, sum);
}
FH_IN_PLACE(aclnnInplaceAddr, aclnnAddr, FH_INOUT(selfRef), FH_IN(vec1), FH_IN(vec2),
            FH_SCALAR(beta), FH_SCALAR(alpha))
