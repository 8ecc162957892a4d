#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of_moving(step, 1);
}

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

struct run_job {
    struct fh_fill fill;
    char *to;
};

static void fill_run(void *data, int64_t begin, int64_t end)
{
    const struct run_job *job = data;
    fh_machine.kernels->fill_run(job->to + begin, end - begin, &job->fill);
}

static void fill_view(const struct fh_step *step)
{
    const struct fh_view *output = fh_step_output(step);
    const struct fh_layout *layout = step->layouts;
    int64_t bytes = fh_layout_count(layout) * output->width;
    bool has_rows = layout->stride_bytes[0][0] == output->width;
    struct fh_fill fill = {step->value, output->width, fh_exceeds_cache(bytes)};
    if (layout->rank == 1 && has_rows) {
        fh_parallel_bytes(bytes, fh_threads_for(bytes), fill_run,
                          &(struct run_job){fill, fh_view_data(output)});
        return;
    }
    int threads = fh_threads_for(cost(step));
    struct fill_job job = {fill, layout->stride_bytes[0], layout->rank, has_rows};
    struct fh_tiling tiling = {
        .layout = layout, .to = fh_view_data(output), .visit = fill_tile, .job = &job};
    fh_choose_tiles(&tiling, has_rows ? 3 : 2, threads);
    fh_visit_tiles(&tiling, threads);
}

const struct fh_cpu_step fh_cpu_fill_step = {fill_view, .cost = cost, .only_moves_bytes = true};
const struct fh_cpu_step fh_cpu_memset_step = {fill_view, .cost = cost, .only_moves_bytes = true};
