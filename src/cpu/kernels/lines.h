/* The kernels of reductions, scans and normalisations, on contiguous elements of one type. */
#pragma once

#include "plan/parameters.h"

/* The order of a reduce, which is the same on every instruction set. Up to FH_FEW elements go from
 * left to right. Otherwise element i goes to lane i % FH_LANES, and the upper half of the lanes is
 * reduced into the lower until one is left. A scan adds blocks of FH_SCAN_BLOCK to the total before
 * them. */
enum { FH_FEW = 16, FH_LANES = 64, FH_SCAN_BLOCK = 16, FH_MOST_ROWS = 5 };

/* How many bytes ahead a sum across rows fetches them. */
enum { FH_ROW_LEAD = 512 };

/* One result for each row. `results` may be `from`. */
typedef void (*fh_reduce_along)(char *results, const char *from, int64_t length, int64_t rows,
                                int64_t pitch);

struct fh_reduce_kernels {
    fh_reduce_along along;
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

/* For FH_SQUARES and FH_NANSUM, whose terms are a function of the elements. */
struct fh_term_kernels {
    fh_reduce_along along;
    void (*make)(char *to, const char *from, int64_t count); /* `to` may be `from` */
};

/* How the elements of a panel are stored. Only the kernels for float have the last two. */
enum fh_format { FH_AS_COMPUTED, FH_AS_F16, FH_AS_BF16 };

/* The same part of a few lines. Each pass over a line waits for the last, which on a short line
 * takes longer than the work, so several go through each pass together. */
struct fh_line_panel {
    const char *from;
    char *to; /* may be `from` */
    int64_t length, lines, from_pitch, to_pitch;
    enum fh_format from_format, to_format;
    bool streams;       /* each line of `to` then starts at a cache line */
    int64_t from_ahead; /* bytes to what the next panel reads, which is fetched meanwhile */
};

/* y = (x * prescale - shift - correction) * scale */
struct fh_affine {
    double prescale, shift, correction, scale;
};

/* Either may be NULL. */
struct fh_weight_bias {
    const char *weight, *bias;
    enum fh_format format; /* the panel's, or as computed */
};

struct fh_moments {
    double sum, squares;
};

/* The arrays have an entry for each line. Element i goes to lane i % FH_NORM_LANES of a sum, and
 * the lanes are joined as a reduce's are. */
enum { FH_NORM_LANES = 32 };
struct fh_normalise_kernels {
    /* Raises each shift to the line's maximum. It may miss a NaN. */
    void (*update_max)(struct fh_affine *coeffs, const struct fh_line_panel *panel);
    /* Adds up `lift` * exp(x - shift), and writes it as computed to `kept` unless that is NULL.
     * Its lines are padded to whole cache lines. */
    void (*exponentials)(double *sums, char *kept, int64_t kept_pitch,
                         const struct fh_line_panel *panel, const struct fh_affine *coeffs);
    double lift;
    /* y = x * scale, from what was kept. */
    void (*scale)(const struct fh_line_panel *panel, const struct fh_affine *coeffs);
    /* Adds up x * prescale - shift, and its square. */
    void (*moments)(struct fh_moments *sums, const struct fh_line_panel *panel,
                    const struct fh_affine *coeffs);
    /* Writes y * weight + bias, in the format of x. */
    void (*affine)(const struct fh_line_panel *panel, const struct fh_affine *coeffs,
                   const struct fh_weight_bias *params);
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
    struct fh_reduce_kernels reductions[FH_LINE_TYPES][FH_MEAN];
    const struct fh_normalise_kernels *normalise; /* for the first two types */
    fh_reduce_along sum_halves[2];                /* of FLOAT16 and of BF16, as floats */
    struct fh_term_kernels squares[2], nansum[2]; /* for the first two types */
};
