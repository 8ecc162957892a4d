/* A flat scatter, such as put, in two passes: one checks the indices, so that a bad one changes
 * nothing, and one updates. In the second, all the updates of an element are made by one thread, in
 * order, so the result is the serial loop's. */
#include <stdalign.h>

#include "base/integers.h"
#include "cpu/indexing/flat_scatter.h"
#include "cpu/indexing/index_check.h"
#include "cpu/indexing/private_tables.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

enum {
    BLOCK = 2048,
    /* A block of offsets should stay in the level 1 cache. If the target is beyond the caches,
     * the pause in prefetching between blocks costs more, so blocks are longer. */
    SHORT_BLOCK = 512,
    LONG_BLOCK = 4 * BLOCK,
    /* Each thread that owns a part of the target reads every index, so more would only add work. */
    MOST_OWNERS = 8,
    /* With a target in a core's cache, fewer owners spend more on filtering updates than they
     * save. */
    LEAST_OWNERS_IN_CACHE = 4,
};

struct scatter_job {
    struct fh_index_list index;
    struct fh_reader source;
    const char *source_data;
    char *target;
    int64_t span_bytes;
    struct fh_indexing indexing;
    const struct fh_index_kernels *on_indices;
    const struct fh_update_kernels *update;

    unsigned findings;
    bool is_sorted;
    bool uses_indices; /* as they are, without locating them */
    bool prefetches;
    int owners;
};

static const struct fh_range EVERY_OFFSET = {0, INT64_MAX};

static void update_block(const struct scatter_job *job, const char *index, const char *source,
                         int64_t count, struct fh_range owned, uint64_t *updates)
{
    int width = job->index.reader.width;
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

static void update_range(const struct scatter_job *job, struct fh_range positions,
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
    } buffer;
    int64_t block = job->prefetches || job->uses_indices ? BLOCK : SHORT_BLOCK;
    if (job->prefetches && job->index.reader.is_dense && job->source.is_dense)
        block = LONG_BLOCK;
    for (int64_t done = positions.begin; done < positions.end; done += block) {
        int64_t count = fh_min(block, positions.end - done);
        update_block(job,
                     fh_read(&job->index.reader, job->index.data, done, count, buffer.parts.index),
                     fh_read(&job->source, job->source_data, done, count, buffer.parts.source),
                     count, owned, buffer.updates);
    }
}

/* Unsorted indices: each thread owns a part of the target, and picks out its updates. */
static void update_owned(void *data, int64_t first_owner, int64_t end_owner)
{
    const struct scatter_job *job = data;
    int64_t share = fh_round_up(fh_divide_up(job->span_bytes, job->owners), FH_CACHE_LINE);
    update_range(job, (struct fh_range){0, job->index.count},
                 (struct fh_range){first_owner * share,
                                   end_owner == job->owners ? INT64_MAX : end_owner * share});
}

/* The first position from `low` on that does not repeat the index before it. */
static int64_t next_run(const struct scatter_job *job, int64_t low)
{
    if (low == 0)
        return 0;
    int64_t repeated = fh_index_at(&job->index, low - 1);
    for (int64_t high = job->index.count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (fh_index_at(&job->index, middle) == repeated)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sorted indices: each thread takes a stretch of them, cut where the index changes. */
static void update_sorted(void *data, int64_t begin, int64_t end)
{
    const struct scatter_job *job = data;
    update_range(job, (struct fh_range){next_run(job, begin), next_run(job, end)}, EVERY_OFFSET);
}

static bool is_contiguous(const struct fh_step *step, int operand)
{
    const struct fh_layout *layout = &step->layouts[operand];
    return layout->rank == 1 && layout->stride_bytes[0][0] == step->operands[operand].view.width;
}

static void update(struct scatter_job *job, bool has_contiguous_target, int threads)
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
        fh_parallel_for(job->index.count, threads, update_sorted, job);
    else
        fh_parallel_for(job->owners, job->owners, update_owned, job);
}

static __attribute__((noinline)) bool scatter_in_blocks(const struct fh_step *step, int threads,
                                                        struct fh_fault *fault)
{
    struct scatter_job job;
    const struct fh_operand *index = &step->operands[FH_FIRST_INDEX],
                            *source = &step->operands[FH_SCATTER_VALUES];
    const struct fh_layout *source_layout = &step->layouts[FH_SCATTER_VALUES];
    fh_open_index_list(&job.index, &index->view, &step->layouts[FH_FIRST_INDEX]);
    fh_open_reader(&job.source, source_layout, source_layout->rank, 0, source->view.width);
    job.source_data = fh_view_data(&source->view);
    job.target = fh_view_data(fh_step_output(step));
    job.span_bytes = fh_step_output(step)->span_bytes;
    fh_prepare_indexing(&job.indexing, &step->layouts[FH_SCATTER_TARGET], 0);
    job.on_indices = &fh_machine.kernels->index[job.index.reader.width == sizeof(int64_t)];
    job.update = &fh_machine.kernels->update[step->selection.update];

    job.findings = fh_check_indices(&job.index,
                                    &(struct fh_index_rule){index->name, job.indexing.count,
                                                            step->selection.allows_negative, false},
                                    fault);
    if (job.findings & FH_SOME_INVALID)
        return false;
    update(&job, is_contiguous(step, FH_SCATTER_TARGET), threads);
    return true;
}

/* The commonest small scatter needs no job. False if this is another kind, with nothing done. */
static bool scatter_at_once(const struct fh_step *step)
{
    const struct fh_view *target = fh_step_output(step);
    const struct fh_view *index = &step->operands[FH_FIRST_INDEX].view;
    if (index->count > BLOCK || !is_contiguous(step, FH_SCATTER_TARGET) ||
        !is_contiguous(step, FH_FIRST_INDEX) || !is_contiguous(step, FH_SCATTER_VALUES) ||
        fh_machine.kernels->index[index->width == sizeof(int64_t)].check(
            fh_view_data(index), index->count, target->count) &
            (FH_SOME_INVALID | FH_SOME_NEGATIVE))
        return false;
    fh_machine.kernels->update[step->selection.update].indexed(
        fh_view_data(target), fh_view_data(index), index->width, index->count,
        fh_view_data(&step->operands[FH_SCATTER_VALUES].view));
    return true;
}

bool fh_cpu_flat_scatter(const struct fh_step *step, struct fh_fault *fault)
{
    if (scatter_at_once(step))
        return true;
    int threads = fh_threads_for(fh_cost_of(fh_step_count(step), FH_UPDATE_COST));
    return fh_scatter_by_private_tables(step, threads) || scatter_in_blocks(step, threads, fault);
}
