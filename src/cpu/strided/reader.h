/* Reading and writing a range of a tensor's elements in a layout's order, side by side. */
#pragma once

#include "cpu/strided/conversion.h"
#include "plan/step.h"

struct fh_reader {
    const int64_t *dims, *strides;
    int rank;
    int width;
    bool is_dense;
    struct fh_spacing spacing;
};

/* For the innermost `rank` axes, or for any one. */
void fh_open_reader(struct fh_reader *reader, const struct fh_layout *layout, int rank, int operand,
                    int width);
void fh_open_axis(struct fh_reader *reader, const struct fh_layout *layout, int axis, int operand,
                  int width);

const char *fh_gather_range(const struct fh_reader *reader, const char *data, int64_t begin,
                            int64_t count, char *buffer);

/* Returns the elements where they lie if it can, or else in `buffer`, which has FH_BUFFER_SLACK. */
static inline const char *fh_read(const struct fh_reader *reader, const char *data, int64_t begin,
                                  int64_t count, char *buffer)
{
    return reader->is_dense ? data + begin * reader->width
                            : fh_gather_range(reader, data, begin, count, buffer);
}

/* The same in another dtype. */
struct fh_line {
    struct fh_reader reader;
    struct fh_conversion conversion;
};

/* The elements of an operand become `through` and then `computed`, or the other way if it is
 * written. */
void fh_open_line(struct fh_line *line, const struct fh_step *step, int operand,
                  const struct fh_layout *layout, int rank, aclDataType through,
                  aclDataType computed);

static inline bool fh_line_is_plain(const struct fh_line *line)
{
    return line->reader.is_dense && line->conversion.hops == 0;
}

const char *fh_read_line(const struct fh_line *line, const char *data, int64_t begin, int64_t count,
                         char *buffer);
void fh_write_line(const struct fh_line *line, char *data, int64_t begin, int64_t count,
                   const char *buffer);
