/* The microkernels of an indirect convolution: a GEMM whose A is read in place from the image.
 *
 * A row is a position in the output and a column is a channel. A[row, k] is at the row's offset
 * plus k's in the input, so there is no im2col copy. Offsets and strides are in bytes. */
#pragma once

#include "base/dtype.h"

enum { FH_CONV_TILE_ROWS = 6, FH_CONV_MOST_ROWS = 768 };

/* Up to a panel's columns of the weights or of the output, with an offset for each k or row. */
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
    /* The rows go on to a multiple of FH_CONV_TILE_ROWS. */
    const int64_t *rows, *k_offsets;
    int row_count, k_count, columns;
    bool has_own_columns; /* each column is a group, and they lie side by side in the input */
};

/* Panels and accumulators have `panel_columns` floats for each k or row. */
struct fh_convolution_kernels {
    int panel_columns;
    void (*pack)(float *panel, const struct fh_listed_columns *weights);
    /* Adds one K block. The accumulators are padded to whole tiles. */
    void (*add)(float *accumulators, bool is_first, const struct fh_windows *windows,
                const float *panel);
    void (*epilogue)(const struct fh_listed_columns *out, const float *accumulators,
                     const float *bias);
};
