/* Reading a range of a tensor's elements in logical order, side by side. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "plan/plan.h"

struct fh_reader {
    const char *data;
    const struct fh_layout *layout;
    int width;
    bool is_dense;
    struct fh_spacing spacing;
};

void fh_open_reader(struct fh_reader *reader, const struct fh_plan *plan, int operand);

void fh_gather_range(const struct fh_reader *reader, int64_t begin, int64_t count, char *buffer);

/* Returns the elements where they lie if it can, or else in `buffer`, which has FH_BUFFER_SLACK. */
static inline const char *fh_read(const struct fh_reader *reader, int64_t begin, int64_t count,
                                  char *buffer)
{
    if (reader->is_dense)
        return reader->data + begin * reader->width;
    fh_gather_range(reader, begin, count, buffer);
    return buffer;
}
