#pragma once

#include "cuda/stream_context.h"

namespace foothill
{

int flat_scatter_scratch_bytes(const fh_step &step, int64_t *bytes);
int run_flat_scatter(const stream_context &context, const fh_step &step);

/* For a scatter that is not in place: copies what its output starts as. */
inline int copy_start(const stream_context &context, const fh_step &step)
{
    fh_step_storage copy;
    return fh_plan_initial_copy(&step, &copy) ? copy_step.run(context, copy.step) : 0;
}

} // namespace foothill
