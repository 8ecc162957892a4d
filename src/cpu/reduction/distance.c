/* Distances between rows: threads share tiles of the result. A tile takes its rows DEPTH elements
 * at a time and adds up those sums, which also keeps the error of a long row small. */
#include "cpu/kernels/distances.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"
#include "cpu/strided/conversion.h"

enum {
    DEPTH = 64,
    TILE_ROWS = 128,
    TILE_BYTES = 4 * FH_DISTANCE_PANEL_BYTES,
    TOTALS_PITCH = TILE_BYTES + FH_CACHE_LINE,
    PANEL_SIZE = DEPTH * FH_DISTANCE_PANEL_BYTES,
};

struct rows {
    const struct fh_view *view;
    int64_t count, pitch, blocks;
};

struct job {
    const struct fh_step *step;
    struct rows down, across;
    bool is_swapped; /* the second input runs down, as it has too few rows to fill the lanes */
    struct fh_conversion conversion;
};

static struct rows rows_of(const struct fh_view *view, int64_t block)
{
    int64_t count = view->dims[view->rank - 2];
    return (struct rows){view, count, count > 1 ? view->strides[view->rank - 2] * view->width : 0,
                         fh_divide_up(count, block)};
}

static const char *row_at(const struct rows *rows, int64_t matrix, int64_t row)
{
    const struct fh_view *view = rows->view;
    int64_t offset = 0;
    for (int axis = view->rank - 3; axis >= 0; matrix /= view->dims[axis--])
        offset += matrix % view->dims[axis] * view->strides[axis];
    return fh_view_data(view) + offset * view->width + row * rows->pitch;
}

static void measure_tile(const struct job *job, int64_t matrix, struct fh_range down,
                         struct fh_range across, char *panel, char *totals)
{
    const struct fh_view *view = job->down.view;
    int width = view->width, panel_rows = FH_DISTANCE_PANEL_BYTES / width;
    int64_t length = view->dims[view->rank - 1];
    const char *rows = row_at(&job->down, matrix, down.begin);
    for (int64_t first = across.begin; first < across.end; first += panel_rows) {
        const char *others = row_at(&job->across, matrix, first);
        int count = (int)fh_min(panel_rows, across.end - first);
        /* Spare lanes are computed too, and a subnormal there would be slow. */
        if (count < panel_rows)
            memset(panel, 0, (size_t)fh_min(DEPTH, length) * FH_DISTANCE_PANEL_BYTES);
        for (int64_t k = 0; k < length; k += DEPTH) {
            int depth = (int)fh_min(DEPTH, length - k);
            fh_machine.kernels->transpose[fh_width_rank(width)](
                panel, others + k * width,
                &(struct fh_transposition){depth, count, FH_DISTANCE_PANEL_BYTES, job->across.pitch,
                                           false});
            fh_machine.kernels->distances->add[width == sizeof(double)](&(struct fh_distance_tile){
                totals + (first - across.begin) * width, rows + k * width, panel, TOTALS_PITCH,
                job->down.pitch, (int)(down.end - down.begin), count, depth, job->step->distance.p,
                k == 0, k + depth == length});
        }
    }
}

static void store_row(const struct job *job, int64_t matrix, int64_t row, struct fh_range across,
                      const char *totals)
{
    const struct fh_view *out = fh_step_output(job->step);
    int64_t rows = job->down.count, columns = job->across.count;
    char *to = fh_view_data(out) + matrix * rows * columns * out->width;
    if (job->is_swapped) {
        char converted[TILE_BYTES];
        fh_convert_run(&job->conversion, converted, totals, across.end - across.begin);
        for (int64_t column = across.begin; column < across.end; column++)
            memcpy(to + (column * rows + row) * out->width,
                   converted + (column - across.begin) * out->width, (size_t)out->width);
        return;
    }
    int64_t first = across.begin, start = row * columns;
    if (job->step->distance.is_condensed) {
        first = fh_max(first, row + 1);
        start -= (row + 1) * (row + 2) / 2;
    }
    if (first < across.end)
        fh_convert_run(&job->conversion, to + (start + first) * out->width,
                       totals + (first - across.begin) * job->down.view->width, across.end - first);
}

static void measure_tiles(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    int64_t columns = TILE_BYTES / job->down.view->width, blocks = job->down.blocks;
    char *scratch = fh_borrow_scratch(), *totals = scratch + PANEL_SIZE + FH_BUFFER_SLACK;
    for (int64_t i = begin; i < end; i++) {
        /* Take rows from both ends in turn, since later rows of a condensed result are shorter. */
        int64_t turn = i / job->across.blocks % blocks, matrix = i / job->across.blocks / blocks;
        int64_t top = fh_from_both_ends(turn, blocks) * TILE_ROWS,
                left = i % job->across.blocks * columns;
        struct fh_range down = {top, fh_min(top + TILE_ROWS, job->down.count)},
                        across = {left, fh_min(left + columns, job->across.count)};
        if (job->step->distance.is_condensed)
            across.begin = fh_max(left, top);
        if (across.begin >= across.end)
            continue;
        measure_tile(job, matrix, down, across, scratch, totals);
        for (int64_t row = down.begin; row < down.end; row++)
            store_row(job, matrix, row, across, totals + (row - top) * TOTALS_PITCH);
    }
    fh_return_scratch(scratch);
}

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *from = &step->operands[FH_FROM_ROWS].view;
    return fh_cost_of(fh_step_count(step), from->dims[from->rank - 1] + FH_STRIDED_COST);
}

static void measure(const struct fh_step *step)
{
    enum { FEW_ROWS = 16 };
    const struct fh_view *from = &step->operands[FH_FROM_ROWS].view,
                         *to = &step->operands[FH_TO_ROWS].view;
    int axis = from->rank - 2;
    bool is_swapped = to->dims[axis] < fh_min(FEW_ROWS, from->dims[axis]);
    struct job job = {step, rows_of(is_swapped ? to : from, TILE_ROWS),
                      rows_of(is_swapped ? from : to, TILE_BYTES / from->width),
                      .is_swapped = is_swapped};
    fh_begin_conversion(&job.conversion, from->dtype);
    fh_extend_conversion(&job.conversion, fh_step_output(step)->dtype);
    int64_t matrices = from->count / from->dims[axis] / from->dims[axis + 1];
    fh_parallel_for(matrices * job.down.blocks * job.across.blocks, fh_threads_for(cost(step)),
                    measure_tiles, &job);
}

/* With any other order, the time is that of the powers. */
static bool takes(const struct fh_step *step)
{
    float p = step->distance.p;
    return p == 0 || p == 1 || p == 2 || isinf(p);
}

const struct fh_cpu_step fh_cpu_distance_step = {measure, .cost = cost, .takes = takes};
