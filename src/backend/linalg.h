/* The stages of each fh_sweep, for every back end. A stage may have a lead, which is done once for
 * a matrix. After that its columns are independent, so a back end takes them in any groups.
 *
 * `is_complex` is a constant in every caller, and the imaginary parts fold away without it. */
#pragma once

#include "base/integers.h"
#include "plan/step.h"

struct fh_entry {
    double real, imaginary;
};

/* Strides count doubles. The workspace may start at any address. */
struct fh_swept_matrices {
    char *data;
    int64_t matrix_stride, row_stride;
};

struct fh_sweep_job {
    struct fh_sweeping how;
    struct fh_swept_matrices swept, factors, notes;
    int64_t count, rows, columns, stages;
};

static inline struct fh_swept_matrices fh_swept_operand(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand < step->operand_count ? operand : 0].view;
    int64_t parts = view->width / (int64_t)sizeof(double);
    struct fh_swept_matrices matrices = {fh_view_data(view), view->strides[0] * parts,
                                         view->strides[1] * parts};
    return matrices;
}

static inline struct fh_sweep_job fh_sweep_job_of(const struct fh_step *step)
{
    const int64_t *dims = fh_step_output(step)->dims;
    struct fh_sweep_job job = {step->sweeping,
                               fh_swept_operand(step, FH_SWEPT),
                               fh_swept_operand(step, FH_SWEEP_FACTORS),
                               fh_swept_operand(step, FH_SWEEP_NOTES),
                               dims[0],
                               dims[1],
                               dims[2],
                               dims[1]};
    if (step->operand_count > FH_SWEEP_NOTES)
        job.stages = step->operands[FH_SWEEP_NOTES].view.dims[2];
    return job;
}

FH_ELEMENT bool fh_sweep_has_leads(const struct fh_sweep_job *job)
{
    return job->how.sweep == FH_ELIMINATE || job->how.sweep == FH_REFLECT ||
           job->how.sweep == FH_ORTHOGONALISE;
}

FH_ELEMENT struct fh_sweep_job fh_sweep_of_one(struct fh_sweep_job job, int64_t matrix)
{
    job.swept.data += matrix * job.swept.matrix_stride * (int64_t)sizeof(double);
    job.factors.data += matrix * job.factors.matrix_stride * (int64_t)sizeof(double);
    job.notes.data += matrix * job.notes.matrix_stride * (int64_t)sizeof(double);
    return job;
}

FH_ELEMENT struct fh_entry fh_entry_of(double real, double imaginary)
{
    struct fh_entry entry = {real, imaginary};
    return entry;
}

FH_ELEMENT char *fh_entry_address(bool is_complex, struct fh_swept_matrices matrix, int64_t row,
                                  int64_t column)
{
    return matrix.data +
           (row * matrix.row_stride + column * (1 + is_complex)) * (int64_t)sizeof(double);
}

FH_ELEMENT struct fh_entry fh_get_entry(bool is_complex, struct fh_swept_matrices matrix,
                                        int64_t row, int64_t column)
{
    const char *from = fh_entry_address(is_complex, matrix, row, column);
    struct fh_entry entry = {0, 0};
    memcpy(&entry.real, from, sizeof(double));
    if (is_complex)
        memcpy(&entry.imaginary, from + sizeof(double), sizeof(double));
    return entry;
}

FH_ELEMENT void fh_set_entry(bool is_complex, struct fh_swept_matrices matrix, int64_t row,
                             int64_t column, struct fh_entry entry)
{
    char *to = fh_entry_address(is_complex, matrix, row, column);
    memcpy(to, &entry.real, sizeof(double));
    if (is_complex)
        memcpy(to + sizeof(double), &entry.imaginary, sizeof(double));
}

FH_ELEMENT double fh_entry_size(struct fh_entry a)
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

FH_ELEMENT struct fh_entry fh_less_product(bool is_complex, struct fh_entry from, struct fh_entry a,
                                           struct fh_entry b)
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

FH_ELEMENT void fh_exchange_entries(bool is_complex, struct fh_swept_matrices matrix, int64_t row,
                                    int64_t other, int64_t column)
{
    struct fh_entry moved = fh_get_entry(is_complex, matrix, row, column);
    fh_set_entry(is_complex, matrix, row, column, fh_get_entry(is_complex, matrix, other, column));
    fh_set_entry(is_complex, matrix, other, column, fh_negated_entry(moved));
}

FH_ELEMENT void fh_divide_below(bool is_complex, const struct fh_sweep_job *job, int64_t stage,
                                struct fh_entry divisor)
{
    for (int64_t row = stage + 1; row < job->rows; row++)
        fh_set_entry(is_complex, job->swept, row, stage,
                     fh_entry_quotient(is_complex, fh_get_entry(is_complex, job->swept, row, stage),
                                       divisor));
}

/* The row from `first` on with the largest entry in a column, or with a NaN. */
FH_ELEMENT int64_t fh_largest_row(bool is_complex, const struct fh_sweep_job *job, int64_t first,
                                  int64_t column, double *largest)
{
    int64_t found = first;
    *largest = 0;
    for (int64_t row = first; row < job->rows; row++) {
        double size = fh_entry_size(fh_get_entry(is_complex, job->swept, row, column));
        if (size > *largest || FH_IS_NAN(size)) {
            *largest = size;
            found = row;
        }
    }
    return found;
}

/* About how far rounding has moved an entry of the stage's column. */
FH_ELEMENT double fh_rounding_in(bool is_complex, const struct fh_sweep_job *job, int64_t row,
                                 int64_t stage)
{
    double error = 0;
    for (int64_t earlier = 0; earlier < stage; earlier++)
        error += 0x1p-53 * fh_entry_size(fh_get_entry(is_complex, job->swept, row, earlier)) *
                 fh_entry_size(fh_get_entry(is_complex, job->swept, earlier, stage));
    return error;
}

/* An entry that is less than its own rounding error is no pivot, and counts as 0. */
FH_ELEMENT int64_t fh_find_pivot(bool is_complex, const struct fh_sweep_job *job, int64_t stage)
{
    for (;;) {
        double size;
        int64_t row = fh_largest_row(is_complex, job, stage, stage, &size);
        if (!(size > 0 && size < fh_rounding_in(is_complex, job, row, stage)))
            return row;
        fh_set_entry(is_complex, job->swept, row, stage, fh_entry_of(0, 0));
    }
}

FH_ELEMENT void fh_lead_elimination(bool is_complex, const struct fh_sweep_job *job, int64_t stage)
{
    int64_t row = job->how.keeps_rows ? stage : fh_find_pivot(is_complex, job, stage);
    fh_set_entry(is_complex, job->notes, 0, stage, fh_entry_of((double)row, 0));
    for (int64_t column = 0; row != stage && column <= stage; column++)
        fh_exchange_entries(is_complex, job->swept, stage, row, column);
    struct fh_entry pivot = fh_get_entry(is_complex, job->swept, stage, stage);
    if (fh_entry_size(pivot) != 0)
        fh_divide_below(is_complex, job, stage, pivot);
}

/* The signs are LAPACK's, so R has a real diagonal. */
FH_ELEMENT void fh_lead_reflection(bool is_complex, const struct fh_sweep_job *job, int64_t stage)
{
    struct fh_entry first = fh_get_entry(is_complex, job->swept, stage, stage);
    double largest, squares = 0;
    fh_largest_row(is_complex, job, stage + 1, stage, &largest);
    fh_set_entry(is_complex, job->notes, 0, stage, fh_entry_of(0, 0));
    if (largest == 0 && first.imaginary == 0)
        return;
    largest = fmax(largest, fh_entry_size(first));
    for (int64_t row = stage; row < job->rows; row++) {
        struct fh_entry entry = fh_get_entry(is_complex, job->swept, row, stage);
        double real = entry.real / largest, imaginary = entry.imaginary / largest;
        squares += real * real + (is_complex ? imaginary * imaginary : 0);
    }
    double length = -copysign(largest * sqrt(squares), first.real);
    fh_set_entry(is_complex, job->notes, 0, stage,
                 fh_entry_of((length - first.real) / length, -first.imaginary / length));
    fh_divide_below(is_complex, job, stage, fh_entry_of(first.real - length, first.imaginary));
    fh_set_entry(is_complex, job->swept, stage, stage, fh_entry_of(length, 0));
}

/* Returns whether the rows were not orthogonal yet. A NaN or an infinity leaves NaN in both. */
FH_ELEMENT bool fh_rotate_rows(const struct fh_sweep_job *job, int64_t one, int64_t other)
{
    struct fh_swept_matrices swept = job->swept;
    double own = 0, others = 0, shared = 0;
    for (int64_t column = 0; column < job->columns - job->rows; column++) {
        double x = fh_get_entry(false, swept, one, column).real;
        double y = fh_get_entry(false, swept, other, column).real;
        own += x * x;
        others += y * y;
        shared += x * y;
    }
    /* The last term ends the chase after a row that is only the other's rounding error. */
    double excess = fabs(shared) - 0x1p-44 * sqrt(own * others) - 0x1p-100 * (own + others);
    if (excess <= 0)
        return false;
    double ratio = (others - own) / (2 * shared);
    double tangent = copysign(1.0, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = cosine * tangent;
    for (int64_t column = 0; column < job->columns; column++) {
        double x = fh_get_entry(false, swept, one, column).real;
        double y = fh_get_entry(false, swept, other, column).real;
        fh_set_entry(false, swept, one, column, fh_entry_of(cosine * x - sine * y, 0));
        fh_set_entry(false, swept, other, column, fh_entry_of(sine * x + cosine * y, 0));
    }
    return excess > 0;
}

FH_ELEMENT void fh_lead_rotations(const struct fh_sweep_job *job)
{
    const int most_passes = 100; /* convergence is quadratic, and takes about ten */
    int passes = 0;
    for (bool has_turned = true; has_turned && passes < most_passes; passes++) {
        has_turned = false;
        for (int64_t one = 0; one < job->rows; one++)
            for (int64_t other = one + 1; other < job->rows; other++)
                has_turned |= fh_rotate_rows(job, one, other);
    }
    fh_set_entry(false, job->notes, 0, 0, fh_entry_of(passes, 0));
}

FH_ELEMENT void fh_lead_stage(bool is_complex, const struct fh_sweep_job *job, int64_t stage)
{
    if (job->how.sweep == FH_ELIMINATE)
        fh_lead_elimination(is_complex, job, stage);
    else if (job->how.sweep == FH_REFLECT)
        fh_lead_reflection(is_complex, job, stage);
    else
        fh_lead_rotations(job);
}

/* Each of some rows loses `shares`, times its factor in the column `stage`. */
FH_ELEMENT void fh_take_shares(bool is_complex, const struct fh_sweep_job *job, int64_t stage,
                               struct fh_range rows, int64_t first, int count,
                               const struct fh_entry *shares)
{
    struct fh_swept_matrices swept = job->swept;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        struct fh_entry factor = fh_get_entry(is_complex, job->factors, row, stage);
        for (int i = 0; i < count; i++)
            fh_set_entry(is_complex, swept, row, first + i,
                         fh_less_product(is_complex,
                                         fh_get_entry(is_complex, swept, row, first + i), factor,
                                         shares[i]));
    }
}

/* Turns the stage's row into what a reflection takes from the rows below, and reflects that row. */
FH_ELEMENT void fh_find_reflected(bool is_complex, const struct fh_sweep_job *job, int64_t stage,
                                  int64_t first, int count, struct fh_entry *shares)
{
    struct fh_entry scale = fh_get_entry(is_complex, job->notes, 0, stage);
    if (job->how.sweep == FH_REFLECT)
        scale = fh_conjugate_entry(scale);
    for (int64_t row = stage + 1; row < job->rows; row++) {
        struct fh_entry factor = fh_negated_entry(
            fh_conjugate_entry(fh_get_entry(is_complex, job->factors, row, stage)));
        for (int i = 0; i < count; i++)
            shares[i] = fh_less_product(is_complex, shares[i], factor,
                                        fh_get_entry(is_complex, job->swept, row, first + i));
    }
    for (int i = 0; i < count; i++) {
        struct fh_entry own = fh_get_entry(is_complex, job->swept, stage, first + i);
        fh_set_entry(is_complex, job->swept, stage, first + i,
                     fh_less_product(is_complex, own, scale, shares[i]));
        shares[i] = fh_entry_product(is_complex, scale, shares[i]);
    }
}

/* The turn'th stage, in `count` columns from `first`. With a lead, those are right of the stage's.
 * `shares` has room for an entry for each. */
FH_ELEMENT void fh_sweep_columns(bool is_complex, const struct fh_sweep_job *job, int64_t turn,
                                 int64_t first, int count, struct fh_entry *shares)
{
    enum fh_sweep sweep = job->how.sweep;
    struct fh_swept_matrices swept = job->swept;
    int64_t stage = sweep == FH_SOLVE_UP || sweep == FH_UNREFLECT ? job->stages - 1 - turn : turn;
    struct fh_range rows = {stage + 1, job->rows};
    if (sweep == FH_ORTHOGONALISE)
        return;
    if (sweep == FH_MULTIPLY_DOWN) {
        for (int i = 0; stage > 0 && i < count; i++)
            fh_set_entry(is_complex, swept, stage, first + i,
                         fh_entry_product(is_complex,
                                          fh_get_entry(is_complex, swept, stage - 1, first + i),
                                          fh_get_entry(is_complex, swept, stage, first + i)));
        return;
    }
    if (sweep == FH_ELIMINATE) {
        int64_t pivot = (int64_t)fh_get_entry(is_complex, job->notes, 0, stage).real;
        for (int i = 0; pivot != stage && i < count; i++)
            fh_exchange_entries(is_complex, swept, stage, pivot, first + i);
    }
    if ((sweep == FH_SOLVE_DOWN || sweep == FH_SOLVE_UP) && !job->how.has_unit_diagonal) {
        struct fh_entry divisor = fh_get_entry(is_complex, job->factors, stage, stage);
        for (int i = 0; i < count; i++)
            fh_set_entry(is_complex, swept, stage, first + i,
                         fh_entry_quotient(is_complex,
                                           fh_get_entry(is_complex, swept, stage, first + i),
                                           divisor));
    }
    for (int i = 0; i < count; i++)
        shares[i] = fh_get_entry(is_complex, swept, stage, first + i);
    if (sweep == FH_REFLECT || sweep == FH_UNREFLECT)
        fh_find_reflected(is_complex, job, stage, first, count, shares);
    if (sweep == FH_SOLVE_UP) {
        rows.begin = 0;
        rows.end = stage;
    }
    fh_take_shares(is_complex, job, stage, rows, first, count, shares);
}
