/* The kernels of convolutions: register tiles whose left factor is read where it lies.
 *
 * A row is a place of the output and a column is a channel. A term of a row is at the sum of their
 * offsets in the input, so no window is ever copied. Offsets and strides are in bytes. */
#pragma once

#include "base/dtype.h"

enum { FH_CONVOLVED_ROWS = 6 };

/* Up to a panel's columns of the weights or of the output, at listed terms or rows. */
struct fh_listed_columns {
    char *data;
    aclDataType dtype;
    int columns;
    int64_t column_stride;
    const int64_t *offsets;
    int count;
};

struct fh_windows {
    const char *data;
    /* The rows go on to a multiple of FH_CONVOLVED_ROWS. */
    const int64_t *rows, *terms;
    int row_count, term_count, columns;
    bool has_own_columns; /* each column is a group, and they lie side by side in the input */
};

/* Panels and totals have `panel_columns` floats for each term or row. */
struct fh_convolution_kernels {
    int panel_columns;
    void (*pack)(float *panel, const struct fh_listed_columns *weights);
    /* One section. The totals have room for whole tiles. */
    void (*add)(float *totals, bool is_first, const struct fh_windows *windows, const float *panel);
    void (*end)(const struct fh_listed_columns *out, const float *totals, const float *bias);
};
