#pragma once

#include "cuda/stream_context.h"

namespace foothill
{

/* For the partial results of every level, where each makes one from `fan_in` items of a line. */
inline int64_t scratch_for_levels(const fh_step &step, int64_t fan_in, int64_t item_bytes)
{
    int64_t items = 0;
    for (int64_t count = fh_layout_count(&step.layouts[FH_ALONG]); count > fan_in;)
        items += count = fh_divide_up(count, fan_in);
    return items == 0 ? 0
                      : FH_WORKSPACE_ALIGNMENT +
                            items * fh_layout_count(&step.layouts[FH_OUTER]) * item_bytes;
}

} // namespace foothill
