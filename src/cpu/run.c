#include "cpu/run.h"

#include <string.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/kernels/kernels.h"
#include "plan/overlap.h"

/* An element that is handled alone takes about as long as this many bytes of a vector loop. */
enum { STRIDED_COST = 16, UPDATE_COST = 64, LIBRARY_COST = 32 };

static FH_OFF_PATH int64_t formula_cost(const struct fh_plan *plan)
{
    bool is_slow = fh_needs_library(plan->elementwise.formula) ||
                   fh_dtype_in(plan->elementwise.dtype, FH_CPLX);
    int64_t cost = is_slow ? LIBRARY_COST : 0;
    for (int i = 0; i < plan->operand_count; i++) {
        int64_t width = plan->operands[i].view.width, step = plan->layouts->stride_bytes[i][0];
        cost += step == width || step == 0 ? width : STRIDED_COST;
    }
    return cost;
}

int64_t fh_cpu_cost(const struct fh_plan *plan)
{
    const int64_t most = INT64_MAX / 256;
    if (plan->kernel == FH_KERNEL_PUT)
        return fh_min(fh_plan_count(plan), most) * UPDATE_COST;

    if (plan->kernel == FH_KERNEL_FORMULA)
        return fh_min(fh_plan_count(plan), most) * formula_cost(plan);

    const struct fh_layout *layout = plan->layouts;
    int operands = plan->kernel == FH_KERNEL_FILL || plan->kernel == FH_KERNEL_MEMSET ? 1 : 2;
    int width = fh_plan_output(plan)->width;
    bool has_long_rows = layout->rank == 1 || layout->dims[0] * width >= FH_CACHE_LINE;
    int64_t per_element = 0;
    for (int i = 0; i < operands; i++)
        per_element += has_long_rows && layout->stride_bytes[i][0] == width ? width : STRIDED_COST;
    return fh_min(fh_layout_count(layout), most) * per_element;
}

/* Operators have their overlapping inputs staged, but a transfer has no workspace for that. */
static void transfer(const struct fh_plan *plan)
{
    const struct fh_view *to = fh_plan_output(plan);
    const struct fh_view *from = fh_plan_input(plan);
    if (plan->layouts->rank == 1 && to->span_bytes == to->count && from->span_bytes == to->count &&
        fh_views_overlap(to, from) != FH_DISJOINT)
        memmove(fh_view_data(to), fh_view_data(from), (size_t)to->count);
    else
        fh_cpu_map(plan);
}

/* Only arithmetic needs the default floating-point state, and reading that takes some cycles. */
bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault)
{
    bool succeeded = true;
    fh_float_state saved;
    switch (plan->kernel) {
    case FH_KERNEL_FILL:
    case FH_KERNEL_MEMSET:
        fh_cpu_fill(plan);
        break;
    case FH_KERNEL_COPY:
        fh_cpu_map(plan);
        break;
    case FH_KERNEL_TRANSFER:
        transfer(plan);
        break;
    case FH_KERNEL_FRAC:
    case FH_KERNEL_FORMULA:
        saved = fh_float_state_enter();
        (plan->kernel == FH_KERNEL_FRAC ? fh_cpu_map : fh_cpu_formula)(plan);
        fh_float_state_leave(saved);
        break;
    case FH_KERNEL_PUT:
        if (fh_update_is_store(plan->update))
            return fh_cpu_put(plan, fault);
        saved = fh_float_state_enter();
        succeeded = fh_cpu_put(plan, fault);
        fh_float_state_leave(saved);
        break;
    }
    return succeeded;
}
