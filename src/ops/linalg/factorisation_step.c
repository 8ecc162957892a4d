/* A factorisation's decomposition: unblocked routines on a copy in double precision. */
#include "ops/linalg/factorisation_step.h"

#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/scalars.h"
#include "ops/core/sort_step.h"
#include "ops/linalg/linalg_step.h"

static fh_value new_matrices(struct fh_call *call, fh_value model, int64_t rows, int64_t columns)
{
    struct fh_view shape = model->view;
    shape.dims[shape.rank - 2] = rows;
    shape.dims[shape.rank - 1] = columns;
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

static void store_solution(struct fh_call *call, const struct fh_factorisation *trsm, fh_value out,
                           fh_value a, fh_value b)
{
    aclDataType dtype = fh_linalg_dtype(a->view.dtype);
    fh_value triangle = fh_dense_copy(call, a, dtype), x = fh_dense_copy(call, b, dtype);
    fh_linalg_in_place(call,
                       (struct fh_linalg){trsm->is_upper ? FH_TRSM_UPPER : FH_TRSM_LOWER,
                                          .has_unit_diagonal = trsm->has_unit_diagonal},
                       (struct fh_linalg_operands){x, .factors = triangle});
    fh_store(call, out, x);
}

/* An LU of [A | I] leaves [U | the inverse of L], so one triangular solve remains. */
static void store_inverse(struct fh_call *call, fh_value out, fh_value a)
{
    if (a->view.count == 0)
        return;
    int last = a->view.rank - 1;
    int64_t size = a->view.dims[last];
    fh_value augmented = new_matrices(call, a, size, 2 * size);
    fh_value triangle = fh_store(call, fh_slice(call, augmented, last, 0, size), a);
    fh_value inverse = store_identity(call, fh_slice(call, augmented, last, size, size));
    factor(call, (struct fh_linalg){.routine = FH_LU}, augmented, size);
    fh_linalg_in_place(call, (struct fh_linalg){.routine = FH_TRSM_UPPER},
                       (struct fh_linalg_operands){inverse, .factors = triangle});
    fh_store(call, out, inverse);
}

static void store_slogdet(struct fh_call *call, fh_value sign, fh_value log_abs, fh_value a)
{
    int axis = a->view.rank - 2;
    aclDataType dtype = fh_linalg_dtype(a->view.dtype);
    fh_value triangle = fh_dense_copy(call, a, dtype);
    factor(call, (struct fh_linalg){.routine = FH_LU}, triangle, a->view.dims[axis]);
    fh_value pivots = fh_matrix_diagonal(call, triangle, 0);
    /* The real part of a complex logarithm is the logarithm of the magnitude. */
    fh_value sizes = dtype == ACL_DOUBLE ? fh_map(call, FH_ABS, dtype, pivots) : pivots;
    fh_store(call, fh_with_axis_at(call, sign, axis),
             fh_reduce(call, FH_PRODUCT, dtype, fh_map(call, FH_SIGN, dtype, pivots), 1U << axis));
    fh_store(call, fh_with_axis_at(call, log_abs, axis),
             fh_reduce(call, FH_SUM, ACL_DOUBLE, fh_map(call, FH_LOG, dtype, sizes), 1U << axis));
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
static void store_cholesky(struct fh_call *call, fh_value out, fh_value a)
{
    const aclDataType dtype = ACL_DOUBLE;
    int last = a->view.rank - 1;
    fh_value matrices = fh_dense_copy(call,
                                      fh_map(call, FH_SELECT, dtype, upper_triangle_of(call, a), a,
                                             fh_with_axes_swapped(call, a, last - 1, last)),
                                      dtype);
    factor(call, (struct fh_linalg){FH_LU, .skips_pivoting = true}, matrices, a->view.dims[last]);
    fh_value pivots = fh_with_axis_at(call, fh_matrix_diagonal(call, matrices, 0), last);
    fh_value is_positive = fh_map(call, FH_GT, dtype, pivots, fh_integer(call, 0));
    fh_value is_definite = fh_reduce(call, FH_MIN, ACL_BOOL, is_positive, 3U << (last - 1));
    fh_require_none(call, fh_map(call, FH_LOGICAL_NOT, ACL_BOOL, is_definite),
                    "self is not positive definite: the number of such matrices");
    store_upper(call, out,
                fh_map(call, FH_DIV, dtype, matrices, fh_map(call, FH_SQRT, dtype, pivots)));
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

static void store_qr(struct fh_call *call, fh_value q, fh_value r, fh_value a)
{
    int rank = a->view.rank;
    aclDataType dtype = fh_linalg_dtype(a->view.dtype);
    fh_value reflectors = fh_dense_copy(call, a, dtype);
    fh_value tau = factor(call, (struct fh_linalg){.routine = FH_HOUSEHOLDER_QR}, reflectors,
                          fh_min(a->view.dims[rank - 2], a->view.dims[rank - 1]));
    if (q)
        store_q(call, q, reflectors, tau);
    store_upper(call, r, fh_slice(call, reflectors, rank - 2, 0, r->view.dims[rank - 2]));
}

/* One-sided Jacobi. Rotating the rows of [wide | I] until they are orthogonal leaves [S V' | U'].
 * The singular vectors are optional. */
static void store_wide_svd(struct fh_call *call, fh_value wide, fh_value values, fh_value u,
                           fh_value v)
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
    if (!u || call->status != 0)
        return;

    fh_value order = fh_broadcast(call, squares.positions, last + 1, augmented->view.dims);
    fh_value vectors =
        fh_with_axes_swapped(call, fh_take_along(call, augmented, last - 1, order), last - 1, last);
    /* A QR gives unit vectors where a singular value is 0 too, and completes the basis. It may
     * negate a right vector, and the left one must then be negated too. */
    fh_value reflectors = fh_dense_copy(call, fh_slice(call, vectors, last - 1, 0, columns), dtype);
    fh_value tau = factor(call, (struct fh_linalg){.routine = FH_HOUSEHOLDER_QR}, reflectors, rows);
    store_q(call, v, reflectors, tau);
    fh_value r_diagonal = fh_with_axis_at(call, fh_matrix_diagonal(call, reflectors, 0), last - 1);
    fh_value unsigned_u = fh_slice(call, vectors, last - 1, columns, rows);
    fh_store(call, u,
             fh_map(call, FH_SELECT, dtype,
                    fh_map(call, FH_LT, dtype, r_diagonal, fh_integer(call, 0)),
                    fh_map(call, FH_NEG, dtype, unsigned_u), unsigned_u));
}

static void store_svd(struct fh_call *call, fh_value sigma, fh_value u, fh_value v, fh_value a)
{
    int last = a->view.rank - 1;
    if (a->view.count > 0 && a->view.dims[last - 1] <= a->view.dims[last]) {
        store_wide_svd(call, a, sigma, u, v);
    } else if (a->view.count > 0) {
        store_wide_svd(call, fh_with_axes_swapped(call, a, last - 1, last), sigma, v, u);
    } else if (u) {
        store_identity(call, u);
        store_identity(call, v);
    }
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    enum fh_lapack_routine routine = step->factorisation.routine;
    fh_value a = operands[FH_MATRIX_A];
    if (routine == FH_INVERSE)
        store_inverse(call, operands[0], a);
    else if (routine == FH_SLOGDET)
        store_slogdet(call, operands[0], operands[1], a);
    else if (routine == FH_CHOLESKY)
        store_cholesky(call, operands[0], a);
    else if (routine == FH_QR)
        store_qr(call, operands[0], operands[1], a);
    else if (routine == FH_SVD)
        store_svd(call, operands[0], operands[1], operands[2], a);
    else
        store_solution(call, &step->factorisation, operands[0], a, operands[FH_MATRIX_B]);
}

void fh_store_factorisation(struct fh_call *call, struct fh_factorisation factorisation,
                            struct fh_list results, fh_value a, fh_value b)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_FACTORISATION);
    step->factorisation = factorisation;
    fh_add_operands(step, results, FH_WRITE);
    fh_add_operands(step, FH_VALUES(a, b), FH_READ);
    fh_end_coarse_step(call, step, decompose);
}
