#include "cpu/steps.h"

#include <string.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/kernels/kernels.h"
#include "cpu/product/blas.h"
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
    switch (plan->kind) {
    case FH_STEP_FORMULA:
        return count * (double)formula_cost(plan);
    case FH_STEP_GATHER:
    case FH_STEP_SCATTER:
        return count * (fh_selects_rows(plan) ? 3 * input->width : UPDATE_COST) +
               (plan->operands[0].access & FH_INDEXED ? 0
                                                      : (double)fh_plan_output(plan)->span_bytes);
    case FH_STEP_REDUCE:
        return (double)input->count * input->width;
    case FH_STEP_PRODUCT:
        return count * (double)input->dims[input->rank - 1] +
               (double)(input->count + fh_plan_input(plan)->count) * input->width;
    default:
        return (double)input->count * LIBRARY_COST;
    }
}

int64_t fh_cpu_cost(const struct fh_plan *plan)
{
    const int64_t most = INT64_MAX / 256;
    if (plan->kind == FH_STEP_PUT)
        return fh_min(fh_plan_count(plan), most) * UPDATE_COST;

    if (plan->kind == FH_STEP_FORMULA ||
        (plan->kind >= FH_STEP_GATHER && plan->kind <= FH_STEP_PRODUCT))
        return (int64_t)fmin(other_cost(plan), (double)most);

    const struct fh_layout *layout = plan->layouts;
    int operands = plan->kind == FH_STEP_FILL || plan->kind == FH_STEP_MEMSET ? 1 : 2;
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
        fh_cpu_copy(plan);
}

int fh_cpu_prepare(const struct fh_plan *plan, int64_t *scratch_bytes)
{
    *scratch_bytes = 0;
    if (plan->kind == FH_STEP_PRODUCT)
        return fh_open_blas();
    bool needs_sleef =
        plan->kind == FH_STEP_FORMULA
            ? fh_dtype_in(plan->elementwise.dtype, FH_FLT | FH_F64) &&
                  fh_needs_library(plan->elementwise.formula)
            : plan->kind == FH_STEP_NORMALISE && plan->normalisation.normaliser <= FH_LOG_SOFTMAX;
    return needs_sleef ? fh_open_sleef() : 0;
}

static bool run(const struct fh_plan *plan, struct fh_fault *fault)
{
    static void (*const runners[])(const struct fh_plan *) = {
        [FH_STEP_FILL] = fh_cpu_fill,       [FH_STEP_FRAC] = fh_cpu_copy,
        [FH_STEP_FORMULA] = fh_cpu_formula, [FH_STEP_COPY] = fh_cpu_copy,
        [FH_STEP_LIST] = fh_cpu_list,       [FH_STEP_REDUCE] = fh_cpu_reduce,
        [FH_STEP_SCAN] = fh_cpu_scan,       [FH_STEP_NORMALISE] = fh_cpu_normalise,
        [FH_STEP_PRODUCT] = fh_cpu_product, [FH_STEP_TRANSFER] = transfer,
        [FH_STEP_MEMSET] = fh_cpu_fill,     [FH_STEP_COMPACT] = fh_cpu_compact,
    };
    if (fh_plan_is_indexed(plan))
        return plan->kind == FH_STEP_PUT ? fh_cpu_put(plan, true, fault)
                                         : fh_cpu_gather_or_scatter(plan, fault);
    runners[plan->kind](plan);
    return true;
}

/* Only arithmetic needs the default floating-point state, and reading that takes some cycles. */
bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault)
{
    if (plan->kind == FH_STEP_FILL ||
        (plan->kind == FH_STEP_PUT && fh_update_is_store(plan->update)))
        return run(plan, fault);
    fh_float_state saved = fh_float_state_enter();
    bool succeeded = run(plan, fault);
    fh_float_state_leave(saved);
    return succeeded;
}
