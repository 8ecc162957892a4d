/*
 * Gathers and scatters. The indices become a list of offsets, a block at a time, and each offset is
 * that of an element or of a whole row. One thread makes all the updates of an element, in order.
 */
#include "cpu/elementwise/pipeline.h"
#include "cpu/indexing/flat_scatter.h"
#include "cpu/indexing/float_sums.h"
#include "cpu/indexing/index_check.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"
#include "plan/selection.h"

static int64_t cost(const struct fh_step *step)
{
    int64_t each = !fh_is_flat_scatter(step) && fh_selects_rows(step)
                       ? 3 * fh_step_output(step)->width
                       : FH_UPDATE_COST;
    bool writes_all = !(step->operands[0].access & FH_INDEXED);
    return fh_cost_of(fh_step_count(step), each) +
           fh_cost_of(fh_step_output(step)->span_bytes, writes_all);
}

enum {
    BLOCK = 512,
    AHEAD = 32,
    SHORT_LIST = 8,
    /* Each thread that owns a part of the target reads every index, so more would only add work. */
    MOST_OWNERS = 8,
};

struct select_job {
    struct fh_uniform value;
    const struct fh_step *step;
    struct fh_selector selector;
    const struct fh_layout *layout; /* the step's, or `transposed` */
    struct fh_layout transposed;
    int indexed, dense; /* operands */
    int listed;         /* the axis that offsets are listed along: 1 for rows */
    bool joins_lists;   /* short ones, along axis 1, where the dense operand runs on evenly */
    bool has_negative, prefetches, has_long_rows, uses_indices;
    struct fh_listed_rows rows;
    const struct fh_update_kernels *update;
    struct fh_pipeline pipeline; /* for long rows */
    struct fh_float_sums *sums;  /* accumulates instead of the target, or is NULL */

    int split_axis, owners;
};

/* A thread's part of a job. */
struct share {
    const struct select_job *job;
    int64_t starts[FH_MAX_LAYOUT_OPERANDS];
    struct fh_range owned;
};

static int64_t stride_of(const struct select_job *job, int operand, int axis)
{
    return axis < job->layout->rank ? job->layout->stride_bytes[operand][axis] : 0;
}

static void list_offsets(const struct select_job *job, int64_t *offsets, const int64_t *places,
                         int64_t count)
{
    const struct fh_selector *selector = &job->selector;
    struct fh_offset_terms terms = {places[job->indexed], stride_of(job, job->indexed, job->listed),
                                    0, 0, 0};
    int64_t more[BLOCK];
    for (int64_t i = 0; selector->count == 0 && i < count; i++)
        offsets[i] = terms.first + i * terms.own_step;
    for (int which = 0; which < selector->count; which++, terms.first = terms.own_step = 0) {
        int operand = FH_FIRST_INDEX + which;
        const struct fh_view *view = &job->step->operands[operand].view;
        const char *index = fh_view_data(view) + places[operand];
        int64_t *own = which == 0 ? offsets : more;
        terms.index_step = stride_of(job, operand, job->listed);
        terms.stride = selector->indices[which].stride_bytes;
        terms.wrap = selector->indices[which].rule.bound;
        if (!selector->is_flat && !selector->indices[which].rule.is_list)
            fh_machine.kernels->index[view->width == sizeof(int64_t)].offsets(own, index, count,
                                                                              &terms);
        else
            for (int64_t i = 0; i < count; i++)
                own[i] =
                    terms.first + i * terms.own_step +
                    fh_selected_offset(selector, which,
                                       fh_load_index(index + i * terms.index_step, view->width, 0));
        for (int64_t i = 0; which > 0 && i < count; i++)
            offsets[i] += more[i];
    }
}

/* Where an index counts through a contiguous line, it serves as it is. */
static void move_by_indices(const struct select_job *job, const int64_t *places, int64_t count)
{
    const struct fh_operand *operands = job->step->operands;
    const struct fh_view *index = &operands[FH_FIRST_INDEX].view;
    (job->rows.lists_source ? fh_machine.kernels->pick[fh_width_rank(operands->view.width)]
                            : job->update->indexed)(
        fh_view_data(&operands[0].view) + places[0], fh_view_data(index) + places[FH_FIRST_INDEX],
        index->width, count, fh_view_data(&operands[1].view) + places[1]);
}

/* The analyser cannot follow list_offsets, and clearing the list would cost time in every tile. */
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult,clang-analyzer-core.CallAndMessage)
static void move_long_rows(const struct select_job *job, char *indexed, char *dense,
                           const struct fh_listed_rows *rows)
{
    int64_t bytes = rows->length * fh_step_output(job->step)->width;
    for (int64_t row = 0; row < rows->count; row++) {
        if (rows->offsets[row] < 0)
            continue;
        char *listed = indexed + rows->offsets[row], *spaced = dense + row * rows->pitch;
        for (int64_t byte = 0; row + 2 < rows->count && byte < fh_min(bytes, 8 * FH_CACHE_LINE);
             byte += FH_CACHE_LINE)
            __builtin_prefetch(indexed + fh_max(rows->offsets[row + 2], 0) + byte);
        if (job->pipeline.input_count == 0) {
            fh_machine.kernels->copy(
                rows->lists_source ? spaced : listed, rows->lists_source ? listed : spaced,
                &(struct fh_rows){.bytes = bytes, .count = 1, .streaming = job->pipeline.streams});
            continue;
        }
        const char *inputs[] = {job->pipeline.is_uniform[0] ? job->value.group : spaced, listed};
        fh_run_pipeline(&job->pipeline, listed, inputs, rows->length);
    }
}

static void move(const struct share *share, int64_t *offsets, int64_t count, int64_t dense_place,
                 int64_t length)
{
    const struct select_job *job = share->job;
    const struct fh_operand *operands = job->step->operands;
    char *indexed = fh_view_data(&operands[job->indexed].view);
    char *dense = operands[job->dense].access
                      ? fh_view_data(&operands[job->dense].view) + dense_place
                      : (char *)&job->step->selection.value;
    for (int64_t i = 0; job->owners > 1 && i < count; i++)
        offsets[i] =
            offsets[i] >= share->owned.begin && offsets[i] < share->owned.end ? offsets[i] : -1;

    struct fh_listed_rows rows = job->rows;
    rows.length = length;
    if (job->sums) {
        rows.offsets = offsets;
        rows.count = count;
        fh_add_to_float_sums(job->sums, dense, &rows);
        return;
    }
    for (int64_t done = 0; done < count; done += rows.count) {
        rows.offsets = offsets + done;
        rows.count = job->prefetches && !job->has_long_rows ? fh_min(AHEAD, count - done) : count;
        for (int64_t i = done + rows.count; i < fh_min(count, done + 2 * rows.count); i++)
            __builtin_prefetch(indexed + fh_max(offsets[i], 0), 0, 2);
        char *spaced = dense + done * rows.pitch;
        int64_t bytes = rows.length * operands->view.width;
        if (job->has_long_rows)
            move_long_rows(job, indexed, spaced, &rows);
        else if (rows.lists_source && rows.length > 1 && rows.pitch == bytes &&
                 rows.from_step == rows.to_step && rows.to_step == operands->view.width)
            fh_machine.kernels->gather_listed(spaced, indexed, rows.offsets, rows.count, bytes);
        else
            job->update->rows(rows.lists_source ? spaced : indexed,
                              rows.lists_source ? indexed : spaced, &rows);
    }
}
// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult,clang-analyzer-core.CallAndMessage)

static void visit_tile(const void *data, const struct fh_tile *tile)
{
    const struct share *share = data;
    const struct select_job *job = share->job;
    const int operands = FH_FIRST_INDEX + job->selector.count, listed = job->listed;
    int64_t corners[FH_MAX_LAYOUT_OPERANDS], places[FH_MAX_LAYOUT_OPERANDS] = {0}, offsets[BLOCK],
                                             waiting = 0, dense_place = 0;
    for (int i = 0; i < operands; i++) {
        corners[i] = share->starts[i];
        for (int axis = 0; axis < job->layout->rank; axis++)
            corners[i] += tile->position[axis] * job->layout->stride_bytes[i][axis];
    }
    for (int64_t line = 0; line < tile->extents[listed + 1]; line++)
        for (int64_t done = 0; done < tile->extents[listed]; done += BLOCK) {
            int64_t count = fh_min(BLOCK, tile->extents[listed] - done);
            for (int i = 0; i < operands; i++)
                places[i] = corners[i] + line * stride_of(job, i, listed + 1) +
                            done * stride_of(job, i, listed);
            if (job->uses_indices) {
                move_by_indices(job, places, count);
                continue;
            }
            dense_place = waiting == 0 ? places[job->dense] : dense_place;
            list_offsets(job, offsets + waiting, places, count);
            waiting += count;
            if (!job->joins_lists || count < job->layout->dims[listed] || waiting + count > BLOCK ||
                line + 1 == tile->extents[listed + 1]) {
                move(share, offsets, waiting, dense_place, listed ? tile->extents[0] : 1);
                waiting = 0;
            }
        }
}

static void visit_layout(const struct share *share, const struct fh_layout *layout, int threads)
{
    struct fh_tiling tiling = {.layout = layout,
                               .to = fh_view_data(fh_step_output(share->job->step)),
                               .visit = visit_tile,
                               .job = share};
    fh_choose_tiles(&tiling, share->job->listed + 2, threads);
    if (share->job->layout == &share->job->transposed) { /* each line is fetched once */
        tiling.tile[0] = fh_min(BLOCK, layout->dims[0]);
        tiling.tile[1] = layout->dims[1];
    }
    fh_visit_tiles(&tiling, threads);
}

static void scatter_part(void *data, int64_t begin, int64_t end)
{
    const struct select_job *job = data;
    struct share share = {job, {0}, {0, INT64_MAX}};
    struct fh_layout layout = *job->layout;
    if (job->split_axis >= 0) {
        layout.dims[job->split_axis] = end - begin;
        for (int i = 0; i < FH_FIRST_INDEX + job->selector.count; i++)
            share.starts[i] = begin * layout.stride_bytes[i][job->split_axis];
    } else {
        int64_t bytes = fh_divide_up(fh_step_output(job->step)->span_bytes, job->owners);
        share.owned = (struct fh_range){begin * bytes, end * bytes};
    }
    visit_layout(&share, &layout, 1);
}

/*
 * Threads split an axis that the target has too, or else each owns a part of the target. Only long
 * rows are worth that: for short ones, filtering the updates takes longer than making them.
 */
static void scatter(struct select_job *job, int threads)
{
    const struct fh_layout *layout = job->layout;
    for (int axis = job->listed; axis < layout->rank; axis++)
        if (layout->stride_bytes[0][axis] != 0 &&
            layout->dims[axis] >= (axis == 0 ? FH_CACHE_LINE : 2) * threads)
            job->split_axis = axis;
    if (job->split_axis >= 0) {
        fh_parallel_for(layout->dims[job->split_axis], threads, scatter_part, job);
        return;
    }
    job->owners = job->has_long_rows ? (int)fh_min(threads, MOST_OWNERS) : 1;
    fh_parallel_for(job->owners, job->owners, scatter_part, job);
}

static void scatter_in_float(struct select_job *job, int threads)
{
    struct fh_float_sums sums;
    job->sums = &sums;
    job->uses_indices = job->has_long_rows = false;
    fh_begin_float_sums(&sums, job->step, &job->rows, threads);
    if (sums.table)
        scatter(job, threads);
    else
        visit_layout(&(struct share){job, {0}, {0, INT64_MAX}}, job->layout, 1);
    fh_finish_float_sums(&sums, threads);
    job->sums = NULL;
}

/* Contiguous rows are copied as blocks, or combined by the elementwise kernels. */
static void prepare_long_rows(struct select_job *job)
{
    const struct fh_step *step = job->step;
    const struct fh_view *out = fh_step_output(step);
    const struct fh_listed_rows *rows = &job->rows;
    bool is_store = rows->lists_source || fh_update_is_store(step->selection.update),
         is_value = !step->operands[job->dense].access;
    bool copies = is_store && !is_value;
    int shortest_copy =
        FH_CACHE_LINE * (rows->lists_source && rows->pitch == rows->length * out->width ? 8 : 1);
    job->has_long_rows = rows->to_step == out->width &&
                         (rows->from_step == out->width || is_value) &&
                         rows->length >= (copies ? shortest_copy / out->width : FH_GROUP);
    struct fh_pipeline *pipeline = &job->pipeline;
    pipeline->input_count = 0;
    pipeline->streams = rows->lists_source && fh_exceeds_cache(2 * out->count * out->width);
    if (!job->has_long_rows || copies)
        return;
    struct fh_instruction formula = {
        is_store                               ? FH_IDENTITY
        : step->selection.update < FH_MUL_BOOL ? FH_ADD
                                               : FH_MUL,
        out->dtype, out->dtype, .input_count = is_store ? 1 : 2,
        .inputs = {{1, .dtype = out->dtype}, {1, .dtype = out->dtype}}};
    pipeline->is_in_place = true;
    pipeline->is_uniform[0] = is_value;
    pipeline->is_uniform[1] = false;
    fh_prepare_pipeline(pipeline, &formula);
    if (is_value)
        fh_broadcast_uniform(pipeline, 0, &step->selection.value, &job->value);
}

/*
 * A short list of elements costs more to begin than to move, so the lists then run along the next
 * axis. A scatter's updates keep their order if each line along that axis has a target of its own.
 */
static const struct fh_layout *choose_layout(struct select_job *job)
{
    const struct fh_step *step = job->step;
    const struct fh_layout *layout = step->layouts;
    if (layout->rank < 2 || layout->dims[0] > SHORT_LIST || layout->dims[1] < AHEAD ||
        fh_selects_rows(step) || fh_sums_in_float(step) ||
        (step->kind == FH_STEP_SCATTER && layout->stride_bytes[0][1] == 0))
        return layout;
    job->transposed = *layout;
    for (int axis = 0; axis < 2; axis++) {
        job->transposed.dims[axis] = layout->dims[!axis];
        for (int i = 0; i < FH_FIRST_INDEX + job->selector.count; i++)
            job->transposed.stride_bytes[i][axis] = layout->stride_bytes[i][!axis];
    }
    return &job->transposed;
}

static void prepare(struct select_job *job)
{
    const struct fh_step *step = job->step;
    const struct fh_layout *layout = job->layout = choose_layout(job);
    bool gathers = step->kind == FH_STEP_GATHER;
    job->indexed = fh_indexed_operand(step);
    job->dense = !job->indexed;
    job->listed = fh_sums_in_float(step) ? fh_float_sums_take_rows(step) : fh_selects_rows(step);
    job->rows = (struct fh_listed_rows){
        .pitch = step->operands[job->dense].access ? stride_of(job, job->dense, job->listed) : 0,
        .lists_source = gathers,
        .length = job->listed ? layout->dims[0] : 1,
        .to_step = layout->stride_bytes[0][0],
        .from_step = layout->stride_bytes[1][0]};
    job->joins_lists =
        job->listed + 1 < layout->rank &&
        stride_of(job, job->dense, job->listed + 1) == layout->dims[job->listed] * job->rows.pitch;
    int64_t reach = 0;
    for (int i = 0; i < job->selector.count; i++)
        reach += job->selector.indices[i].rule.bound * job->selector.indices[i].stride_bytes;
    job->prefetches = reach > 2 * fh_machine.core_cache_bytes;
    job->update = &fh_machine.kernels
                       ->update[gathers ? FH_STORE_X8 + fh_width_rank(fh_step_output(step)->width)
                                        : (int)step->selection.update];
    int64_t width = fh_step_output(step)->width;
    job->uses_indices =
        job->selector.count == 1 && !job->has_negative && !job->selector.is_flat &&
        !job->prefetches && job->listed == 0 && layout->dims[0] >= AHEAD &&
        job->rows.pitch == width && layout->stride_bytes[job->indexed][0] == 0 &&
        job->selector.indices[0].stride_bytes == width &&
        layout->stride_bytes[FH_FIRST_INDEX][0] == step->operands[FH_FIRST_INDEX].view.width;
    job->split_axis = -1;
    job->owners = 1;
    job->sums = NULL;
    prepare_long_rows(job);
}

static bool check_indices(struct select_job *job, struct fh_fault *fault)
{
    job->has_negative = false;
    for (int i = 0; i < job->selector.count; i++) {
        const struct fh_view *view = &job->step->operands[FH_FIRST_INDEX + i].view;
        struct fh_layout layout;
        struct fh_index_list list;
        fh_plan_layout(&layout, &view, 1, FH_ORDER_LOGICAL);
        fh_open_index_list(&list, view, &layout);
        unsigned findings = fh_check_indices(&list, &job->selector.indices[i].rule, fault);
        if (findings & FH_SOME_INVALID)
            return false;
        job->has_negative = job->has_negative || (findings & FH_SOME_NEGATIVE);
    }
    return true;
}

static __attribute__((noinline)) bool gather_or_scatter(const struct fh_step *step,
                                                        struct fh_fault *fault)
{
    struct select_job job; /* not cleared: it is large */
    struct fh_step_storage copy;
    job.step = step;
    fh_prepare_selector(&job.selector, step);
    if (!check_indices(&job, fault))
        return false;
    if (fh_plan_initial_copy(step, &copy))
        fh_cpu_copy_step.run(&copy.step);
    if (fh_is_flat_scatter(step))
        return fh_cpu_flat_scatter(step, fault);

    int threads = fh_threads_for(cost(step));
    prepare(&job);
    if (fh_sums_in_float(step))
        scatter_in_float(&job, threads);
    else if (step->kind == FH_STEP_SCATTER)
        scatter(&job, threads);
    else
        visit_layout(&(struct share){&job, {0}, {0, INT64_MAX}}, job.layout, threads);
    return true;
}

/* A flat scatter in place checks its own indices, in the pass that also finds their order. */
static bool run_scatter(const struct fh_step *step, struct fh_fault *fault)
{
    return fh_is_flat_scatter(step) && step->operand_count == FH_FIRST_INDEX + 1
               ? fh_cpu_flat_scatter(step, fault)
               : gather_or_scatter(step, fault);
}

static int64_t scratch_bytes(const struct fh_step *step)
{
    return fh_sums_in_float(step) ? fh_float_sums_bytes(step) : 0;
}

const struct fh_cpu_step fh_cpu_gather_step = {.run_or_fault = gather_or_scatter, .cost = cost};
const struct fh_cpu_step fh_cpu_scatter_step = {
    .run_or_fault = run_scatter, .cost = cost, .scratch_bytes = scratch_bytes};
