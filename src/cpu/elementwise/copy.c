/* Copies and frac, in any layout.
 *
 * Each has one kernel per dtype, for contiguous rows. Other layouts pass through a buffer
 * in the level 1 cache, by movers that know only widths. The five ways below differ in how they
 * cut tiles and which movers they use. */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"
#include "plan/overlap.h"

static int64_t cost(const struct fh_plan *plan)
{
    return fh_cost_of_moving(plan, 2);
}

enum {
    BUFFER_BYTES = 16 * FH_KIB,
    LINE_BUFFER_BYTES = 4 * FH_KIB,
    LISTED_PIECES = 2048,
    /* Shorter lines spend more time starting than moving. */
    LEAST_LINE = 32,
    LEAST_TRANSPOSED_SIDE = 16,
    STRIP_COLUMNS = 256,
};

struct map_job {
    fh_map_kernel kernel;
    struct fh_layout layout;
    /* What moves as a unit: an element, or a short row that was taken out of the layout. */
    int64_t piece_bytes;
    bool streaming;
    int across; /* a tile's second axis */

    union {
        struct {
            struct fh_spacing to, from;
        } spaced;
        struct {
            int64_t to[LISTED_PIECES], from[LISTED_PIECES];
            bool to_is_dense, from_is_dense;
            int64_t to_run; /* `to` has an offset for each run of this many pieces */
        } listed;
    };
};

static int64_t stride_of(const struct map_job *job, int operand, int axis)
{
    return axis < job->layout.rank ? job->layout.stride_bytes[operand][axis] : 0;
}

static void map_run(const struct map_job *job, char *to, const char *from, int64_t pieces,
                    bool streaming)
{
    job->kernel(
        to, from,
        &(struct fh_rows){.bytes = pieces * job->piece_bytes, .count = 1, .streaming = streaming});
}

/* 1. Contiguous rows need no buffer. */

static void map_rows(const void *data, const struct fh_tile *tile)
{
    const struct map_job *job = data;
    struct fh_rows rows = {tile->extents[0] * job->piece_bytes, tile->extents[1],
                           stride_of(job, 0, 1), stride_of(job, 1, 1), job->streaming};
    job->kernel(tile->to, tile->from, &rows);
}

/* 2. Long lines of evenly spaced pieces are packed and unpacked. */

static void map_lines(const void *data, const struct fh_tile *tile)
{
    const struct map_job *job = data;
    const struct fh_spacing *to_spacing = &job->spaced.to;
    const struct fh_spacing *from_spacing = &job->spaced.from;
    bool gathers = from_spacing->pitch != job->piece_bytes;
    bool scatters = to_spacing->pitch != job->piece_bytes;
    alignas(FH_CACHE_LINE) char buffer[LINE_BUFFER_BYTES + FH_BUFFER_SLACK];
    int64_t block = LINE_BUFFER_BYTES / job->piece_bytes / FH_CACHE_LINE * FH_CACHE_LINE;

    for (int64_t line = 0; line < tile->extents[job->across]; line++)
        for (int64_t done = 0; done < tile->extents[0]; done += block) {
            int64_t count = fh_min(block, tile->extents[0] - done);
            char *target =
                tile->to + line * stride_of(job, 0, job->across) + done * to_spacing->pitch;
            const char *source =
                tile->from + line * stride_of(job, 1, job->across) + done * from_spacing->pitch;
            if (gathers)
                fh_machine.kernels->gather(buffer, source, count, from_spacing);
            map_run(job, scatters ? buffer : target, gathers ? buffer : source, count,
                    job->streaming && !scatters);
            if (scatters)
                fh_machine.kernels->scatter(target, buffer, count, to_spacing);
        }
}

static void plan_lines(struct map_job *job, struct fh_tiling *tiling, int input_axis, int threads)
{
    fh_machine.kernels->prepare_spacing(&job->spaced.to, job->piece_bytes, stride_of(job, 0, 0));
    fh_machine.kernels->prepare_spacing(&job->spaced.from, job->piece_bytes, stride_of(job, 1, 0));
    job->spaced.from.is_far = job->streaming && input_axis == 0;
    tiling->visit = map_lines;
    job->across = input_axis == 0 ? 1 : input_axis;
    fh_choose_tiles(tiling, input_axis == 0 ? 2 : 0, threads);
    if (input_axis != 0) {
        /* Each piece of a line is in another cache line, which the next lines use again. */
        tiling->tile[0] = fh_min(job->layout.dims[0], 2 * (int64_t)LEAST_LINE);
        tiling->tile[input_axis] = fh_min(job->layout.dims[input_axis], 2 * (int64_t)LEAST_LINE);
    }
}

/* 3. The input is contiguous along one axis and the output along another. */

static void stream_strip(const struct map_job *job, const struct fh_tile *tile, char *to,
                         const char *strip, const struct fh_transposition *shape)
{
    int64_t width = job->piece_bytes, left = job->layout.dims[0] - tile->position[0];
    for (int64_t row = 0; row < shape->rows; row++) {
        char *target = to + row * stride_of(job, 0, job->across);
        struct fh_range part =
            fh_streamed_part(target, width, tile->position[0] == 0, tile->extents[0], left);
        if (part.begin < part.end)
            map_run(job, target + part.begin * width,
                    strip + row * shape->to_pitch + part.begin * width, part.end - part.begin,
                    true);
    }
}

/* A strip is the rows of output that one cache line of each input row makes. */
static void map_transposed(const void *data, const struct fh_tile *tile)
{
    const struct map_job *job = data;
    alignas(FH_CACHE_LINE) char strip[(STRIP_COLUMNS + 2 * FH_CACHE_LINE) * FH_CACHE_LINE];
    int64_t line = FH_CACHE_LINE / job->piece_bytes;
    int64_t to_pitch = stride_of(job, 0, job->across);
    bool shifts = job->streaming && ((uintptr_t)tile->to | (uintptr_t)to_pitch) % FH_CACHE_LINE;
    struct fh_transposition shape = {
        .columns =
            fh_min(tile->extents[0] + (shifts ? line : 0), job->layout.dims[0] - tile->position[0]),
        .from_pitch = stride_of(job, 1, 0),
        .is_far = job->streaming || fh_is_far_pitch(stride_of(job, 1, 0)),
    };
    /* An odd number of lines, which spreads the rows over the cache's sets. */
    shape.to_pitch = fh_round_up(shape.columns * job->piece_bytes, FH_CACHE_LINE) | FH_CACHE_LINE;
    for (int64_t row = 0; row < tile->extents[job->across]; row += line) {
        shape.rows = fh_min(line, tile->extents[job->across] - row);
        char *to = tile->to + row * to_pitch;
        fh_machine.kernels->transpose[fh_width_rank(job->piece_bytes)](
            strip, tile->from + row * job->piece_bytes, &shape);
        if (shifts)
            stream_strip(job, tile, to, strip, &shape);
        else
            job->kernel(to, strip,
                        &(struct fh_rows){tile->extents[0] * job->piece_bytes, shape.rows, to_pitch,
                                          shape.to_pitch, job->streaming});
    }
}

static void plan_transposed(struct map_job *job, struct fh_tiling *tiling, int input_axis,
                            int threads)
{
    const int64_t *dims = job->layout.dims;
    job->across = input_axis;
    tiling->visit = map_transposed;
    fh_choose_tiles(tiling, 0, 1);
    /* Scattered rows of output defeat the prefetcher, so streaming pays sooner than it does for
     * one long row. The input is then read as fewer rows at a time, for a page of each. */
    enum { PAGE = 4 * FH_KIB };
    job->streaming = fh_exceeds_cache(3 * fh_layout_count(&job->layout) * job->piece_bytes);
    int64_t columns = job->streaming ? STRIP_COLUMNS / 2 : STRIP_COLUMNS;
    tiling->tile[0] = fh_min(dims[0], columns);
    int64_t bands = fh_round_up(fh_divide_up(dims[input_axis] * job->piece_bytes, PAGE), threads);
    tiling->tile[input_axis] =
        fh_round_up(fh_divide_up(dims[input_axis], bands), FH_CACHE_LINE / job->piece_bytes);
}

/* 4. The same, with short rows of output that lie side by side: pixels made from planes. */

static void map_interleaved(const void *data, const struct fh_tile *tile)
{
    const struct map_job *job = data;
    alignas(FH_CACHE_LINE) char buffer[BUFFER_BYTES / 2 + FH_BUFFER_SLACK];
    struct fh_transposition shape = {tile->extents[job->across], tile->extents[0],
                                     stride_of(job, 0, job->across), stride_of(job, 1, 0), true};
    fh_machine.kernels->transpose[fh_width_rank(job->piece_bytes)](buffer, tile->from, &shape);
    map_run(job, tile->to, buffer, shape.rows * shape.columns, job->streaming);
}

static void plan_interleaved(struct map_job *job, struct fh_tiling *tiling, int input_axis)
{
    job->across = input_axis;
    tiling->visit = map_interleaved;
    fh_choose_tiles(tiling, 1, 1);
    int64_t line = FH_CACHE_LINE / job->piece_bytes;
    int64_t rows = BUFFER_BYTES / 2 / (job->layout.dims[0] * job->piece_bytes) / line * line;
    tiling->tile[input_axis] = fh_min(job->layout.dims[input_axis], rows);
}

/* 5. Short axes: a tile spans several, and a list gives the offset of each piece in it. */

static void map_listed(const void *data, const struct fh_tile *tile)
{
    const struct map_job *job = data;
    alignas(FH_CACHE_LINE) char buffer[BUFFER_BYTES];
    int64_t count = 1;
    for (int axis = 0; axis < job->layout.rank; axis++)
        count *= tile->extents[axis];
    bool gathers = !job->listed.from_is_dense;
    bool scatters = !job->listed.to_is_dense;
    int64_t runs = count / job->listed.to_run, run_bytes = job->listed.to_run * job->piece_bytes;
    /* Stores that miss wait for each other, so their lines are fetched during the gather. */
    for (int64_t i = 0; scatters && 2 * run_bytes >= FH_CACHE_LINE && i < runs; i++)
        for (int64_t byte = 0; byte < run_bytes + FH_CACHE_LINE - 1; byte += FH_CACHE_LINE)
            __builtin_prefetch(tile->to + job->listed.to[i] + fh_min(byte, run_bytes - 1), 1, 3);
    if (gathers)
        fh_machine.kernels->gather_listed(buffer, tile->from, job->listed.from, count,
                                          job->piece_bytes);
    map_run(job, scatters ? buffer : tile->to, gathers ? buffer : tile->from, count,
            job->streaming && !scatters);
    if (scatters)
        fh_machine.kernels->scatter_listed(tile->to, buffer, job->listed.to, runs, run_bytes);
}

/* Of the axes not in the tile yet, the one along which an operand moves least. */
static int next_axis(const struct map_job *job, const struct fh_tiling *tiling, int operand)
{
    int best = -1;
    for (int axis = 0; axis < job->layout.rank; axis++)
        if (tiling->tile[axis] == 1 && (best < 0 || llabs(stride_of(job, operand, axis)) <
                                                        llabs(stride_of(job, operand, best))))
            best = axis;
    return best;
}

/* Takes the fastest axes of the output and the input by turns, so that both use whole cache
 * lines. Returns the one axis that did not fit whole, or -1. */
static int choose_listed_tile(const struct map_job *job, struct fh_tiling *tiling)
{
    const int64_t *dims = job->layout.dims;
    int64_t room = fh_min(LISTED_PIECES, BUFFER_BYTES / job->piece_bytes);
    fh_choose_tiles(tiling, 0, 1);
    for (int turn = 0; turn < job->layout.rank && room > 1; turn++) {
        int axis = next_axis(job, tiling, turn % 2);
        int other = next_axis(job, tiling, 1 - turn % 2);
        if (dims[axis] * dims[other] > room && dims[other] < dims[axis])
            axis = other;
        tiling->tile[axis] = fh_min(dims[axis], room);
        if (dims[axis] > room)
            return axis;
        room /= dims[axis];
    }
    return -1;
}

/* The partial axis is outermost, so that a tile at the edge uses a prefix of the list.
 * Returns whether the pieces lie side by side. */
static bool list_offsets(const struct map_job *job, const struct fh_tiling *tiling, int operand,
                         int partial_axis, int64_t *offsets)
{
    int64_t count = 1;
    bool is_dense = true;
    offsets[0] = 0;
    for (int turn = 0; turn <= job->layout.rank; turn++) {
        int axis = turn < job->layout.rank ? turn : partial_axis;
        if (turn == partial_axis || axis < 0 || tiling->tile[axis] == 1)
            continue;
        int64_t stride = stride_of(job, operand, axis);
        is_dense = is_dense && stride == count * job->piece_bytes;
        for (int64_t step = 1; step < tiling->tile[axis]; step++)
            for (int64_t i = 0; i < count; i++)
                offsets[step * count + i] = offsets[i] + step * stride;
        count *= tiling->tile[axis];
    }
    return is_dense;
}

static void plan_listed(struct map_job *job, struct fh_tiling *tiling)
{
    int partial_axis = choose_listed_tile(job, tiling);
    job->listed.to_is_dense = list_offsets(job, tiling, 0, partial_axis, job->listed.to);
    job->listed.from_is_dense = list_offsets(job, tiling, 1, partial_axis, job->listed.from);
    tiling->visit = map_listed;

    int64_t run = 1, count = 1;
    for (int axis = 0; axis < job->layout.rank; axis++) {
        if (run == count && axis != partial_axis &&
            stride_of(job, 0, axis) == run * job->piece_bytes)
            run *= tiling->tile[axis];
        count *= tiling->tile[axis];
    }
    job->listed.to_run = run;
    for (int64_t i = 1; i < count / run; i++)
        job->listed.to[i] = job->listed.to[i * run];
}

/* Choosing among them */

static void make_rows_pieces(struct map_job *job)
{
    struct fh_layout *layout = &job->layout;
    job->piece_bytes *= layout->dims[0];
    size_t bytes = --layout->rank * sizeof(int64_t);
    memmove(layout->dims, layout->dims + 1, bytes);
    for (int operand = 0; operand < 2; operand++)
        memmove(layout->stride_bytes[operand], layout->stride_bytes[operand] + 1, bytes);
}

static void plan_strided(struct map_job *job, struct fh_tiling *tiling, int threads)
{
    const int64_t *dims = job->layout.dims;
    int input_axis = fh_fastest_axis(&job->layout, 1);
    bool is_transposed = input_axis != 0 && fh_is_width(job->piece_bytes) &&
                         stride_of(job, 0, 0) == job->piece_bytes &&
                         stride_of(job, 1, input_axis) == job->piece_bytes;
    int64_t shorter_side = fh_min(dims[0], dims[input_axis]);
    if (is_transposed && (shorter_side >= LEAST_TRANSPOSED_SIDE || dims[0] >= STRIP_COLUMNS))
        plan_transposed(job, tiling, input_axis, threads);
    else if (is_transposed && dims[input_axis] >= STRIP_COLUMNS &&
             stride_of(job, 0, input_axis) == dims[0] * job->piece_bytes)
        plan_interleaved(job, tiling, input_axis);
    else if (shorter_side >= LEAST_LINE || job->layout.rank == 1)
        plan_lines(job, tiling, input_axis, threads);
    else
        plan_listed(job, tiling);
}

static fh_map_kernel kernel_of(const struct fh_plan *plan)
{
    if (plan->kind != FH_STEP_FRAC)
        return fh_machine.kernels->copy;
    const struct fh_frac_kernels *kernels = &fh_machine.kernels->frac;
    aclDataType dtype = fh_plan_output(plan)->dtype;
    return dtype == ACL_FLOAT16 ? kernels->f16 : dtype == ACL_BF16 ? kernels->bf16 : kernels->f32;
}

static void map_in_tiles(const struct fh_plan *plan, bool has_rows, bool streaming, int threads)
{
    struct map_job job; /* not cleared: the lists are large */
    job.kernel = kernel_of(plan);
    job.layout = plan->layouts[0];
    job.piece_bytes = fh_plan_output(plan)->width;
    job.streaming = streaming;
    struct fh_tiling tiling = {
        .layout = &job.layout,
        .to = fh_view_data(fh_plan_output(plan)),
        .from = fh_view_data(fh_plan_input(plan)),
        .job = &job,
    };
    if (has_rows && job.layout.dims[0] * job.piece_bytes >= FH_CACHE_LINE) {
        tiling.visit = map_rows;
        fh_choose_tiles(&tiling, 2, threads);
    } else {
        if (has_rows)
            make_rows_pieces(&job);
        plan_strided(&job, &tiling, threads);
    }
    fh_visit_tiles(&tiling, threads);
}

struct run_job {
    fh_map_kernel kernel;
    char *to;
    const char *from;
    bool streaming;
};

static void map_contiguous(void *data, int64_t begin, int64_t end)
{
    const struct run_job *job = data;
    job->kernel(job->to + begin, job->from + begin,
                &(struct fh_rows){.bytes = end - begin, .count = 1, .streaming = job->streaming});
    if (job->streaming)
        fh_finish_streaming();
}

static void map_view(const struct fh_plan *plan)
{
    const struct fh_layout *layout = plan->layouts;
    const struct fh_view *output = fh_plan_output(plan);
    char *to = fh_view_data(output);
    const char *from = fh_view_data(fh_plan_input(plan));
    int64_t bytes = output->count * output->width;
    int threads = fh_threads_for(cost(plan));
    bool has_rows =
        layout->stride_bytes[0][0] == output->width && layout->stride_bytes[1][0] == output->width;
    /* In place, the load has fetched the line already, so a streaming store saves nothing. */
    bool streaming = to != from && fh_exceeds_cache(2 * bytes);

    if (has_rows && layout->rank == 1)
        fh_parallel_bytes(bytes, threads, map_contiguous,
                          &(struct run_job){kernel_of(plan), to, from, streaming});
    else
        map_in_tiles(plan, has_rows, streaming, threads);
}

/* Operators have their overlapping inputs staged, but a transfer has no workspace for that. */
static void transfer(const struct fh_plan *plan)
{
    const struct fh_view *to = fh_plan_output(plan);
    const struct fh_view *from = fh_plan_input(plan);
    if (plan->layouts->rank == 1 && to->span_bytes == to->count && from->span_bytes == to->count &&
        fh_views_overlap(to, from) != FH_DISJOINT)
        memmove(fh_view_data(to), fh_view_data(from), (size_t)to->count);
    else
        map_view(plan);
}

const struct fh_cpu_step fh_cpu_frac_step = {map_view, .cost = cost};
const struct fh_cpu_step fh_cpu_copy_step = {map_view, .cost = cost, .only_moves_bytes = true};
const struct fh_cpu_step fh_cpu_transfer_step = {transfer, .cost = cost, .only_moves_bytes = true};
