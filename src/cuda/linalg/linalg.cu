/* Linear algebra, with a thread for each column. A stage of a factorisation is two kernels: the
 * panel, and the update of the trailing columns. */
#include "cuda/grid.cuh"

extern "C" {
#include "backend/linalg.h"
}

namespace foothill
{
namespace
{

template <bool IS_COMPLEX> struct panel_kernel {
    fh_linalg_job job;
    int64_t stage;

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= job.count)
            return;
        fh_linalg_job own = fh_job_of_matrix(job, here.item());
        fh_factor_panel(IS_COMPLEX, &own, stage);
    }
};

template <bool IS_COMPLEX> struct update_kernel {
    fh_linalg_job job;
    fh_range iterations;
    fh_divisor divisor;

    FH_DEVICE void run(place here) const
    {
        auto matrix = static_cast<int64_t>(fh_divide_wide(here.item(), divisor));
        int64_t column = here.item() - matrix * job.columns;
        if (matrix >= job.count || (fh_has_panels(&job) && column < iterations.end))
            return;
        fh_linalg_job own = fh_job_of_matrix(job, matrix);
        fh_entry work;
        for (int64_t iteration = iterations.begin; iteration < iterations.end; iteration++)
            fh_update_columns(IS_COMPLEX, &own, iteration, column, 1, &work);
    }
};

template <bool IS_COMPLEX> int run_stages(const stream_context &context, const fh_linalg_job &job)
{
    int64_t blocks = blocks_for(job.count * job.columns);
    fh_divisor divisor = fh_make_divisor(job.columns);
    if (!fh_has_panels(&job))
        return launch(context, blocks, update_kernel<IS_COMPLEX>{job, {0, job.stages}, divisor});
    for (int64_t stage = 0; stage < job.stages; stage++) {
        FH_TRY(launch(context, blocks_for(job.count), panel_kernel<IS_COMPLEX>{job, stage}));
        FH_TRY(
            launch(context, blocks, update_kernel<IS_COMPLEX>{job, {stage, stage + 1}, divisor}));
    }
    return 0;
}

int run_linalg(const stream_context &context, const fh_step &step)
{
    fh_linalg_job job = fh_linalg_job_of(&step);
    return fh_step_output(&step)->dtype == ACL_DOUBLE ? run_stages<false>(context, job)
                                                      : run_stages<true>(context, job);
}

} // namespace

const step_kernels linalg_step = {run_linalg};

} // namespace foothill
