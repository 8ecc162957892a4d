#include "cpu/run.h"

#include "base/float_state.h"
#include "cpu/step.h"

static const struct fh_cpu_step *const kinds[] = {
#define KIND(constant, name, ...) [constant] = &fh_cpu_##name##_step,
#include "plan/kinds.def"
};

int64_t fh_cpu_cost(const struct fh_step *step)
{
    return kinds[step->kind]->cost(step);
}

bool fh_cpu_takes_whole(const struct fh_step *step)
{
    const struct fh_cpu_step *kernels = kinds[step->kind];
    return kernels && (!kernels->takes || kernels->takes(step));
}

int fh_cpu_prepare(const struct fh_step *step, int64_t *scratch_bytes)
{
    const struct fh_cpu_step *kernels = kinds[step->kind];
    *scratch_bytes = kernels->scratch_bytes ? kernels->scratch_bytes(step) : 0;
    return kernels->open_library && (!kernels->needs_library || kernels->needs_library(step))
               ? kernels->open_library()
               : 0;
}

int fh_cpu_open_library(enum fh_step_kind kind)
{
    return kinds[kind] && kinds[kind]->open_library ? kinds[kind]->open_library() : 0;
}

static bool run(const struct fh_cpu_step *kernels, const struct fh_step *step,
                struct fh_fault *fault)
{
    FH_ASSERT(!kernels->run == fh_step_can_fault(step));
    if (!kernels->run)
        return kernels->run_or_fault(step, fault);
    kernels->run(step);
    return true;
}

bool fh_cpu_run(const struct fh_step *step, struct fh_fault *fault)
{
    const struct fh_cpu_step *kernels = kinds[step->kind];
    if (kernels->only_moves_bytes ||
        (step->kind == FH_STEP_SCATTER && fh_update_is_store(step->selection.update)))
        return run(kernels, step, fault);
    fh_float_state saved = fh_float_state_enter();
    bool succeeded = run(kernels, step, fault);
    fh_float_state_leave(saved);
    return succeeded;
}
