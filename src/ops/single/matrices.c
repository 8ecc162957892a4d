/* Single operators of linear algebra. */
#include "ops/single/table.h"

static fh_value factor(struct fh_call *call, int position, const char *transposes)
{
    fh_value value = IN(position);
    int rank = value->view.rank;
    return rank > 1 && INTEGER(transposes, 0)
               ? fh_with_axes_swapped(call, value, rank - 2, rank - 1)
               : value;
}

/* A third input is a bias. */
static int multiply(struct fh_call *call, const char *first, const char *second)
{
    fh_value a = factor(call, 0, first), b = factor(call, 1, second), bias = OPTIONAL(2),
             out = OUT(0);
    struct fh_view shape;
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, a, FH_ON_FLOATS | FH_I8 | FH_I32));
    FH_TRY(fh_check_same_dtype(b, a));
    FH_TRY(fh_check_dtype(call, out, fh_is_inexact(a) ? FH_ON_FLOATS : FH_I32));
    FH_TRY(fh_check_dtype(call, bias, FH_ON_FLOATS | FH_I32));
    FH_TRY(fh_check_rank(a, 2, FH_MAX_RANK));
    FH_TRY(fh_check_rank(b, 2, FH_MAX_RANK));
    FH_TRY(fh_check_inner_sizes(a, b));
    FH_TRY(fh_find_matmul_shape(a, b, &shape));
    FH_TRY(fh_check_math_type(call, FH_KEEP_DTYPE, 0, FH_VALUES(a, b)));
    aclDataType dtype = fh_is_inexact(a) ? a->view.dtype : ACL_INT32;
    if (!bias)
        return fh_deliver(call, out, fh_matmul(call, dtype, a, b));
    FH_TRY(fh_check_broadcasts_to(bias, out->name, shape.rank, shape.dims));
    return fh_deliver(call, out,
                      fh_matmul_with_bias(call, fh_computing_dtype(dtype), bias, ONE, dtype, a, b));
}

FH_SINGLE(MatMul)
{
    return multiply(call, "transpose_x1", "transpose_x2");
}

FH_SINGLE(MatMulV2)
{
    return multiply(call, "transpose_x1", "transpose_x2");
}

FH_SINGLE(BatchMatMul)
{
    return multiply(call, "adj_x1", "adj_x2");
}

FH_SINGLE(BatchMatMulV2)
{
    return multiply(call, "adj_x1", "adj_x2");
}

FH_ROW(Dot, aclnnDot, IN(0), IN(1), fh_as_one_element(call, OUT(0)))
FH_ROW(MatrixInverse, aclnnInverse, factor(call, 0, "adjoint"), OUT(0))
FH_ROW(LogMatrixDeterminant, aclnnSlogdet, IN(0), OUT(0), OUT(1))
FH_ROW(Qr, aclnnLinalgQr, IN(0), INTEGER("full_matrices", 0), OUT(0), OUT(1))
FH_ROW(Svd, aclnnSvd, IN(0), INTEGER("full_matrices", 0), INTEGER("compute_uv", 1), OUT(0), OUT(1),
       OUT(2))
FH_ROW(MatrixTriangularSolve, aclnnTriangularSolve, IN(1), IN(0), !INTEGER("lower", 1),
       INTEGER("adjoint", 0), false, OUT(0), fh_temporary_like(call, IN(0), IN(0)->view.dtype))
