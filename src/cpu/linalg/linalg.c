/* Linear algebra. Threads share whole matrices to factor, and groups of columns to solve. */
#include "backend/linalg.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

enum { GROUP = 64, ENTRY_COST = 16 };

struct task {
    struct fh_linalg_job job;
    bool is_complex;
};

FH_TEMPLATE void factor_matrix(bool is_complex, struct fh_linalg_job job)
{
    struct fh_entry work[GROUP];
    for (int64_t stage = 0; stage < job.stages; stage++) {
        fh_factor_panel(is_complex, &job, stage);
        for (int64_t first = stage + 1; first < job.columns; first += GROUP)
            fh_update_columns(is_complex, &job, stage, first,
                              (int)fh_min(GROUP, job.columns - first), work);
    }
}

static void factor_matrices(void *data, int64_t begin, int64_t end)
{
    const struct task *task = data;
    for (int64_t matrix = begin; matrix < end; matrix++)
        if (task->is_complex)
            factor_matrix(true, fh_job_of_matrix(task->job, matrix));
        else
            factor_matrix(false, fh_job_of_matrix(task->job, matrix));
}

FH_TEMPLATE void update_group(bool is_complex, struct fh_linalg_job job, int64_t first)
{
    struct fh_entry work[GROUP];
    int count = (int)fh_min(GROUP, job.columns - first);
    for (int64_t iteration = 0; iteration < job.stages; iteration++)
        fh_update_columns(is_complex, &job, iteration, first, count, work);
}

static void update_groups(void *data, int64_t begin, int64_t end)
{
    const struct task *task = data;
    int64_t groups = fh_divide_up(task->job.columns, GROUP);
    for (int64_t i = begin; i < end; i++)
        if (task->is_complex)
            update_group(true, fh_job_of_matrix(task->job, i / groups), i % groups * GROUP);
        else
            update_group(false, fh_job_of_matrix(task->job, i / groups), i % groups * GROUP);
}

static int64_t cost(const struct fh_step *step)
{
    struct fh_linalg_job job = fh_linalg_job_of(step);
    int64_t passes = job.parameters.routine == FH_CUMPROD_ROWS ? 1
                     : job.parameters.routine == FH_JACOBI_SVD ? 10 * job.rows
                                                               : job.stages;
    return fh_cost_of(fh_cost_of(fh_step_count(step), ENTRY_COST), passes);
}

static void run(const struct fh_step *step)
{
    struct task task = {fh_linalg_job_of(step), fh_step_output(step)->dtype != ACL_DOUBLE};
    const struct fh_linalg_job *job = &task.job;
    int threads = fh_threads_for(cost(step));
    if (fh_has_panels(job))
        fh_parallel_for(job->count, threads, factor_matrices, &task);
    else
        fh_parallel_for(job->count * fh_divide_up(job->columns, GROUP), threads, update_groups,
                        &task);
}

const struct fh_cpu_step fh_cpu_linalg_step = {run, .cost = cost};
