#include "cpu/run.h"

#include "base/float_state.h"
#include "cpu/step.h"

static const struct fh_cpu_step *const steps[] = {
#define KIND(constant, name, ...) [constant] = &fh_cpu_##name##_step,
#include "plan/kinds.def"
};

int64_t fh_cpu_cost(const struct fh_plan *plan)
{
    return steps[plan->kind]->cost(plan);
}

int fh_cpu_prepare(const struct fh_plan *plan, int64_t *scratch_bytes)
{
    const struct fh_cpu_step *step = steps[plan->kind];
    *scratch_bytes = step->scratch_bytes ? step->scratch_bytes(plan) : 0;
    return step->open_library && (!step->needs_library || step->needs_library(plan))
               ? step->open_library()
               : 0;
}

int fh_cpu_open_library(enum fh_step_kind kind)
{
    return steps[kind]->open_library ? steps[kind]->open_library() : 0;
}

static bool run(const struct fh_cpu_step *step, const struct fh_plan *plan, struct fh_fault *fault)
{
    FH_ASSERT(!step->run == fh_plan_is_indexed(plan));
    if (!step->run)
        return step->run_with_indices(plan, fault);
    step->run(plan);
    return true;
}

bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault)
{
    const struct fh_cpu_step *step = steps[plan->kind];
    if (step->only_moves_bytes || (plan->kind == FH_STEP_PUT && fh_update_is_store(plan->update)))
        return run(step, plan, fault);
    fh_float_state saved = fh_float_state_enter();
    bool succeeded = run(step, plan, fault);
    fh_float_state_leave(saved);
    return succeeded;
}
