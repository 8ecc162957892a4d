/* The loops of pooling. They combine rows of a tensor into a buffer, and then windows of that
 * buffer into another. They read and write the buffers in whole vectors. */
#pragma once

#include "base/dtype.h"

/* How many elements past its end a buffer may be touched. */
enum { FH_POOL_SLACK = 32 };

/* A part of a row of FLOAT, FLOAT16 or BF16. The stride is in bytes. */
struct fh_pool_row {
    char *data;
    aclDataType dtype;
    int64_t stride, count;
};

/* Sums, or maxima with their indices in the image. */
struct fh_pool_buffer {
    float *values;
    int32_t *indices;
};

/* Window i has the elements i * stride + tap * dilation. */
struct fh_pool_windows {
    int64_t count, stride, taps, dilation;
    bool is_first;
};

/* Each combines into its target, or overwrites it if `is_first`. */
struct fh_pooling_kernels {
    void (*add_row)(float *sums, const struct fh_pool_row *row, float weight, bool is_first);
    /* The rows must come in the order of their indices. */
    void (*max_row)(struct fh_pool_buffer to, const struct fh_pool_row *row, int32_t first_index,
                    bool is_first);
    /* With a stride of 1, `to` may be `from`. */
    void (*add_windows)(struct fh_pool_buffer to, struct fh_pool_buffer from,
                        const struct fh_pool_windows *windows);
    void (*max_windows)(struct fh_pool_buffer to, struct fh_pool_buffer from,
                        const struct fh_pool_windows *windows);
    /* sums /= divisors * factor. False if a result is not finite. */
    bool (*divide)(float *sums, const float *divisors, float factor, int64_t count);
    void (*store)(const struct fh_pool_row *row, const float *values);
};
