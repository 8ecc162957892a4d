/* The kernels of reductions, scans and normalisations, on contiguous elements of one type. */
#pragma once

#include "plan/parameters.h"

/* The order of a fold, which is the same on every instruction set. Up to FH_FEW elements go from
 * left to right. Otherwise element i goes to lane i % FH_LANES, and the upper half of the lanes is
 * folded into the lower until one is left. A scan adds blocks of FH_SCAN_BLOCK to the total before
 * them. */
enum { FH_FEW = 16, FH_LANES = 64, FH_SCAN_BLOCK = 16, FH_MOST_ROWS = 5 };

/* One result for each row. `results` may be `from`. */
typedef void (*fh_fold_along)(char *results, const char *from, int64_t length, int64_t rows,
                              int64_t pitch);

struct fh_fold_kernels {
    fh_fold_along along;
    /* One for each column of 1 to FH_MOST_ROWS rows, from the first to the last. `to` may be the
     * first. */
    void (*across)(char *to, const char *const *rows, int count, int64_t columns);

    /* For max and min: keep the best so far and its position, where the first of equals wins and a
     * NaN beats all. Both start afresh at position 0. */
    void (*best_along)(char *best, int64_t *where, const char *from, int64_t length,
                       int64_t position);
    void (*best_across)(char *best, int64_t *where, const char *row, int64_t columns,
                        int64_t position);

    /* For sums. `length` is a multiple of FH_SCAN_BLOCK but for the last call. */
    void (*scan)(char *to, const char *from, int64_t length, char *total);
};

/* y = (x * prescale - shift - correction) * scale * weight + bias, where the last two may be NULL.
 */
struct fh_affine {
    double prescale, shift, correction, scale;
    const char *weight, *bias;
};

struct fh_normalise_kernels {
    /* Writes exp(x - shift). */
    void (*exponentials)(char *to, const char *from, int64_t length, double shift);
    /* Adds x * prescale - shift, and its square, to the two sums. */
    void (*moments)(double *sums, const char *from, int64_t length, const struct fh_affine *terms);
    void (*affine)(char *to, const char *from, int64_t length, const struct fh_affine *terms);
};

enum fh_line_type {
    FH_LINE_F32,
    FH_LINE_F64,
    FH_LINE_I64,
    FH_LINE_C128,
    FH_LINE_I32,
    FH_LINE_I16,
    FH_LINE_I8,
    FH_LINE_U8,
    FH_LINE_TYPES
};

/* Sums and products have the first four types, and max and min all but the fourth. */
struct fh_line_kernels {
    struct fh_fold_kernels folds[FH_LINE_TYPES][FH_MEAN];
    struct fh_normalise_kernels normalise[FH_LINE_F64 + 1];
    fh_fold_along sum_halves[2]; /* of FLOAT16 and of BF16, as floats */
};
