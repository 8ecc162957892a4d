/* The kernel of a resampling whose lines lie side by side. */
#pragma once

#include "base/integers.h"

/* Each of `elements` is a row of the output: the weighted sum of the rows that its taps name. The
 * tables are those of fh_resampling, and pitches are in bytes. */
struct fh_weighted_rows {
    char *to;         /* the first of `elements` */
    const char *from; /* the row `first_source` */
    int64_t to_pitch, from_pitch, first_source, length;
    struct fh_range elements;
    const char *bounds, *sources, *weights;
};

/* For FLOAT, then for DOUBLE. */
struct fh_resample_kernels {
    void (*add_rows[2])(const struct fh_weighted_rows *rows);
};
