/* Put, in two passes: one surveys the indices, so that a bad one changes nothing, and one
 * updates. Each thread of the second owns a part of the target and applies its updates in
 * order, so the result is the serial loop's. */
#include <stdalign.h>
#include <stdatomic.h>

#include "base/integers.h"
#include "cpu/machine.h"
#include "cpu/parallel.h"
#include "cpu/reader.h"
#include "cpu/run.h"

enum {
    BLOCK = 1024,
    /* Every owner reads every index, so more of them would only multiply that work. */
    MOST_OWNERS = 8,
};

struct put_job {
    struct fh_reader index, source;
    struct fh_put_target target;
    int64_t count;
    enum fh_update update;
    const struct fh_index_kernels *index_kernels;
    int owners;
    _Atomic int64_t first_bad_block;
};

struct put_buffers {
    alignas(FH_CACHE_LINE) char index[BLOCK * sizeof(int64_t) + FH_BUFFER_SLACK];
    alignas(FH_CACHE_LINE) char source[BLOCK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
    alignas(FH_CACHE_LINE) uint64_t updates[BLOCK + FH_BUFFER_SLACK];
};

static void survey_blocks(void *data, int64_t begin, int64_t end)
{
    struct put_job *job = data;
    struct put_buffers buffers;
    for (int64_t block = begin; block < end; block++) {
        int64_t count = fh_min(BLOCK, job->count - block * BLOCK);
        const char *index = fh_read(&job->index, block * BLOCK, count, buffers.index);
        if (!job->index_kernels->are_valid(index, count, job->target.count)) {
            int64_t first = job->first_bad_block;
            while (block < first &&
                   !atomic_compare_exchange_weak(&job->first_bad_block, &first, block))
                ;
            return;
        }
    }
}

static void describe_fault(const struct put_job *job, struct fh_fault *fault)
{
    char buffer[sizeof(int64_t) + FH_BUFFER_SLACK];
    fault->bound = job->target.count;
    for (fault->position = job->first_bad_block * BLOCK;; fault->position++) {
        fault->index =
            fh_load_index(fh_read(&job->index, fault->position, 1, buffer), job->index.width, 0);
        if (!fh_index_is_valid(fault->index, fault->bound) || fault->position == job->count - 1)
            return;
    }
}

static void update_owned(void *data, int64_t first_owner, int64_t end_owner)
{
    const struct put_job *job = data;
    struct put_buffers buffers;
    int64_t share = fh_round_up(fh_divide_up(job->target.span_bytes, job->owners), FH_CACHE_LINE);
    for (int64_t done = 0; done < job->count; done += BLOCK) {
        int64_t count = fh_min(BLOCK, job->count - done);
        job->index_kernels->locate(
            buffers.updates, fh_read(&job->index, done, count, buffers.index), count, &job->target);
        int64_t owned = job->owners == 1
                            ? count
                            : fh_machine.kernels->select_updates(
                                  buffers.updates, count, first_owner * share, end_owner * share);
        if (owned > 0)
            fh_machine.kernels->apply[job->update](
                job->target.data, buffers.updates, owned,
                fh_read(&job->source, done, count, buffers.source));
    }
}

bool fh_cpu_put(const struct fh_plan *plan, struct fh_fault *fault)
{
    struct put_job job;
    fh_open_reader(&job.index, plan, FH_PUT_INDEX);
    fh_open_reader(&job.source, plan, FH_PUT_SOURCE);
    const struct fh_view *target = fh_plan_output(plan);
    job.target.data = fh_view_data(target);
    job.target.count = target->count;
    job.target.span_bytes = target->span_bytes;
    job.target.layout = &plan->layouts[FH_PUT_TARGET];
    for (int axis = 0; axis < job.target.layout->rank - 1; axis++)
        job.target.divisors[axis] = fh_make_divisor(job.target.layout->dims[axis]);
    job.count = fh_plan_count(plan);
    job.update = plan->update;
    job.index_kernels = &fh_machine.kernels->index[job.index.width == sizeof(int64_t)];
    atomic_init(&job.first_bad_block, INT64_MAX);

    int threads = fh_threads_for(fh_cpu_cost(plan));
    fh_parallel_for(fh_divide_up(job.count, BLOCK), threads, survey_blocks, &job);
    if (job.first_bad_block != INT64_MAX) {
        fault->call = plan->call;
        describe_fault(&job, fault);
        return false;
    }
    job.owners = (int)fh_min(threads, MOST_OWNERS);
    fh_parallel_for(job.owners, job.owners, update_owned, &job);
    return true;
}
