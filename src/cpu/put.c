/* Put, in two passes: one surveys the indices, so that a bad one changes nothing, and one
 * updates. In the second, all the updates of an element are made by one thread, in order, so
 * the result is the serial loop's. */
#include <stdalign.h>
#include <stdatomic.h>

#include "base/integers.h"
#include "cpu/machine.h"
#include "cpu/parallel.h"
#include "cpu/reader.h"
#include "cpu/run.h"

enum {
    BLOCK = 2048,
    /* Located updates should stay in the level 1 cache, unless the target is far away: then
     * the pause in prefetching between blocks costs more. */
    SHORT_BLOCK = 512,
    LONG_BLOCK = 4 * BLOCK,
    /* Every owner reads every index, so more of them would only multiply that work. */
    MOST_OWNERS = 8,
    /* Below this, sorting out updates costs more than sharing them saves, if they hit a core's
       cache. */
    LEAST_OWNERS_IN_CACHE = 4,
};

struct put_job {
    struct fh_reader index, source;
    int64_t count;
    char *target;
    int64_t span_bytes;
    struct fh_indexing indexing;
    const struct fh_index_kernels *on_indices;
    const struct fh_update_kernels *update;

    atomic_uint findings;
    _Atomic int64_t first_bad_block;

    bool is_sorted;
    bool uses_indices; /* as they are, without locating them */
    bool prefetches;
    int owners;
};

static const struct fh_range EVERY_OFFSET = {0, INT64_MAX};

static int64_t index_at(const struct put_job *job, int64_t position)
{
    char buffer[sizeof(int64_t) + FH_BUFFER_SLACK];
    return fh_load_index(fh_read(&job->index, position, 1, buffer), job->index.width, 0);
}

/* A block is surveyed with the first index of the next, to see that the two are in order. */
static unsigned survey_block(const struct put_job *job, int64_t block)
{
    alignas(FH_CACHE_LINE) char buffer[(BLOCK + 1) * sizeof(int64_t) + FH_BUFFER_SLACK];
    int64_t count = fh_min(BLOCK + 1, job->count - block * BLOCK);
    return job->on_indices->survey(fh_read(&job->index, block * BLOCK, count, buffer), count,
                                   job->indexing.count);
}

static void survey_blocks(void *data, int64_t block, int64_t end)
{
    struct put_job *job = data;
    unsigned findings = 0;
    while (block < end && !((findings |= survey_block(job, block)) & FH_SOME_INVALID))
        block++;
    job->findings |= findings;
    int64_t first = job->first_bad_block;
    while (block < fh_min(end, first) &&
           !atomic_compare_exchange_weak(&job->first_bad_block, &first, block))
        ;
}

static void describe_fault(const struct put_job *job, struct fh_fault *fault)
{
    fault->bound = job->indexing.count;
    for (fault->position = job->first_bad_block * BLOCK;; fault->position++) {
        fault->index = index_at(job, fault->position);
        if (!fh_index_is_valid(fault->index, fault->bound) || fault->position == job->count - 1)
            return;
    }
}

static void update_block(const struct put_job *job, const char *index, const char *source,
                         int64_t count, struct fh_range owned, uint64_t *updates)
{
    int width = job->index.width;
    int64_t lowest = fh_load_index(index, width, 0);
    if (job->is_sorted && lowest == fh_load_index(index, width, count - 1))
        job->update->one(job->target + fh_offset_of(&job->indexing, lowest), count, source);
    else if (job->uses_indices)
        job->update->indexed(job->target, index, width, count, source);
    else
        job->update->located(job->target, updates,
                             job->on_indices->locate(updates, index, count, &job->indexing, owned),
                             source, job->prefetches);
}

static void update_range(const struct put_job *job, struct fh_range positions,
                         struct fh_range owned)
{
    /* A long block needs no copies, so its updates take their room. */
    alignas(FH_CACHE_LINE) union {
        uint64_t updates[LONG_BLOCK + FH_BUFFER_SLACK];
        struct {
            uint64_t updates[BLOCK + FH_BUFFER_SLACK];
            char index[BLOCK * sizeof(int64_t) + FH_BUFFER_SLACK];
            char source[BLOCK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
        } parts;
    } room;
    int64_t block = job->prefetches || job->uses_indices ? BLOCK : SHORT_BLOCK;
    if (job->prefetches && job->index.is_dense && job->source.is_dense)
        block = LONG_BLOCK;
    for (int64_t done = positions.begin; done < positions.end; done += block) {
        int64_t count = fh_min(block, positions.end - done);
        update_block(job, fh_read(&job->index, done, count, room.parts.index),
                     fh_read(&job->source, done, count, room.parts.source), count, owned,
                     room.updates);
    }
}

/* Unsorted indices: each thread owns a part of the target, and picks out its updates. */
static void update_owned(void *data, int64_t first_owner, int64_t end_owner)
{
    const struct put_job *job = data;
    int64_t share = fh_round_up(fh_divide_up(job->span_bytes, job->owners), FH_CACHE_LINE);
    update_range(job, (struct fh_range){0, job->count},
                 (struct fh_range){first_owner * share,
                                   end_owner == job->owners ? INT64_MAX : end_owner * share});
}

/* The first position from `low` on that does not repeat the index before it. */
static int64_t next_run(const struct put_job *job, int64_t low)
{
    if (low == 0)
        return 0;
    int64_t repeated = index_at(job, low - 1);
    for (int64_t high = job->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (index_at(job, middle) == repeated)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sorted indices: each thread takes a stretch of them, cut where the index changes. */
static void update_sorted(void *data, int64_t begin, int64_t end)
{
    const struct put_job *job = data;
    update_range(job, (struct fh_range){next_run(job, begin), next_run(job, end)}, EVERY_OFFSET);
}

static bool is_contiguous(const struct fh_plan *plan, int operand)
{
    const struct fh_layout *layout = &plan->layouts[operand];
    return layout->rank == 1 && layout->stride_bytes[0][0] == plan->operands[operand].view.width;
}

static void update(struct put_job *job, bool has_contiguous_target, int threads)
{
    /* Index -1 and index count - 1 are one element, so negative indices count as unsorted. */
    job->is_sorted = !(job->findings & (FH_SOME_NEGATIVE | FH_SOME_DESCENDING));
    job->prefetches = job->span_bytes > 2 * fh_machine.core_cache_bytes;
    bool owners_pay = job->span_bytes >= fh_machine.core_cache_bytes / 2 ||
                      !has_contiguous_target || threads >= LEAST_OWNERS_IN_CACHE;
    job->owners = owners_pay && !job->is_sorted ? (int)fh_min(threads, MOST_OWNERS) : 1;
    job->uses_indices = has_contiguous_target && !(job->findings & FH_SOME_NEGATIVE) &&
                        !job->prefetches && job->owners == 1;
    if (job->is_sorted)
        fh_parallel_for(job->count, threads, update_sorted, job);
    else
        fh_parallel_for(job->owners, job->owners, update_owned, job);
}

static __attribute__((noinline)) bool put_in_blocks(const struct fh_plan *plan,
                                                    struct fh_fault *fault)
{
    struct put_job job;
    fh_open_reader(&job.index, plan, FH_PUT_INDEX);
    fh_open_reader(&job.source, plan, FH_PUT_SOURCE);
    job.count = fh_plan_count(plan);
    job.target = fh_view_data(fh_plan_output(plan));
    job.span_bytes = fh_plan_output(plan)->span_bytes;
    fh_prepare_indexing(&job.indexing, &plan->layouts[FH_PUT_TARGET], 0);
    job.on_indices = &fh_machine.kernels->index[job.index.width == sizeof(int64_t)];
    job.update = &fh_machine.kernels->update[plan->update];
    atomic_init(&job.findings, 0);
    atomic_init(&job.first_bad_block, INT64_MAX);

    fh_parallel_for(fh_divide_up(job.count, BLOCK), fh_threads_for(job.count * job.index.width),
                    survey_blocks, &job);
    if (job.findings & FH_SOME_INVALID) {
        fault->call = plan->call;
        describe_fault(&job, fault);
        return false;
    }
    update(&job, is_contiguous(plan, FH_PUT_TARGET), fh_threads_for(fh_cpu_cost(plan)));
    return true;
}

/* The commonest small put needs no job. False if this is another kind, with nothing done. */
static bool put_at_once(const struct fh_plan *plan)
{
    const struct fh_view *target = fh_plan_output(plan);
    const struct fh_view *index = &plan->operands[FH_PUT_INDEX].view;
    if (index->count > BLOCK || !is_contiguous(plan, FH_PUT_TARGET) ||
        !is_contiguous(plan, FH_PUT_INDEX) || !is_contiguous(plan, FH_PUT_SOURCE) ||
        fh_machine.kernels->index[index->width == sizeof(int64_t)].survey(
            fh_view_data(index), index->count, target->count) &
            (FH_SOME_INVALID | FH_SOME_NEGATIVE))
        return false;
    fh_machine.kernels->update[plan->update].indexed(
        fh_view_data(target), fh_view_data(index), index->width, index->count,
        fh_view_data(&plan->operands[FH_PUT_SOURCE].view));
    return true;
}

bool fh_cpu_put(const struct fh_plan *plan, struct fh_fault *fault)
{
    return put_at_once(plan) || put_in_blocks(plan, fault);
}
