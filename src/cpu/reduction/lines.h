/* What the steps that work along axes share. A line is the elements that make one result. */
#pragma once

#include "cpu/machine/machine.h"
#include "cpu/strided/reader.h"

/* The most elements of a line that are reduced, or held in a buffer, at once. */
enum { FH_CHUNK = 4096 };

struct fh_line_dtype {
    aclDataType dtype;
    enum fh_line_type type;
};

/* What sums and products of a dtype are kept in. */
static inline struct fh_line_dtype fh_summed_as(aclDataType dtype)
{
    if (fh_dtype_in(dtype, FH_FLT))
        return (struct fh_line_dtype){ACL_FLOAT, FH_LINE_F32};
    if (fh_dtype_in(dtype, FH_CPLX))
        return (struct fh_line_dtype){ACL_COMPLEX128, FH_LINE_C128};
    return dtype == ACL_DOUBLE ? (struct fh_line_dtype){dtype, FH_LINE_F64}
                               : (struct fh_line_dtype){ACL_INT64, FH_LINE_I64};
}

/* Whether neighbouring lines lie closer together than the elements of one, so that they are best
 * worked on side by side. */
static inline bool fh_goes_across(const struct fh_step *step)
{
    const struct fh_layout *outer = &step->layouts[FH_OUTER], *along = &step->layouts[FH_ALONG];
    return outer->dims[0] > 1 &&
           (along->dims[0] == 1 || outer->stride_bytes[1][0] < along->stride_bytes[1][0]);
}

/* How many lines to take side by side, so that each thread has some. */
static inline int64_t fh_lines_at_once(const struct fh_step *step, int64_t most, int threads)
{
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    int64_t pieces = fh_divide_up(outer->dims[0], most);
    if (fh_layout_count(outer) / outer->dims[0] < 4 * (int64_t)threads)
        pieces = fh_round_up(pieces, threads);
    return fh_min(fh_min(fh_round_up(fh_divide_up(outer->dims[0], pieces), FH_GROUP), most),
                  outer->dims[0]);
}
