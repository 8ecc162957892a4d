#pragma once

#include "cuda/stream_context.h"

namespace foothill
{

/* to = from, which broadcasts, and may have another dtype. */
inline int convert(const stream_context &context, const char *call, const fh_view &to,
                   const fh_view &from)
{
    fh_step_storage storage;
    if (to.dtype == from.dtype)
        return copy_step.run(context, *fh_copy_step(&storage, call, &to, &from));
    fh_instruction only = {FH_IDENTITY, from.dtype, to.dtype, 0, 1, {{1, from.dtype, {}, false}}};
    fh_step *step = fh_step_begin(&storage, call, FH_STEP_FORMULA);
    step->program = {from.dtype, 1, &only};
    fh_step_add(step, "to", FH_WRITE, &to);
    fh_step_add(step, "from", FH_READ, &from);
    fh_step_arrange(step);
    return formula_step.run(context, *step);
}

} // namespace foothill
