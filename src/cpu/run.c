#include "cpu/run.h"

#include <string.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/blas.h"
#include "cpu/kernels/kernels.h"
#include "cpu/sleef.h"
#include "plan/overlap.h"
#include "plan/selection.h"

/* An element that is handled alone takes about as long as this many bytes of a vector loop. */
enum { STRIDED_COST = 16, UPDATE_COST = 64, LIBRARY_COST = 32 };

static int64_t formula_cost(const struct fh_plan *plan)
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

static FH_OFF_PATH double other_cost(const struct fh_plan *plan)
{
    const struct fh_view *input = &plan->operands[1].view;
    double count = (double)fh_plan_count(plan);
    switch (plan->kernel) {
    case FH_KERNEL_FORMULA:
        return count * (double)formula_cost(plan);
    case FH_KERNEL_GATHER:
    case FH_KERNEL_SCATTER:
        return count * (fh_selects_rows(plan) ? 3 * input->width : UPDATE_COST) +
               (plan->operands[0].access & FH_INDEXED ? 0
                                                      : (double)fh_plan_output(plan)->span_bytes);
    case FH_KERNEL_REDUCE:
        return (double)input->count * input->width;
    case FH_KERNEL_PRODUCT:
        return count * (double)input->dims[input->rank - 1] +
               (double)(input->count + fh_plan_input(plan)->count) * input->width;
    default:
        return (double)input->count * LIBRARY_COST;
    }
}

int64_t fh_cpu_cost(const struct fh_plan *plan)
{
    const int64_t most = INT64_MAX / 256;
    if (plan->kernel == FH_KERNEL_PUT)
        return fh_min(fh_plan_count(plan), most) * UPDATE_COST;

    if (plan->kernel == FH_KERNEL_FORMULA ||
        (plan->kernel >= FH_KERNEL_GATHER && plan->kernel <= FH_KERNEL_PRODUCT))
        return (int64_t)fmin(other_cost(plan), (double)most);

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

int fh_cpu_prepare(const struct fh_plan *plan, int64_t *scratch_bytes)
{
    *scratch_bytes = 0;
    if (plan->kernel == FH_KERNEL_PRODUCT)
        return fh_open_blas();
    bool needs_sleef = plan->kernel == FH_KERNEL_FORMULA
                           ? fh_dtype_in(plan->elementwise.dtype, FH_FLT | FH_F64) &&
                                 fh_needs_library(plan->elementwise.formula)
                           : plan->kernel == FH_KERNEL_NORMALISE &&
                                 plan->normalisation.normaliser <= FH_LOG_SOFTMAX;
    return needs_sleef ? fh_open_sleef() : 0;
}

static bool run(const struct fh_plan *plan, struct fh_fault *fault)
{
    static void (*const runners[])(const struct fh_plan *) = {
        [FH_KERNEL_FILL] = fh_cpu_fill,       [FH_KERNEL_FRAC] = fh_cpu_map,
        [FH_KERNEL_FORMULA] = fh_cpu_formula, [FH_KERNEL_COPY] = fh_cpu_map,
        [FH_KERNEL_LIST] = fh_cpu_list,       [FH_KERNEL_REDUCE] = fh_cpu_reduce,
        [FH_KERNEL_SCAN] = fh_cpu_scan,       [FH_KERNEL_NORMALISE] = fh_cpu_normalise,
        [FH_KERNEL_PRODUCT] = fh_cpu_product, [FH_KERNEL_TRANSFER] = transfer,
        [FH_KERNEL_MEMSET] = fh_cpu_fill,     [FH_KERNEL_COMPACT] = fh_cpu_compact,
    };
    if (fh_plan_is_indexed(plan))
        return plan->kernel == FH_KERNEL_PUT ? fh_cpu_put(plan, true, fault)
                                             : fh_cpu_select(plan, fault);
    runners[plan->kernel](plan);
    return true;
}

/* Only arithmetic needs the default floating-point state, and reading that takes some cycles. */
bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault)
{
    if (plan->kernel == FH_KERNEL_FILL ||
        (plan->kernel == FH_KERNEL_PUT && fh_update_is_store(plan->update)))
        return run(plan, fault);
    fh_float_state saved = fh_float_state_enter();
    bool succeeded = run(plan, fault);
    fh_float_state_leave(saved);
    return succeeded;
}
