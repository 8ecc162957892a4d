/* The unblocked algorithms of each fh_linalg_routine, for every back end. Stage k of a
 * factorisation first factors its panel, which is column k. It then updates the trailing columns.
 * Those are independent, so a back end takes them in any groups. A solve has only the updates.
 *
 * `is_complex` is a constant in every caller, and the imaginary parts fold away without it. */
#pragma once

#include "base/integers.h"
#include "plan/step.h"

struct fh_entry {
    double real, imaginary;
};

/* Strides count doubles. The workspace may start at any address. */
struct fh_linalg_matrices {
    char *data;
    int64_t matrix_stride, row_stride;
};

struct fh_linalg_job {
    struct fh_linalg parameters;
    struct fh_linalg_matrices target, factors, aux;
    int64_t count, rows, columns, stages;
};

static inline struct fh_linalg_matrices fh_linalg_operand(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand < step->operand_count ? operand : 0].view;
    int64_t parts = view->width / (int64_t)sizeof(double);
    struct fh_linalg_matrices matrices = {fh_view_data(view), view->strides[0] * parts,
                                          view->strides[1] * parts};
    return matrices;
}

static inline struct fh_linalg_job fh_linalg_job_of(const struct fh_step *step)
{
    const int64_t *dims = fh_step_output(step)->dims;
    struct fh_linalg_job job = {step->linalg,
                                fh_linalg_operand(step, FH_LINALG_TARGET),
                                fh_linalg_operand(step, FH_LINALG_FACTORS),
                                fh_linalg_operand(step, FH_LINALG_AUX),
                                dims[0],
                                dims[1],
                                dims[2],
                                dims[1]};
    if (step->operand_count > FH_LINALG_AUX)
        job.stages = step->operands[FH_LINALG_AUX].view.dims[2];
    return job;
}

FH_ELEMENT bool fh_has_panels(const struct fh_linalg_job *job)
{
    return job->parameters.routine == FH_LU || job->parameters.routine == FH_HOUSEHOLDER_QR ||
           job->parameters.routine == FH_JACOBI_SVD;
}

FH_ELEMENT struct fh_linalg_job fh_job_of_matrix(struct fh_linalg_job job, int64_t matrix)
{
    job.target.data += matrix * job.target.matrix_stride * (int64_t)sizeof(double);
    job.factors.data += matrix * job.factors.matrix_stride * (int64_t)sizeof(double);
    job.aux.data += matrix * job.aux.matrix_stride * (int64_t)sizeof(double);
    return job;
}

FH_ELEMENT struct fh_entry fh_entry_of(double real, double imaginary)
{
    struct fh_entry entry = {real, imaginary};
    return entry;
}

FH_ELEMENT char *fh_entry_address(bool is_complex, struct fh_linalg_matrices matrix, int64_t row,
                                  int64_t column)
{
    return matrix.data +
           (row * matrix.row_stride + column * (1 + is_complex)) * (int64_t)sizeof(double);
}

FH_ELEMENT struct fh_entry fh_get_entry(bool is_complex, struct fh_linalg_matrices matrix,
                                        int64_t row, int64_t column)
{
    const char *from = fh_entry_address(is_complex, matrix, row, column);
    struct fh_entry entry = {0, 0};
    memcpy(&entry.real, from, sizeof(double));
    if (is_complex)
        memcpy(&entry.imaginary, from + sizeof(double), sizeof(double));
    return entry;
}

FH_ELEMENT void fh_set_entry(bool is_complex, struct fh_linalg_matrices matrix, int64_t row,
                             int64_t column, struct fh_entry entry)
{
    char *to = fh_entry_address(is_complex, matrix, row, column);
    memcpy(to, &entry.real, sizeof(double));
    if (is_complex)
        memcpy(to + sizeof(double), &entry.imaginary, sizeof(double));
}

FH_ELEMENT double fh_entry_abs1(struct fh_entry a)
{
    return fabs(a.real) + fabs(a.imaginary);
}

FH_ELEMENT struct fh_entry fh_conjugate_entry(struct fh_entry a)
{
    return fh_entry_of(a.real, -a.imaginary);
}

FH_ELEMENT struct fh_entry fh_negated_entry(struct fh_entry a)
{
    return fh_entry_of(-a.real, -a.imaginary);
}

FH_ELEMENT struct fh_entry fh_entry_product(bool is_complex, struct fh_entry a, struct fh_entry b)
{
    return is_complex ? fh_entry_of(a.real * b.real - a.imaginary * b.imaginary,
                                    a.real * b.imaginary + a.imaginary * b.real)
                      : fh_entry_of(a.real * b.real, 0);
}

FH_ELEMENT struct fh_entry fh_subtract_product(bool is_complex, struct fh_entry from,
                                               struct fh_entry a, struct fh_entry b)
{
    struct fh_entry product = fh_entry_product(is_complex, a, b);
    return fh_entry_of(from.real - product.real, from.imaginary - product.imaginary);
}

FH_ELEMENT struct fh_entry fh_entry_quotient(bool is_complex, struct fh_entry a, struct fh_entry b)
{
    if (!is_complex)
        return fh_entry_of(a.real / b.real, 0);
    /* Scaled, so that the divisor's square cannot overflow. */
    double size = fmax(fabs(b.real), fabs(b.imaginary));
    struct fh_entry unit = fh_entry_of(b.real / size, -b.imaginary / size);
    double square = unit.real * unit.real + unit.imaginary * unit.imaginary;
    struct fh_entry product = fh_entry_product(true, a, unit);
    return fh_entry_of(product.real / square / size, product.imaginary / square / size);
}

FH_ELEMENT void fh_swap_entries(bool is_complex, struct fh_linalg_matrices matrix, int64_t row,
                                int64_t other, int64_t column)
{
    struct fh_entry moved = fh_get_entry(is_complex, matrix, row, column);
    fh_set_entry(is_complex, matrix, row, column, fh_get_entry(is_complex, matrix, other, column));
    fh_set_entry(is_complex, matrix, other, column, fh_negated_entry(moved));
}

FH_ELEMENT void fh_divide_below(bool is_complex, const struct fh_linalg_job *job, int64_t stage,
                                struct fh_entry divisor)
{
    for (int64_t row = stage + 1; row < job->rows; row++)
        fh_set_entry(is_complex, job->target, row, stage,
                     fh_entry_quotient(is_complex,
                                       fh_get_entry(is_complex, job->target, row, stage), divisor));
}

/* The row from `first` on with the largest entry in a column, or with a NaN. */
FH_ELEMENT int64_t fh_argmax_row(bool is_complex, const struct fh_linalg_job *job, int64_t first,
                                 int64_t column, double *largest)
{
    int64_t found = first;
    *largest = 0;
    for (int64_t row = first; row < job->rows; row++) {
        double size = fh_entry_abs1(fh_get_entry(is_complex, job->target, row, column));
        if (size > *largest || FH_IS_NAN(size)) {
            *largest = size;
            found = row;
        }
    }
    return found;
}

/* An estimate of the rounding error that earlier stages left in an entry of the stage's column. */
FH_ELEMENT double fh_rounding_error(bool is_complex, const struct fh_linalg_job *job, int64_t row,
                                    int64_t stage)
{
    double error = 0;
    for (int64_t earlier = 0; earlier < stage; earlier++)
        error += 0x1p-53 * fh_entry_abs1(fh_get_entry(is_complex, job->target, row, earlier)) *
                 fh_entry_abs1(fh_get_entry(is_complex, job->target, earlier, stage));
    return error;
}

/* An entry that is less than its own rounding error is no pivot, and counts as 0. */
FH_ELEMENT int64_t fh_find_pivot(bool is_complex, const struct fh_linalg_job *job, int64_t stage)
{
    for (;;) {
        double size;
        int64_t row = fh_argmax_row(is_complex, job, stage, stage, &size);
        if (!(size > 0 && size < fh_rounding_error(is_complex, job, row, stage)))
            return row;
        fh_set_entry(is_complex, job->target, row, stage, fh_entry_of(0, 0));
    }
}

FH_ELEMENT void fh_lu_panel(bool is_complex, const struct fh_linalg_job *job, int64_t stage)
{
    int64_t row = job->parameters.skips_pivoting ? stage : fh_find_pivot(is_complex, job, stage);
    fh_set_entry(is_complex, job->aux, 0, stage, fh_entry_of((double)row, 0));
    for (int64_t column = 0; row != stage && column <= stage; column++)
        fh_swap_entries(is_complex, job->target, stage, row, column);
    struct fh_entry pivot = fh_get_entry(is_complex, job->target, stage, stage);
    if (fh_entry_abs1(pivot) != 0)
        fh_divide_below(is_complex, job, stage, pivot);
}

/* Makes a Householder reflector and its tau, as LAPACK's larfg does, so R has a real diagonal. */
FH_ELEMENT void fh_qr_panel(bool is_complex, const struct fh_linalg_job *job, int64_t stage)
{
    struct fh_entry first = fh_get_entry(is_complex, job->target, stage, stage);
    double largest, squares = 0;
    fh_argmax_row(is_complex, job, stage + 1, stage, &largest);
    fh_set_entry(is_complex, job->aux, 0, stage, fh_entry_of(0, 0));
    if (largest == 0 && first.imaginary == 0)
        return;
    largest = fmax(largest, fh_entry_abs1(first));
    for (int64_t row = stage; row < job->rows; row++) {
        struct fh_entry entry = fh_get_entry(is_complex, job->target, row, stage);
        double real = entry.real / largest, imaginary = entry.imaginary / largest;
        squares += real * real + (is_complex ? imaginary * imaginary : 0);
    }
    double length = -copysign(largest * sqrt(squares), first.real);
    fh_set_entry(is_complex, job->aux, 0, stage,
                 fh_entry_of((length - first.real) / length, -first.imaginary / length));
    fh_divide_below(is_complex, job, stage, fh_entry_of(first.real - length, first.imaginary));
    fh_set_entry(is_complex, job->target, stage, stage, fh_entry_of(length, 0));
}

/* One Jacobi rotation. Returns whether the rows were not orthogonal yet. A NaN or an infinity
 * leaves NaN in both. */
FH_ELEMENT bool fh_rotate_rows(const struct fh_linalg_job *job, int64_t one, int64_t other)
{
    struct fh_linalg_matrices target = job->target;
    double xx = 0, yy = 0, xy = 0;
    for (int64_t column = 0; column < job->columns - job->rows; column++) {
        double x = fh_get_entry(false, target, one, column).real;
        double y = fh_get_entry(false, target, other, column).real;
        xx += x * x;
        yy += y * y;
        xy += x * y;
    }
    /* The second tolerance stops the rotations of a row that is only the other's rounding error. */
    double excess = fabs(xy) - 0x1p-44 * sqrt(xx * yy) - 0x1p-100 * (xx + yy);
    if (excess <= 0)
        return false;
    double ratio = (yy - xx) / (2 * xy);
    double tangent = copysign(1.0, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = cosine * tangent;
    for (int64_t column = 0; column < job->columns; column++) {
        double x = fh_get_entry(false, target, one, column).real;
        double y = fh_get_entry(false, target, other, column).real;
        fh_set_entry(false, target, one, column, fh_entry_of(cosine * x - sine * y, 0));
        fh_set_entry(false, target, other, column, fh_entry_of(sine * x + cosine * y, 0));
    }
    return excess > 0;
}

FH_ELEMENT void fh_jacobi_svd(const struct fh_linalg_job *job)
{
    const int most_passes = 100; /* convergence is quadratic, and takes about ten */
    int passes = 0;
    for (bool has_rotated = true; has_rotated && passes < most_passes; passes++) {
        has_rotated = false;
        for (int64_t one = 0; one < job->rows; one++)
            for (int64_t other = one + 1; other < job->rows; other++)
                has_rotated |= fh_rotate_rows(job, one, other);
    }
    fh_set_entry(false, job->aux, 0, 0, fh_entry_of(passes, 0));
}

FH_ELEMENT void fh_factor_panel(bool is_complex, const struct fh_linalg_job *job, int64_t stage)
{
    if (job->parameters.routine == FH_LU)
        fh_lu_panel(is_complex, job, stage);
    else if (job->parameters.routine == FH_HOUSEHOLDER_QR)
        fh_qr_panel(is_complex, job, stage);
    else
        fh_jacobi_svd(job);
}

/* target[row, first + i] -= factors[row, stage] * work[i], as BLAS's ger. */
FH_ELEMENT void fh_rank_one_update(bool is_complex, const struct fh_linalg_job *job, int64_t stage,
                                   struct fh_range rows, int64_t first, int count,
                                   const struct fh_entry *work)
{
    struct fh_linalg_matrices target = job->target;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        struct fh_entry factor = fh_get_entry(is_complex, job->factors, row, stage);
        for (int i = 0; i < count; i++)
            fh_set_entry(is_complex, target, row, first + i,
                         fh_subtract_product(is_complex,
                                             fh_get_entry(is_complex, target, row, first + i),
                                             factor, work[i]));
    }
}

/* The first half of LAPACK's larf. `work` holds the stage's row, and becomes tau * v' * target for
 * the rank-one update of the rows below. The stage's own row is updated here. */
FH_ELEMENT void fh_reflector_row(bool is_complex, const struct fh_linalg_job *job, int64_t stage,
                                 int64_t first, int count, struct fh_entry *work)
{
    struct fh_entry tau = fh_get_entry(is_complex, job->aux, 0, stage);
    if (job->parameters.routine == FH_HOUSEHOLDER_QR)
        tau = fh_conjugate_entry(tau);
    for (int64_t row = stage + 1; row < job->rows; row++) {
        struct fh_entry factor = fh_negated_entry(
            fh_conjugate_entry(fh_get_entry(is_complex, job->factors, row, stage)));
        for (int i = 0; i < count; i++)
            work[i] = fh_subtract_product(is_complex, work[i], factor,
                                          fh_get_entry(is_complex, job->target, row, first + i));
    }
    for (int i = 0; i < count; i++) {
        struct fh_entry own = fh_get_entry(is_complex, job->target, stage, first + i);
        fh_set_entry(is_complex, job->target, stage, first + i,
                     fh_subtract_product(is_complex, own, tau, work[i]));
        work[i] = fh_entry_product(is_complex, tau, work[i]);
    }
}

/* One stage's update of `count` columns from `first`. Some routines take their stages from the
 * last. `work` has an entry for each column. */
FH_ELEMENT void fh_update_columns(bool is_complex, const struct fh_linalg_job *job,
                                  int64_t iteration, int64_t first, int count,
                                  struct fh_entry *work)
{
    enum fh_linalg_routine routine = job->parameters.routine;
    struct fh_linalg_matrices target = job->target;
    int64_t stage =
        routine == FH_TRSM_UPPER || routine == FH_APPLY_Q ? job->stages - 1 - iteration : iteration;
    struct fh_range rows = {stage + 1, job->rows};
    if (routine == FH_JACOBI_SVD)
        return;
    if (routine == FH_CUMPROD_ROWS) {
        for (int i = 0; stage > 0 && i < count; i++)
            fh_set_entry(is_complex, target, stage, first + i,
                         fh_entry_product(is_complex,
                                          fh_get_entry(is_complex, target, stage - 1, first + i),
                                          fh_get_entry(is_complex, target, stage, first + i)));
        return;
    }
    if (routine == FH_LU) {
        int64_t pivot = (int64_t)fh_get_entry(is_complex, job->aux, 0, stage).real;
        for (int i = 0; pivot != stage && i < count; i++)
            fh_swap_entries(is_complex, target, stage, pivot, first + i);
    }
    if ((routine == FH_TRSM_LOWER || routine == FH_TRSM_UPPER) &&
        !job->parameters.has_unit_diagonal) {
        struct fh_entry divisor = fh_get_entry(is_complex, job->factors, stage, stage);
        for (int i = 0; i < count; i++)
            fh_set_entry(is_complex, target, stage, first + i,
                         fh_entry_quotient(is_complex,
                                           fh_get_entry(is_complex, target, stage, first + i),
                                           divisor));
    }
    for (int i = 0; i < count; i++)
        work[i] = fh_get_entry(is_complex, target, stage, first + i);
    if (routine == FH_HOUSEHOLDER_QR || routine == FH_APPLY_Q)
        fh_reflector_row(is_complex, job, stage, first, count, work);
    if (routine == FH_TRSM_UPPER) {
        rows.begin = 0;
        rows.end = stage;
    }
    fh_rank_one_update(is_complex, job, stage, rows, first, count, work);
}
