#pragma once

#include "ops/core/builders.h"

/* The operands of fh_grouped_matmul. The bias and the scales are optional. */
struct fh_grouped {
    fh_value a, b, offsets, bias, column_scales, row_scales;
    bool splits_k;
};

void fh_store_grouped(struct fh_call *call, fh_value out, aclDataType dtype, struct fh_grouped own);

/* The row at which each group starts, and the last group's end. They are checked on the stream. */
fh_value fh_group_offsets(struct fh_call *call, fh_value list, bool has_sizes, int64_t rows);
