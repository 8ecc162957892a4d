/* Solving with small dense matrices, and factoring them, in double precision. */
#include "base/integers.h"
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"
#include "ops/linalg/linalg_step.h"

#define FACTORED (FH_F32 | FH_F64 | FH_CPLX)

static int check_square(const struct fh_call *call, fh_value matrices)
{
    const struct fh_view *view = &matrices->view;
    FH_TRY(fh_check_listed(call, matrices));
    FH_TRY(fh_check_rank(matrices, 2, FH_MAX_RANK));
    if (view->dims[view->rank - 2] == view->dims[view->rank - 1])
        return 0;
    return FH_REFUSE("%s has shape %s; its last two sizes must be equal", matrices->name,
                     fh_shape_text(matrices).chars);
}

/* The batch of `model`, with matrices of another size. */
static struct fh_view resized(struct fh_view model, int64_t rows, int64_t columns)
{
    model.dims[model.rank - 2] = rows;
    model.dims[model.rank - 1] = columns;
    return model;
}

static fh_value new_matrices(struct fh_call *call, fh_value model, int64_t rows, int64_t columns)
{
    struct fh_view shape = resized(model->view, rows, columns);
    return fh_temporary(call, fh_linalg_dtype(shape.dtype), shape.rank, shape.dims);
}

static fh_value store_identity(struct fh_call *call, fh_value matrices)
{
    fh_store(call, matrices, fh_integer(call, 0));
    fh_store(call, fh_matrix_diagonal(call, matrices, 0), fh_integer(call, 1));
    return matrices;
}

/* Returns the pivots or tau. */
static fh_value factor(struct fh_call *call, struct fh_linalg linalg, fh_value matrices,
                       int64_t stages)
{
    if (call->status != 0)
        return matrices;
    fh_value aux = new_matrices(call, matrices, 1, stages);
    fh_linalg_in_place(call, linalg, (struct fh_linalg_operands){matrices, matrices, aux});
    return aux;
}

FH_OPERATOR(aclnnTriangularSolve, ("aclnn_triangular_solve.h", FACTORED, .follows_pytorch = true),
            FH_IN(self), FH_IN(A), FH_PLAIN(bool, upper), FH_PLAIN(bool, transpose),
            FH_PLAIN(bool, unitriangular), FH_OUT(xOut), FH_OUT(mOut))
{
    struct fh_view shape;
    FH_TRY(fh_check_kept_dtype(call, self, A));
    FH_TRY(fh_check_same_dtype(xOut, self));
    FH_TRY(fh_check_same_dtype(mOut, self));
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    FH_TRY(check_square(call, A));
    FH_TRY(fh_find_matmul_shape(A, self, &shape));
    FH_TRY(fh_check_shape(xOut, shape.rank, shape.dims));
    int last = shape.rank - 1;
    shape.dims[last] = shape.dims[last - 1];
    FH_TRY(fh_check_shape(mOut, shape.rank, shape.dims));
    FH_TRY(fh_check_outputs_apart(xOut, mOut));

    aclDataType dtype = fh_linalg_dtype(self->view.dtype);
    A = fh_broadcast(call, A, shape.rank, shape.dims);
    fh_value triangle =
        fh_dense_copy(call, transpose ? fh_with_axes_swapped(call, A, last - 1, last) : A, dtype);
    fh_value x = fh_dense_copy(call, fh_broadcast(call, self, shape.rank, xOut->view.dims), dtype);
    fh_linalg_in_place(call,
                       (struct fh_linalg){upper != transpose ? FH_TRSM_UPPER : FH_TRSM_LOWER,
                                          .has_unit_diagonal = unitriangular},
                       (struct fh_linalg_operands){x, .factors = triangle});
    fh_store(call, mOut, A);
    fh_store(call, xOut, x);
    return 0;
}

FH_OPERATOR(aclnnInverse, ("aclnn_inverse.h", FH_INEXACT, .follows_pytorch = true), FH_IN(self),
            FH_OUT(out))
{
    FH_TRY(check_square(call, self));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_same_shape(out, self));
    if (self->view.count == 0)
        return 0;
    int last = self->view.rank - 1;
    int64_t size = self->view.dims[last];
    fh_value augmented = new_matrices(call, self, size, 2 * size);
    fh_value triangle = fh_store(call, fh_slice(call, augmented, last, 0, size), self);
    fh_value inverse = store_identity(call, fh_slice(call, augmented, last, size, size));
    factor(call, (struct fh_linalg){.routine = FH_LU}, augmented, size);
    fh_linalg_in_place(call, (struct fh_linalg){.routine = FH_TRSM_UPPER},
                       (struct fh_linalg_operands){inverse, .factors = triangle});
    fh_store(call, out, inverse);
    return 0;
}

FH_OPERATOR(aclnnSlogdet, ("aclnn_slogdet.h", FACTORED, .follows_pytorch = true), FH_IN(self),
            FH_OUT(signOut), FH_OUT(logOut))
{
    FH_TRY(check_square(call, self));
    int axis = self->view.rank - 2;
    aclDataType dtype = fh_linalg_dtype(self->view.dtype);
    FH_TRY(fh_check_dtype(call, signOut, dtype == ACL_DOUBLE ? FACTORED : FH_CPLX));
    FH_TRY(fh_check_listed(call, logOut));
    FH_TRY(fh_check_shape(signOut, axis, self->view.dims));
    FH_TRY(fh_check_shape(logOut, axis, self->view.dims));
    FH_TRY(fh_check_outputs_apart(signOut, logOut));

    fh_value triangle = fh_dense_copy(call, self, dtype);
    factor(call, (struct fh_linalg){.routine = FH_LU}, triangle, self->view.dims[axis]);
    fh_value pivots = fh_matrix_diagonal(call, triangle, 0);
    /* The real part of a complex logarithm is the logarithm of the magnitude. */
    fh_value sizes = dtype == ACL_DOUBLE ? fh_map(call, FH_ABS, dtype, pivots) : pivots;
    fh_store(call, fh_with_axis_at(call, signOut, axis),
             fh_reduce(call, FH_PRODUCT, dtype, fh_map(call, FH_SIGN, dtype, pivots), 1U << axis));
    fh_store(call, fh_with_axis_at(call, logOut, axis),
             fh_reduce(call, FH_SUM, ACL_DOUBLE, fh_map(call, FH_LOG, dtype, sizes), 1U << axis));
    return 0;
}

static fh_value upper_triangle_of(struct fh_call *call, fh_value matrices)
{
    int rank = matrices->view.rank;
    struct fh_value_data *is_upper = fh_iota(call, ACL_BOOL, rank, matrices->view.dims);
    is_upper->view.strides[rank - 2] = -1;
    is_upper->view.strides[rank - 1] = 1;
    return is_upper;
}

static void store_upper(struct fh_call *call, fh_value out, fh_value matrices)
{
    fh_store(call, out,
             fh_map(call, FH_SELECT, matrices->view.dtype, upper_triangle_of(call, out), matrices,
                    fh_integer(call, 0)));
}

/* Only one triangle is read. An LU without pivoting leaves a U whose rows are the Cholesky
 * factor's, each times its diagonal element. */
FH_OPERATOR(aclnnLinalgCholesky,
            ("aclnn_linalg_cholesky.h", FH_F32 | FH_F64, .follows_pytorch = true), FH_IN(self),
            FH_PLAIN(bool, upper), FH_OUT(out))
{
    const aclDataType dtype = ACL_DOUBLE;
    FH_TRY(check_square(call, self));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_same_shape(out, self));
    int last = self->view.rank - 1;
    if (!upper) {
        self = fh_with_axes_swapped(call, self, last - 1, last);
        out = fh_with_axes_swapped(call, out, last - 1, last);
    }
    fh_value matrices =
        fh_dense_copy(call,
                      fh_map(call, FH_SELECT, dtype, upper_triangle_of(call, self), self,
                             fh_with_axes_swapped(call, self, last - 1, last)),
                      dtype);
    factor(call, (struct fh_linalg){FH_LU, .skips_pivoting = true}, matrices,
           self->view.dims[last]);
    fh_value pivots = fh_with_axis_at(call, fh_matrix_diagonal(call, matrices, 0), last);
    fh_require_none(call,
                    fh_map(call, FH_LOGICAL_NOT, ACL_BOOL,
                           fh_map(call, FH_GT, dtype, pivots, fh_integer(call, 0))),
                    "self is not positive definite: the number of pivots that are not positive");
    store_upper(call, out,
                fh_map(call, FH_DIV, dtype, matrices, fh_map(call, FH_SQRT, dtype, pivots)));
    return 0;
}

/* As many columns of the reflectors' Q as `out` has, as LAPACK's ungqr. */
static void store_q(struct fh_call *call, fh_value out, fh_value reflectors, fh_value tau)
{
    const int64_t *sizes = out->view.dims + out->view.rank - 2;
    fh_value q = store_identity(call, new_matrices(call, out, sizes[0], sizes[1]));
    fh_linalg_in_place(call, (struct fh_linalg){.routine = FH_APPLY_Q},
                       (struct fh_linalg_operands){q, reflectors, tau});
    fh_store(call, out, q);
}

enum qr_mode { REDUCED, COMPLETE, ONLY_R };

static int factor_qr(struct fh_call *call, fh_value self, enum qr_mode mode, fh_value q, fh_value r)
{
    FH_TRY(fh_check_kept_dtype(call, self, q));
    FH_TRY(fh_check_same_dtype(r, self));
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    int rank = self->view.rank;
    int64_t rows = self->view.dims[rank - 2], columns = self->view.dims[rank - 1];
    int64_t stages = fh_min(rows, columns), inner = mode == COMPLETE ? rows : stages;
    FH_TRY(mode == ONLY_R ? fh_check_shape(q, 1, (int64_t[]){0})
                          : fh_check_shape(q, rank, resized(self->view, rows, inner).dims));
    FH_TRY(fh_check_shape(r, rank, resized(self->view, inner, columns).dims));
    FH_TRY(fh_check_outputs_apart(q, r));

    aclDataType dtype = fh_linalg_dtype(self->view.dtype);
    fh_value reflectors = fh_dense_copy(call, self, dtype);
    fh_value tau =
        factor(call, (struct fh_linalg){.routine = FH_HOUSEHOLDER_QR}, reflectors, stages);
    if (mode != ONLY_R)
        store_q(call, q, reflectors, tau);
    store_upper(call, r, fh_slice(call, reflectors, rank - 2, 0, inner));
    return 0;
}

FH_OPERATOR(aclnnLinalgQr, ("aclnn_linalg_qr.h", FACTORED, .follows_pytorch = true), FH_IN(self),
            FH_PLAIN(int64_t, mode), FH_OUT(Q), FH_OUT(R))
{
    FH_TRY(fh_check_choice("mode", mode, REDUCED, ONLY_R, "0 (reduced), 1 (complete) or 2 (r)"));
    return factor_qr(call, self, (enum qr_mode)mode, Q, R);
}

/* One-sided Jacobi: rotating the rows of [wide | I] until they are orthogonal leaves [S right' |
 * left']. The singular vectors are optional. */
static void factor_svd(struct fh_call *call, fh_value wide, fh_value values, fh_value left,
                       fh_value right)
{
    const aclDataType dtype = ACL_DOUBLE;
    int last = wide->view.rank - 1;
    int64_t rows = wide->view.dims[last - 1], columns = wide->view.dims[last];
    fh_value augmented = new_matrices(call, wide, rows, columns + rows);
    fh_value rotated = fh_store(call, fh_slice(call, augmented, last, 0, columns), wide);
    store_identity(call, fh_slice(call, augmented, last, columns, rows));
    factor(call, (struct fh_linalg){.routine = FH_JACOBI_SVD}, augmented, 1);
    struct fh_sorted squares = fh_sort(
        call, fh_reduce(call, FH_SQUARES, dtype, rotated, 1U << last), last - 1, true, rows);
    fh_store(call, fh_with_axis_at(call, values, last),
             fh_map(call, FH_SQRT, dtype, squares.values));
    if (!left || call->status != 0)
        return;

    fh_value order = fh_broadcast(call, squares.positions, last + 1, augmented->view.dims);
    fh_value vectors =
        fh_with_axes_swapped(call, fh_take_along(call, augmented, last - 1, order), last - 1, last);
    /* A QR gives unit vectors where a singular value is 0 too, and completes the basis. It may
     * negate a right vector, and the left one must then be negated too. */
    fh_value reflectors = fh_dense_copy(call, fh_slice(call, vectors, last - 1, 0, columns), dtype);
    fh_value tau = factor(call, (struct fh_linalg){.routine = FH_HOUSEHOLDER_QR}, reflectors, rows);
    store_q(call, right, reflectors, tau);
    fh_value lengths = fh_with_axis_at(call, fh_matrix_diagonal(call, reflectors, 0), last - 1);
    fh_value partners = fh_slice(call, vectors, last - 1, columns, rows);
    fh_store(call, left,
             fh_map(call, FH_SELECT, dtype,
                    fh_map(call, FH_LT, dtype, lengths, fh_integer(call, 0)),
                    fh_map(call, FH_NEG, dtype, partners), partners));
}

FH_OPERATOR(aclnnSvd, ("aclnn_svd.h", FH_F32, .follows_pytorch = true), FH_IN(input),
            FH_PLAIN(bool, fullMatrices), FH_PLAIN(bool, computeUV), FH_OUT(sigma), FH_OUT(u),
            FH_OUT(v))
{
    FH_TRY(fh_check_kept_dtype(call, input, sigma));
    FH_TRY(fh_check_rank(input, 2, FH_MAX_RANK));
    int last = input->view.rank - 1;
    int64_t rows = input->view.dims[last - 1], columns = input->view.dims[last];
    int64_t count = fh_min(rows, columns);
    FH_TRY(fh_check_shape(sigma, last, resized(input->view, count, 1).dims));
    FH_TRY(fh_check_same_dtype(u, input));
    FH_TRY(fh_check_same_dtype(v, input));
    if (computeUV) {
        FH_TRY(fh_check_shape(u, last + 1,
                              resized(input->view, rows, fullMatrices ? rows : count).dims));
        FH_TRY(fh_check_shape(v, last + 1,
                              resized(input->view, columns, fullMatrices ? columns : count).dims));
        FH_TRY(fh_check_outputs_apart(sigma, u));
        FH_TRY(fh_check_outputs_apart(sigma, v));
        FH_TRY(fh_check_outputs_apart(u, v));
    } else {
        FH_TRY(fh_check_shape(u, 1, (int64_t[]){0}));
        FH_TRY(fh_check_shape(v, 1, (int64_t[]){0}));
        u = v = NULL;
    }

    if (input->view.count > 0 && rows <= columns) {
        factor_svd(call, input, sigma, u, v);
    } else if (input->view.count > 0) {
        factor_svd(call, fh_with_axes_swapped(call, input, last - 1, last), sigma, v, u);
    } else if (computeUV) {
        store_identity(call, u);
        store_identity(call, v);
    }
    return 0;
}
