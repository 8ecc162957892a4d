/*
 * Masked select, as a stream compaction. Each thread counts its part of the mask, and a prefix sum
 * says where its elements go.
 */
#include <stdalign.h>

#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/reader.h"

enum { BLOCK = 1024, MOST_PARTS = 64 };

struct select_job {
    const struct fh_step *step;
    struct fh_reader mask, values;
    struct fh_layout out_layout;
    struct fh_line out;
    int64_t count, part_size;
    int64_t starts[MOST_PARTS + 1];
};

static const char *data_of(const struct select_job *job, int operand)
{
    return fh_view_data(&job->step->operands[operand].view);
}

static int count_true(const char *mask, int64_t count)
{
    uint16_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found += mask[i] != 0;
    return found;
}

static void count_parts(void *data, int64_t part, int64_t end_part)
{
    struct select_job *job = data;
    char buffer[BLOCK + FH_BUFFER_SLACK];
    for (; part < end_part; part++) {
        int64_t found = 0, end = fh_min(job->count, (part + 1) * job->part_size);
        for (int64_t done = part * job->part_size; done < end; done += BLOCK) {
            int64_t size = fh_min(BLOCK, end - done);
            found += count_true(
                fh_read(&job->mask, data_of(job, FH_SELECT_MASK), done, size, buffer), size);
        }
        job->starts[part + 1] = found;
    }
}

/* Every element is stored, and the next overwrites one that is not kept: a branch would be missed
 * half of the time. */
FH_TEMPLATE void keep_of_width(char *to, const char *from, const char *mask, int64_t count,
                               int width)
{
    int64_t kept = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + kept * width, from + i * width, (size_t)width);
        kept += mask[i] != 0;
    }
}

static void keep(char *to, const char *from, const char *mask, int64_t count, int width)
{
    if (width == 1)
        keep_of_width(to, from, mask, count, 1);
    else if (width == 2)
        keep_of_width(to, from, mask, count, 2);
    else if (width == 4)
        keep_of_width(to, from, mask, count, 4);
    else if (width == 8)
        keep_of_width(to, from, mask, count, 8);
    else
        keep_of_width(to, from, mask, count, FH_MAX_WIDTH);
}

/* Returns the place after the last element that it wrote. */
static int64_t select_range(const struct select_job *job, int64_t begin, int64_t end, int64_t place)
{
    alignas(FH_CACHE_LINE) char masks[BLOCK + FH_BUFFER_SLACK],
        values[BLOCK * FH_MAX_WIDTH + FH_BUFFER_SLACK],
        kept[BLOCK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
    for (int64_t done = begin; done < end; done += BLOCK) {
        int64_t size = fh_min(BLOCK, end - done);
        const char *mask = fh_read(&job->mask, data_of(job, FH_SELECT_MASK), done, size, masks);
        int64_t count = count_true(mask, size);
        if (count == 0)
            continue;
        const char *from =
            fh_read(&job->values, data_of(job, FH_SELECT_VALUES), done, size, values);
        if (count < size)
            keep(kept, from, mask, size, job->values.width);
        fh_write_line(&job->out, fh_view_data(fh_step_output(job->step)), place, count,
                      count < size ? kept : from);
        place += count;
    }
    return place;
}

static void compact_parts(void *data, int64_t part, int64_t end_part)
{
    const struct select_job *job = data;
    select_range(job, part * job->part_size, fh_min(job->count, end_part * job->part_size),
                 job->starts[part]);
}

static void compact(const struct fh_step *step)
{
    const struct fh_layout *layout = step->layouts;
    const struct fh_view *out = fh_step_output(step);
    int parts = (int)fh_min(fh_threads_for(fh_cost_of_passes(step)), MOST_PARTS);
    struct select_job job = {step, .count = fh_layout_count(layout)};
    job.part_size = fh_divide_up(job.count, parts);
    fh_open_reader(&job.mask, layout, layout->rank, FH_SELECT_MASK, 1);
    fh_open_reader(&job.values, layout, layout->rank, FH_SELECT_VALUES, out->width);
    fh_plan_layout(&job.out_layout, &out, 1, FH_ORDER_LOGICAL);
    fh_open_line(&job.out, step, 0, &job.out_layout, 1, out->dtype, out->dtype);
    if (parts == 1) {
        job.starts[1] = select_range(&job, 0, job.count, 0);
    } else {
        fh_parallel_for(parts, parts, count_parts, &job);
        for (int part = 0; part < parts; part++)
            job.starts[part + 1] += job.starts[part];
        fh_parallel_for(parts, parts, compact_parts, &job);
    }
    memcpy(fh_view_data(&step->operands[FH_SELECT_COUNT].view), &job.starts[parts],
           sizeof(int64_t));
}

const struct fh_cpu_step fh_cpu_masked_select_step = {compact, .cost = fh_cost_of_passes,
                                                      .only_moves_bytes = true};
