/* The operators that solve with dense matrices or factor them, and their checks. */
#include "base/integers.h"
#include "ops/core/declare.h"
#include "ops/core/reshape.h"
#include "ops/linalg/factorisation_step.h"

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

static void factorise(struct fh_call *call, enum fh_lapack_routine routine, struct fh_list results,
                      fh_value a)
{
    fh_store_factorisation(call, (struct fh_factorisation){.routine = routine}, results, a, NULL);
}

FH_OPERATOR(aclnnTriangularSolve, ("aclnn_triangular_solve.h", FACTORED), FH_IN(self), FH_IN(A),
            FH_PLAIN(bool, upper), FH_PLAIN(bool, transpose), FH_PLAIN(bool, unitriangular),
            FH_OUT(xOut), FH_OUT(mOut))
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

    A = fh_broadcast(call, A, shape.rank, shape.dims);
    fh_store_factorisation(
        call, (struct fh_factorisation){FH_TRSM, upper != transpose, unitriangular},
        FH_VALUES(xOut, NULL, NULL), transpose ? fh_with_axes_swapped(call, A, last - 1, last) : A,
        fh_broadcast(call, self, shape.rank, xOut->view.dims));
    fh_store(call, mOut, A);
    return 0;
}

FH_OPERATOR(aclnnInverse, ("aclnn_inverse.h", FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    FH_TRY(check_square(call, self));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_same_shape(out, self));
    factorise(call, FH_INVERSE, FH_VALUES(out, NULL, NULL), self);
    return 0;
}

FH_OPERATOR(aclnnSlogdet, ("aclnn_slogdet.h", FACTORED), FH_IN(self), FH_OUT(signOut),
            FH_OUT(logOut))
{
    FH_TRY(check_square(call, self));
    int axis = self->view.rank - 2;
    FH_TRY(
        fh_check_dtype(call, signOut, fh_dtype_in(self->view.dtype, FH_CPLX) ? FH_CPLX : FACTORED));
    FH_TRY(fh_check_listed(call, logOut));
    FH_TRY(fh_check_shape(signOut, axis, self->view.dims));
    FH_TRY(fh_check_shape(logOut, axis, self->view.dims));
    FH_TRY(fh_check_outputs_apart(signOut, logOut));
    factorise(call, FH_SLOGDET, FH_VALUES(signOut, logOut, NULL), self);
    return 0;
}

FH_OPERATOR(aclnnLinalgCholesky, ("aclnn_linalg_cholesky.h", FH_F32 | FH_F64), FH_IN(self),
            FH_PLAIN(bool, upper), FH_OUT(out))
{
    FH_TRY(check_square(call, self));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_same_shape(out, self));
    int last = self->view.rank - 1;
    if (!upper) {
        self = fh_with_axes_swapped(call, self, last - 1, last);
        out = fh_with_axes_swapped(call, out, last - 1, last);
    }
    factorise(call, FH_CHOLESKY, FH_VALUES(out, NULL, NULL), self);
    return 0;
}

enum qr_mode { REDUCED, COMPLETE, ONLY_R };

static int factor_qr(struct fh_call *call, fh_value self, enum qr_mode mode, fh_value q, fh_value r)
{
    FH_TRY(fh_check_kept_dtype(call, self, q));
    FH_TRY(fh_check_same_dtype(r, self));
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    int rank = self->view.rank;
    int64_t rows = self->view.dims[rank - 2], columns = self->view.dims[rank - 1];
    int64_t inner = mode == COMPLETE ? rows : fh_min(rows, columns);
    FH_TRY(mode == ONLY_R ? fh_check_shape(q, 1, (int64_t[]){0})
                          : fh_check_shape(q, rank, resized(self->view, rows, inner).dims));
    FH_TRY(fh_check_shape(r, rank, resized(self->view, inner, columns).dims));
    FH_TRY(fh_check_outputs_apart(q, r));
    factorise(call, FH_QR, FH_VALUES(mode == ONLY_R ? NULL : q, r, NULL), self);
    return 0;
}

FH_OPERATOR(aclnnLinalgQr, ("aclnn_linalg_qr.h", FACTORED | FH_F16), FH_IN(self),
            FH_PLAIN(int64_t, mode), FH_OUT(Q), FH_OUT(R))
{
    FH_TRY(fh_check_choice("mode", mode, REDUCED, ONLY_R, "0 (reduced), 1 (complete) or 2 (r)"));
    return factor_qr(call, self, (enum qr_mode)mode, Q, R);
}

FH_OPERATOR(aclnnSvd, ("aclnn_svd.h", FH_F32), FH_IN(input), FH_PLAIN(bool, fullMatrices),
            FH_PLAIN(bool, computeUV), FH_OUT(sigma), FH_OUT(u), FH_OUT(v))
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
    factorise(call, FH_SVD, FH_VALUES(sigma, u, v), input);
    return 0;
}
