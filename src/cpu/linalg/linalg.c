/* Sweeps. Threads share out whole matrices if the stages have leads, and else groups of columns. */
#include "backend/linalg.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

enum { GROUP = 64, ENTRY_COST = 16 };

struct sweeper {
    struct fh_sweep_job job;
    bool is_complex;
};

FH_TEMPLATE void sweep_with_leads(bool is_complex, struct fh_sweep_job job)
{
    struct fh_entry shares[GROUP];
    for (int64_t stage = 0; stage < job.stages; stage++) {
        fh_lead_stage(is_complex, &job, stage);
        for (int64_t first = stage + 1; first < job.columns; first += GROUP)
            fh_sweep_columns(is_complex, &job, stage, first,
                             (int)fh_min(GROUP, job.columns - first), shares);
    }
}

static void sweep_matrices(void *data, int64_t begin, int64_t end)
{
    const struct sweeper *sweeper = data;
    for (int64_t matrix = begin; matrix < end; matrix++)
        if (sweeper->is_complex)
            sweep_with_leads(true, fh_sweep_of_one(sweeper->job, matrix));
        else
            sweep_with_leads(false, fh_sweep_of_one(sweeper->job, matrix));
}

FH_TEMPLATE void sweep_group(bool is_complex, struct fh_sweep_job job, int64_t first)
{
    struct fh_entry shares[GROUP];
    int count = (int)fh_min(GROUP, job.columns - first);
    for (int64_t turn = 0; turn < job.stages; turn++)
        fh_sweep_columns(is_complex, &job, turn, first, count, shares);
}

static void sweep_groups(void *data, int64_t begin, int64_t end)
{
    const struct sweeper *sweeper = data;
    int64_t groups = fh_divide_up(sweeper->job.columns, GROUP);
    for (int64_t i = begin; i < end; i++)
        if (sweeper->is_complex)
            sweep_group(true, fh_sweep_of_one(sweeper->job, i / groups), i % groups * GROUP);
        else
            sweep_group(false, fh_sweep_of_one(sweeper->job, i / groups), i % groups * GROUP);
}

static int64_t cost(const struct fh_step *step)
{
    struct fh_sweep_job job = fh_sweep_job_of(step);
    int64_t passes = job.how.sweep == FH_MULTIPLY_DOWN   ? 1
                     : job.how.sweep == FH_ORTHOGONALISE ? 10 * job.rows
                                                         : job.stages;
    return fh_cost_of(fh_cost_of(fh_step_count(step), ENTRY_COST), passes);
}

static void sweep(const struct fh_step *step)
{
    struct sweeper sweeper = {fh_sweep_job_of(step), fh_step_output(step)->dtype != ACL_DOUBLE};
    const struct fh_sweep_job *job = &sweeper.job;
    int threads = fh_threads_for(cost(step));
    if (fh_sweep_has_leads(job))
        fh_parallel_for(job->count, threads, sweep_matrices, &sweeper);
    else
        fh_parallel_for(job->count * fh_divide_up(job->columns, GROUP), threads, sweep_groups,
                        &sweeper);
}

const struct fh_cpu_step fh_cpu_sweep_step = {sweep, .cost = cost};
