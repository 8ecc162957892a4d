/* Sweeps, with a thread for each column. A stage with a lead is two kernels. */
#include <cuda/grid.cuh>

extern "C" {
#include "backend/linalg.h"
}

namespace foothill
{
namespace
{

template <bool IS_COMPLEX> struct lead_kernel {
    fh_sweep_job job;
    int64_t stage;

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= job.count)
            return;
        fh_sweep_job own = fh_sweep_of_one(job, here.item());
        fh_lead_stage(IS_COMPLEX, &own, stage);
    }
};

template <bool IS_COMPLEX> struct columns_kernel {
    fh_sweep_job job;
    fh_range turns;
    fh_divisor divisor;

    FH_DEVICE void run(place here) const
    {
        auto matrix = static_cast<int64_t>(fh_divide_wide(here.item(), divisor));
        int64_t column = here.item() - matrix * job.columns;
        if (matrix >= job.count || (fh_sweep_has_leads(&job) && column < turns.end))
            return;
        fh_sweep_job own = fh_sweep_of_one(job, matrix);
        fh_entry share;
        for (int64_t turn = turns.begin; turn < turns.end; turn++)
            fh_sweep_columns(IS_COMPLEX, &own, turn, column, 1, &share);
    }
};

template <bool IS_COMPLEX> int run_stages(const stream_context &context, const fh_sweep_job &job)
{
    int64_t blocks = blocks_for(job.count * job.columns);
    fh_divisor divisor = fh_make_divisor(job.columns);
    if (!fh_sweep_has_leads(&job))
        return launch(context, blocks, columns_kernel<IS_COMPLEX>{job, {0, job.stages}, divisor});
    for (int64_t stage = 0; stage < job.stages; stage++) {
        FH_TRY(launch(context, blocks_for(job.count), lead_kernel<IS_COMPLEX>{job, stage}));
        FH_TRY(
            launch(context, blocks, columns_kernel<IS_COMPLEX>{job, {stage, stage + 1}, divisor}));
    }
    return 0;
}

int run_sweep(const stream_context &context, const fh_step &step)
{
    fh_sweep_job job = fh_sweep_job_of(&step);
    return fh_step_output(&step)->dtype == ACL_DOUBLE ? run_stages<false>(context, job)
                                                      : run_stages<true>(context, job);
}

} // namespace

const step_kernels sweep_step = {run_sweep};

} // namespace foothill
