/* Moving a panel of rows and columns between a tensor and a buffer whose rows are contiguous. */
#pragma once

#include "cpu/kernels/kernels.h"

/* How an operand's elements lie. They may be any pieces of less than a cache line.
 * Buffers have FH_BUFFER_SLACK. */
struct fh_packing {
    int width;
    int64_t step, pitch; /* in bytes, to the next column and to the next row */
    bool is_far;         /* they are beyond the caches */
    struct fh_spacing along, down;
};

/* `columns` is the usual length of a row. */
void fh_prepare_packing(struct fh_packing *packing, int width, int64_t step, int64_t pitch,
                        int64_t columns);

void fh_pack(const struct fh_packing *packing, char *buffer, int64_t buffer_pitch, const char *from,
             int64_t rows, int64_t columns);
void fh_unpack(const struct fh_packing *packing, char *to, const char *buffer, int64_t buffer_pitch,
               int64_t rows, int64_t columns);
