/* The elementwise engine: any formula, on any layouts and dtypes.
 *
 * A tile is cut into panels of rows. An operand whose rows are not contiguous is packed into a
 * buffer in the level 1 cache, and the pipeline then runs on each row. Short rows are joined into
 * one. */
#include "cpu/elementwise/pipeline.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/packing.h"
#include "cpu/strided/tiles.h"

static int64_t cost(const struct fh_plan *plan)
{
    bool is_slow = fh_needs_library(plan->elementwise.formula) ||
                   fh_dtype_in(plan->elementwise.dtype, FH_CPLX);
    int64_t each = is_slow ? FH_LIBRARY_COST : 0;
    for (int i = 0; i < plan->operand_count; i++) {
        int64_t width = plan->operands[i].view.width, step = plan->layouts->stride_bytes[i][0];
        each += step == width || step == 0 ? width : FH_STRIDED_COST;
    }
    return fh_cost_of(fh_plan_count(plan), each);
}

enum {
    PANEL_BYTES = 16 * FH_KIB,
    /* Room for a cache line after each row of a transposed panel. */
    MOST_TRANSPOSED_ROWS = 32,
    BUFFER_BYTES = PANEL_BYTES + (2 * MOST_TRANSPOSED_ROWS + 1) * FH_CACHE_LINE,
    LEAST_TRANSPOSED_SIDE = 16,
    LONGEST_JOINED_ROW = 128,
    MOST_OPERANDS = FH_MAX_INPUTS + FH_MAX_OUTPUTS,
    /* More operands than this share their room, in smaller panels. */
    FULL_BUFFERS = 4,
};

struct formula_job {
    struct fh_uniform constants[FH_MAX_INPUTS];
    const struct fh_plan *plan;
    const struct fh_layout *layout; /* the plan's, or `merged` */
    struct fh_layout merged;
    struct fh_pipeline pipeline;

    int across; /* the axis that counts a tile's rows */
    bool joins_rows;
    int64_t rows, columns; /* of a panel */
    int64_t overhang;      /* more columns to lay out, so that each row can end at a cache line */
    struct operand {
        enum { IN_PLACE, UNIFORM, PACKED, LISTED, COUNTED } way;
        int width;
        const struct fh_formula_input *counter;
        int64_t step, pitch;
        struct fh_packing packing;
        int64_t offsets[LONGEST_JOINED_ROW]; /* of a listed row's elements */
    } operands[MOST_OPERANDS];
};

static void count_out(const struct operand *counter, char *buffer, int64_t pitch, int64_t first,
                      int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row++, first += counter->pitch, buffer += pitch) {
        int64_t *numbers = (int64_t *)buffer, step = counter->step;
        if (counter->counter->is_random) {
            fh_machine.kernels->floats->draw(buffer, first, step, (int)columns, counter->counter);
            continue;
        }
        if (counter->counter->dtype == ACL_DOUBLE) {
            fh_machine.kernels->floats->count((double *)buffer, first, step, (int)columns);
            continue;
        }
        if (counter->width == sizeof *numbers) {
            fh_machine.kernels->integers->count(numbers, first, step, columns);
            continue;
        }
        /* A bool's step is 1, 0 or -1, so a row changes once at most. */
        int64_t same = (first >= 0 ? step < 0 : step > 0)
                           ? fh_min(columns, first >= 0 ? first + 1 : -first)
                           : columns;
        memset(buffer, first >= 0, (size_t)same);
        memset(buffer + same, first < 0, (size_t)(columns - same));
    }
}

/* A thread's buffers, and where each operand's rows are for the panel at hand. */
struct desk {
    alignas(FH_CACHE_LINE) char buffers[FULL_BUFFERS * BUFFER_BYTES];
    struct fh_uniform uniforms[FH_MAX_INPUTS];
    char *rows[MOST_OPERANDS];
    int64_t pitches[MOST_OPERANDS];
    /* What each buffer and uniform holds, since a broadcast operand often stays the same. */
    struct fh_range packed[MOST_OPERANDS];
    const char *spread[FH_MAX_INPUTS];
};

static void lay_out(const struct formula_job *job, struct desk *desk, int index, int64_t offset,
                    int64_t rows, int64_t columns)
{
    const struct operand *operand = &job->operands[index];
    const struct fh_view *view = &job->plan->operands[index].view;
    if (operand->way == IN_PLACE || operand->way == UNIFORM) {
        desk->rows[index] = fh_view_data(view) + offset;
        desk->pitches[index] = operand->pitch;
        return;
    }
    /* An odd number of lines spreads the rows over the cache's sets. */
    int64_t bytes = columns * operand->width;
    int64_t pitch = job->joins_rows ? bytes : fh_round_up(bytes, FH_CACHE_LINE) | FH_CACHE_LINE;
    char *buffer = desk->rows[index] =
        desk->buffers + index * (job->plan->operand_count > FULL_BUFFERS
                                     ? BUFFER_BYTES / 2 / FH_CACHE_LINE * FH_CACHE_LINE
                                     : BUFFER_BYTES);
    desk->pitches[index] = pitch;
    struct fh_range contents = {offset, rows * BUFFER_BYTES + columns};
    if (index == 0 || index == job->plan->elementwise.second_output ||
        memcmp(&contents, &desk->packed[index], sizeof contents) == 0)
        return;
    desk->packed[index] = contents;
    if (operand->way == COUNTED)
        count_out(operand, buffer, pitch, view->offset + offset, rows, columns);
    else if (operand->way == PACKED)
        fh_pack(&operand->packing, buffer, pitch, fh_view_data(view) + offset, rows, columns);
    for (int64_t row = 0; operand->way == LISTED && row < rows; row++)
        fh_machine.kernels->gather_listed(buffer + row * pitch,
                                          fh_view_data(view) + offset + row * operand->pitch,
                                          operand->offsets, columns, operand->width);
}

static void run_rows(const struct formula_job *job, struct desk *desk, int64_t rows,
                     int64_t first_column, int64_t columns)
{
    const struct fh_formula_step *step = &job->plan->elementwise;
    for (int64_t row = 0; row < rows; row++) {
        const char *from[FH_MAX_INPUTS];
        char *to = desk->rows[0] + row * desk->pitches[0];
        struct fh_range part = {0, columns};
        if (job->overhang > 0)
            part = fh_streamed_part(to, job->operands[0].width, first_column == 0, job->columns,
                                    columns);
        for (int i = 0; i < step->input_count; i++) {
            int index = step->inputs[i].operand;
            from[i] = index == 0 ? job->constants[i].group
                                 : desk->rows[index] + row * desk->pitches[index];
            if (!job->pipeline.is_uniform[i])
                from[i] += part.begin * job->operands[index].width;
            if (index == 0 || !job->pipeline.is_uniform[i])
                continue;
            if (desk->spread[i] != from[i])
                fh_spread_uniform(&job->pipeline, i, from[i], &desk->uniforms[i]);
            desk->spread[i] = from[i];
            from[i] = desk->uniforms[i].group;
        }
        if (step->second_output)
            fh_run_pair(&job->pipeline, to,
                        desk->rows[step->second_output] + row * desk->pitches[step->second_output],
                        from, columns);
        else if (part.begin < part.end)
            fh_run_pipeline(&job->pipeline, to + part.begin * job->operands[0].width, from,
                            part.end - part.begin);
    }
}

static void put_back(const struct formula_job *job, const struct desk *desk, int index,
                     int64_t corner, int64_t row, int64_t column, int64_t rows, int64_t columns)
{
    const struct operand *out = &job->operands[index];
    char *to = fh_view_data(&job->plan->operands[index].view) + corner + row * out->pitch +
               column * out->step;
    if (out->way == PACKED)
        fh_unpack(&out->packing, to, desk->rows[index], desk->pitches[index], rows, columns);
    for (int64_t i = 0; out->way == LISTED && i < rows; i++)
        fh_machine.kernels->scatter_listed(to + i * out->pitch,
                                           desk->rows[index] + i * desk->pitches[index],
                                           out->offsets, columns, out->width);
}

static void run_tile(const void *data, const struct fh_tile *tile)
{
    const struct formula_job *job = data;
    const struct fh_plan *plan = job->plan;
    struct desk desk; /* its buffers are too large to clear */
    int64_t corners[MOST_OPERANDS] = {0};
    memset(desk.rows, 0, sizeof desk.rows);
    memset(desk.pitches, 0, sizeof desk.pitches);
    memset(desk.packed, 0, sizeof desk.packed);
    memset(desk.spread, 0, sizeof desk.spread);
    for (int i = 0; i < plan->operand_count; i++)
        for (int axis = 0; axis < job->layout->rank; axis++)
            corners[i] += tile->position[axis] * job->layout->stride_bytes[i][axis];

    for (int64_t row = 0; row < tile->extents[job->across]; row += job->rows)
        for (int64_t column = 0; column < tile->extents[0]; column += job->columns) {
            int64_t rows = fh_min(job->rows, tile->extents[job->across] - row);
            int64_t first = tile->position[0] + column;
            int64_t columns =
                fh_min(fh_min(job->columns, tile->extents[0] - column) + job->overhang,
                       job->layout->dims[0] - first);
            for (int i = 0; i < plan->operand_count; i++)
                lay_out(job, &desk, i,
                        corners[i] + row * job->operands[i].pitch + column * job->operands[i].step,
                        rows, columns);
            run_rows(job, &desk, job->joins_rows ? 1 : rows, first,
                     job->joins_rows ? rows * columns : columns);
            put_back(job, &desk, 0, corners[0], row, column, rows, columns);
            int second = plan->elementwise.second_output;
            if (second)
                put_back(job, &desk, second, corners[second], row, column, rows, columns);
        }
}

/* The axis along which an input is contiguous, if that is not the output's; or else 0. */
static int find_transposed_axis(const struct fh_plan *plan, int *width)
{
    const struct fh_layout *layout = plan->layouts;
    for (int i = 1; i < plan->operand_count; i++) {
        int axis = fh_fastest_axis(layout, i);
        *width = plan->operands[i].view.width;
        if (plan->operands[i].access && axis > 0 && layout->stride_bytes[i][0] != 0 &&
            layout->stride_bytes[i][axis] == *width && layout->dims[axis] >= LEAST_TRANSPOSED_SIDE)
            return axis;
    }
    return 0;
}

/* A tile spans two axes. Where those are tiny, several become one, which is listed for the
 * operands that do not run evenly along it. */
static void merge_short_axes(struct formula_job *job)
{
    const struct fh_layout *given = job->layout;
    struct fh_layout *merged = &job->merged;
    int axes = 1;
    int64_t length = given->dims[0];
    for (; axes < given->rank - 1 && length * given->dims[axes] <= LONGEST_JOINED_ROW; axes++)
        length *= given->dims[axes];
    for (int i = 0; i < job->plan->operand_count; i++)
        if (axes == 1 || !job->plan->operands[i].access)
            return;
    job->layout = merged;
    merged->rank = given->rank - axes + 1;
    memcpy(merged->dims, given->dims + axes - 1, (size_t)merged->rank * sizeof length);
    merged->dims[0] = length;
    for (int i = 0; i < job->plan->operand_count; i++) {
        const int64_t *strides = given->stride_bytes[i];
        int64_t *offsets = job->operands[i].offsets;
        memcpy(merged->stride_bytes[i], strides + axes - 1, (size_t)merged->rank * sizeof length);
        merged->stride_bytes[i][0] = strides[0];
        offsets[0] = 0;
        for (int64_t axis = 0, done = 1; axis < axes; done *= given->dims[axis++]) {
            for (int64_t place = done; place < done * given->dims[axis]; place++)
                offsets[place] = offsets[place - done] + strides[axis];
            if (strides[axis] != done * strides[0])
                job->operands[i].way = LISTED;
        }
    }
}

/* Returns the widest element that goes through a buffer, or 0. */
static int choose_ways(struct formula_job *job)
{
    const struct fh_plan *plan = job->plan;
    const struct fh_layout *layout = job->layout;
    int widest = 0;
    for (int i = 0; i < plan->operand_count; i++) {
        struct operand *operand = &job->operands[i];
        operand->width = fh_dtype_width(plan->operands[i].view.dtype);
        operand->step = layout->stride_bytes[i][0];
        operand->pitch = job->across < layout->rank ? layout->stride_bytes[i][job->across] : 0;
        bool is_even = !job->joins_rows || operand->pitch == operand->step * layout->dims[0];
        if (!plan->operands[i].access)
            operand->way = COUNTED;
        else if (operand->way == PACKED && is_even && operand->step == operand->width)
            operand->way = IN_PLACE;
        else if (operand->way == PACKED && is_even && operand->step == 0 && i > 0 &&
                 i != plan->elementwise.second_output)
            operand->way = UNIFORM;
        if (operand->way == PACKED)
            fh_prepare_packing(&operand->packing, operand->width, operand->step, operand->pitch,
                               layout->dims[0]);
        if (operand->way >= PACKED)
            widest = (int)fh_max(widest, operand->width);
    }
    return widest;
}

static void judge_memory(struct formula_job *job)
{
    const struct fh_plan *plan = job->plan;
    int64_t bytes = 0;
    job->pipeline.is_in_place = false;
    for (int i = 0; i < plan->operand_count; i++) {
        const struct fh_view *view = &plan->operands[i].view;
        if (!plan->operands[i].access)
            continue;
        if (i > 0 && fh_view_data(view) == fh_view_data(fh_plan_output(plan)))
            job->pipeline.is_in_place = true;
        bytes += fh_min(view->count * view->width, INT64_MAX / 8);
    }
    /* In place, the load has fetched the line already, so a streaming store saves nothing. */
    job->pipeline.streams = !job->pipeline.is_in_place && !plan->elementwise.second_output &&
                            job->operands[0].way == IN_PLACE && fh_exceeds_cache(bytes);
}

static void cut_tiles(struct formula_job *job, struct fh_tiling *tiling, int threads)
{
    int width = 1, transposed_axis = find_transposed_axis(job->plan, &width);
    for (int i = 0; i < job->plan->operand_count; i++)
        job->operands[i].way = PACKED;
    job->layout = job->plan->layouts;
    if (transposed_axis == 0)
        merge_short_axes(job);
    const struct fh_layout *layout = tiling->layout = job->layout;
    job->across = transposed_axis > 0 ? transposed_axis : 1;
    job->joins_rows = layout->rank > 1 && layout->dims[0] <= LONGEST_JOINED_ROW;
    int widest = choose_ways(job);
    int64_t room = widest > 0
                       ? PANEL_BYTES / (job->plan->operand_count > FULL_BUFFERS ? 4 : 1) / widest
                       : INT64_MAX;

    fh_choose_tiles(tiling, transposed_axis > 0 ? 0 : 2, threads);
    if (job->joins_rows) {
        tiling->tile[0] = job->columns = layout->dims[0];
        job->rows = room / job->columns;
        job->rows -= job->rows > LEAST_TRANSPOSED_SIDE ? job->rows % LEAST_TRANSPOSED_SIDE : 0;
    } else if (transposed_axis > 0) {
        job->rows = fh_min(fh_max(FH_CACHE_LINE / width, 8), MOST_TRANSPOSED_ROWS);
        job->columns = fh_max(room / job->rows, 1);
        tiling->tile[0] = fh_min(layout->dims[0], job->columns);
    } else {
        job->rows = widest > 0 ? 1 : INT32_MAX;
        job->columns = fh_min(room / 4, layout->dims[0]);
    }
    job->rows = fh_min(job->rows, INT32_MAX);
    judge_memory(job);
    /* A buffer has room for one more cache line in each row. */
    bool overhangs = job->pipeline.streams && transposed_axis > 0 && !job->joins_rows &&
                     widest <= job->operands[0].width;
    job->overhang = overhangs ? FH_CACHE_LINE / job->operands[0].width : 0;
    if (transposed_axis > 0) {
        /* The input is read a page of each row at a time. */
        int64_t size = layout->dims[transposed_axis];
        int64_t bands = fh_round_up(fh_divide_up(size * width, 4 * FH_KIB), threads);
        tiling->tile[transposed_axis] = fh_round_up(fh_divide_up(size, bands), job->rows);
    }
}

static void run_formula(const struct fh_plan *plan)
{
    const struct fh_formula_step *step = &plan->elementwise;
    FH_ASSERT(plan->operand_count <= MOST_OPERANDS);
    struct formula_job job; /* not cleared: it is large */
    struct fh_tiling tiling = {
        .to = fh_view_data(fh_plan_output(plan)), .visit = run_tile, .job = &job};
    int threads = fh_threads_for(cost(plan));
    job.plan = plan;
    cut_tiles(&job, &tiling, threads);
    for (int i = 0; i < step->input_count; i++)
        job.operands[step->inputs[i].operand].counter = &step->inputs[i];

    for (int i = 0; i < step->input_count; i++)
        job.pipeline.is_uniform[i] =
            step->inputs[i].operand == 0 || job.operands[step->inputs[i].operand].way == UNIFORM;
    fh_prepare_pipeline(&job.pipeline, step, fh_plan_output(plan)->dtype,
                        plan->operands[step->second_output].view.dtype);
    for (int i = 0; i < step->input_count; i++)
        if (step->inputs[i].operand == 0)
            fh_spread_uniform(&job.pipeline, i, &step->inputs[i].constant, &job.constants[i]);
    fh_visit_tiles(&tiling, threads);
}

static bool needs_library(const struct fh_plan *plan)
{
    const struct fh_formula_step *step = &plan->elementwise;
    return fh_dtype_in(step->dtype, FH_FLT | FH_F64) && fh_needs_library(step->formula);
}

const struct fh_cpu_step fh_cpu_formula_step = {
    run_formula, .cost = cost, .open_library = fh_open_sleef, .needs_library = needs_library};
