#include "cpu/machine.h"
#include "cpu/parallel.h"
#include "cpu/run.h"
#include "cpu/tiles.h"

struct fill_job {
    struct fh_fill fill;
    const int64_t *strides;
    int rank;
    bool has_rows; /* axis 0 is contiguous, so a row of it is one piece */
};

static void fill_tile(const void *data, const struct fh_tile *tile)
{
    const int64_t *extents = tile->extents;
    const struct fill_job *job = data;
    int line = job->has_rows ? 1 : 0;
    struct fh_fill_shape shape = {
        .piece_bytes = (job->has_rows ? extents[0] : 1) * job->fill.width,
        .pieces = extents[line],
        .piece_pitch = line < job->rank ? job->strides[line] : 0,
        .lines = extents[line + 1],
        .line_pitch = line + 1 < job->rank ? job->strides[line + 1] : 0,
    };
    fh_machine.kernels->fill(tile->to, &shape, &job->fill);
}

void fh_cpu_fill(const struct fh_plan *plan)
{
    const struct fh_view *output = fh_plan_output(plan);
    const struct fh_layout *layout = plan->layouts;
    int64_t cost = fh_cpu_cost(plan);
    int threads = fh_threads_for(cost);
    struct fill_job job = {
        .fill = {.value = plan->value,
                 .width = output->width,
                 .streaming = fh_exceeds_cache(fh_layout_count(layout) * output->width)},
        .strides = layout->stride_bytes[0],
        .rank = layout->rank,
        .has_rows = layout->stride_bytes[0][0] == output->width,
    };
    if (layout->rank == 1 && threads == 1 && !job.fill.streaming) {
        struct fh_tile whole;
        whole.to = fh_view_data(output);
        whole.extents[0] = layout->dims[0];
        whole.extents[1] = whole.extents[2] = 1;
        fill_tile(&job, &whole);
        return;
    }
    struct fh_tiling tiling = {
        .layout = layout, .to = fh_view_data(output), .visit = fill_tile, .job = &job};
    fh_choose_tiles(&tiling, job.has_rows ? 3 : 2, threads);
    fh_visit_tiles(&tiling, threads);
}
