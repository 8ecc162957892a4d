/* Reductions. A line is cut into chunks, each is folded as kernels/lines.h says, and their results
 * are joined pairwise in a tree of powers of two. Every way below keeps that order, so neither the
 * layout nor the threads change a bit. */
#include <stdalign.h>

#include "cpu/lines.h"
#include "cpu/parallel.h"
#include "cpu/run.h"
#include "cpu/tiles.h"

enum {
    PANEL_BYTES = 4 * FH_KIB, /* of the results of lines that are worked on together */
    LANES_BYTES = 16 * FH_KIB,
    PARTS_BYTES = 64 * FH_KIB,
    LONG_CHUNK = 16 * FH_CHUNK,
};

struct reduce_job {
    const struct fh_plan *plan;
    const struct fh_fold_kernels *fold;
    struct fh_line along, beside, out;
    struct fh_line_dtype computed;
    int64_t width, length, chunk, pitch;
    bool goes_across, has_order;
    int threads; /* for each panel */
};

struct panel {
    const struct reduce_job *job;
    const char *from;
    int64_t lines;
};

static void join(const struct reduce_job *job, char *to, const char *first, const char *second,
                 int64_t columns)
{
    job->fold->across(to, (const char *[]){first, second}, 2, columns);
}

static FH_OFF_PATH void fold_each_line(const struct panel *panel, int64_t first, int64_t count,
                                       char *results)
{
    const struct reduce_job *job = panel->job;
    const struct fh_line *along = &job->along;
    alignas(FH_CACHE_LINE) char buffer[FH_CHUNK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
    int64_t batch =
        along->reader.is_dense && job->pitch == count * along->reader.width ? FH_CHUNK / count : 1;
    for (int64_t line = 0; line < panel->lines; line += batch) {
        int64_t lines = fh_min(batch, panel->lines - line);
        job->fold->along(
            results + line * job->width,
            fh_read_line(along, panel->from + line * job->pitch, first, lines * count, buffer),
            count, lines, count * job->width);
    }
}

/* Some rows across the panel, each of `columns` elements: those at first, first + step, ... */
struct rows {
    int64_t first, step, count, columns;
};

/* Returns the result, which is in `to` unless it is one row as it lies. */
static FH_OFF_PATH const char *fold_rows(const struct panel *panel, struct rows rows, char *to)
{
    const struct reduce_job *job = panel->job;
    alignas(FH_CACHE_LINE) char buffers[FH_MOST_ROWS][LANES_BYTES + FH_BUFFER_SLACK];
    const char *taken[FH_MOST_ROWS];
    int count = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        const char *start = panel->from + fh_offset_at(&job->plan->layouts[FH_ALONG], 1,
                                                       rows.first + row * rows.step);
        taken[count] = fh_read_line(&job->beside, start, 0, rows.columns, buffers[count]);
        if (rows.count == 1 && taken[0] != buffers[0])
            return taken[0];
        if (++count == FH_MOST_ROWS || row + 1 == rows.count) {
            job->fold->across(to, taken, count, rows.columns);
            taken[0] = to;
            count = 1;
        }
    }
    return to;
}

/* The lanes lane, lane + step, ... of a chunk, joined. */
static const char *fold_lanes(const struct panel *panel, struct fh_range chunk, int lane, int step,
                              char *to)
{
    int64_t count = chunk.end - chunk.begin;
    if (step == FH_LANES)
        return fold_rows(panel,
                         (struct rows){chunk.begin + lane, FH_LANES,
                                       fh_divide_up(count - lane, FH_LANES), panel->lines},
                         to);
    const char *lower = fold_lanes(panel, chunk, lane, 2 * step, to);
    if (lane + step >= count)
        return lower;
    alignas(FH_CACHE_LINE) char upper[PANEL_BYTES];
    join(panel->job, to, lower, fold_lanes(panel, chunk, lane + step, 2 * step, upper),
         panel->lines);
    return to;
}

/* Where a narrow panel is one contiguous run, all its lanes are one long row. */
static FH_OFF_PATH void fold_packed_lanes(const struct panel *panel, struct fh_range chunk,
                                          char *results)
{
    const struct reduce_job *job = panel->job;
    alignas(FH_CACHE_LINE) char lanes[LANES_BYTES], rest[LANES_BYTES];
    int64_t whole = (chunk.end - chunk.begin) / FH_LANES,
            left = (chunk.end - chunk.begin) % FH_LANES, lines = panel->lines;
    const char *folded =
        fold_rows(panel, (struct rows){chunk.begin, FH_LANES, whole, FH_LANES * lines}, lanes);
    if (folded != lanes)
        memcpy(lanes, folded, (size_t)(FH_LANES * lines * job->width));
    if (left > 0)
        join(job, lanes, lanes,
             fold_rows(panel, (struct rows){chunk.end - left, 0, 1, left * lines}, rest),
             left * lines);
    for (int64_t half = FH_LANES / 2; half > 0; half /= 2)
        join(job, half > 1 ? lanes : results, lanes, lanes + half * lines * job->width,
             half * lines);
}

static void fold_chunk(const struct panel *panel, int64_t number, char *results)
{
    const struct reduce_job *job = panel->job;
    const struct fh_layout *along = &job->plan->layouts[FH_ALONG];
    struct fh_range chunk = {number * job->chunk, fh_min((number + 1) * job->chunk, job->length)};
    int64_t count = chunk.end - chunk.begin, bytes = panel->lines * job->width;
    const char *folded = results;
    if (!job->goes_across && fh_line_is_plain(&job->along))
        job->fold->along(results, panel->from + chunk.begin * job->width, count, panel->lines,
                         job->pitch);
    else if (!job->goes_across)
        fold_each_line(panel, chunk.begin, count, results);
    else if (count >= FH_LANES && FH_LANES * bytes <= LANES_BYTES && job->beside.reader.is_dense &&
             along->rank == 1 && along->stride_bytes[1][0] == panel->lines * job->pitch)
        fold_packed_lanes(panel, chunk, results);
    else if (count <= FH_FEW || !job->has_order)
        folded = fold_rows(panel, (struct rows){chunk.begin, 1, count, panel->lines}, results);
    else
        folded = fold_lanes(panel, chunk, 0, 1, results);
    if (folded != results)
        memcpy(results, folded, (size_t)bytes);
}

static int64_t power_below(int64_t count)
{
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)count - 1));
}

static void fold_chunks(const struct panel *panel, int64_t first, int64_t count, char *results)
{
    if (count == 1) {
        fold_chunk(panel, first, results);
        return;
    }
    alignas(FH_CACHE_LINE) char later[PANEL_BYTES];
    int64_t half = power_below(count);
    fold_chunks(panel, first, half, results);
    fold_chunks(panel, first + half, count - half, later);
    join(panel->job, results, results, later, panel->lines);
}

/* Each part is a subtree, of a power of two of chunks. */
struct parts {
    const struct panel *panel;
    int64_t chunks, span, bytes;
    alignas(FH_CACHE_LINE) char results[PARTS_BYTES];
};

static void fold_parts(void *data, int64_t begin, int64_t end)
{
    struct parts *parts = data;
    for (int64_t part = begin; part < end; part++)
        fold_chunks(parts->panel, part * parts->span,
                    fh_min(parts->span, parts->chunks - part * parts->span),
                    parts->results + part * parts->bytes);
}

static FH_OFF_PATH void fold_on_threads(const struct panel *panel, int64_t chunks, char *results)
{
    const struct reduce_job *job = panel->job;
    struct parts parts;
    parts.panel = panel;
    parts.chunks = chunks;
    parts.bytes = fh_round_up(panel->lines * job->width, FH_CACHE_LINE);
    int64_t most = fh_min(PARTS_BYTES / parts.bytes, 32 * (int64_t)job->threads);
    for (parts.span = 1; fh_divide_up(chunks, parts.span) > most;)
        parts.span *= 2;
    int64_t count = fh_divide_up(chunks, parts.span);
    fh_parallel_for(count, job->threads, fold_parts, &parts);
    for (int64_t gap = 1; gap < count; gap *= 2)
        for (int64_t part = 0; part + gap < count; part += 2 * gap) {
            char *earlier = parts.results + part * parts.bytes;
            join(job, earlier, earlier, earlier + gap * parts.bytes, panel->lines);
        }
    memcpy(results, parts.results, (size_t)(panel->lines * job->width));
}

static FH_OFF_PATH void find_best(const struct panel *panel, int64_t *where)
{
    const struct reduce_job *job = panel->job;
    alignas(FH_CACHE_LINE) char best[PANEL_BYTES],
        buffer[FH_CHUNK * sizeof(double) + FH_BUFFER_SLACK];
    memset(best, 0, (size_t)(panel->lines * job->width));
    memset(where, 0, (size_t)panel->lines * sizeof *where);
    for (int64_t row = 0; job->goes_across && row < job->length; row++) {
        const char *start = panel->from + row * job->along.reader.strides[0];
        job->fold->best_across(best, where,
                               fh_read_line(&job->beside, start, 0, panel->lines, buffer),
                               panel->lines, row);
    }
    for (int64_t line = 0; !job->goes_across && line < panel->lines; line++)
        for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
            int64_t count = fh_min(FH_CHUNK, job->length - done);
            job->fold->best_along(
                best, where + line,
                fh_read_line(&job->along, panel->from + line * job->pitch, done, count, buffer),
                count, done);
        }
}

static void divide(const struct reduce_job *job, void *sums, int64_t count)
{
    enum fh_line_type type = job->computed.type;
    for (int64_t i = 0; i < (type == FH_LINE_C128 ? 2 : 1) * count; i++)
        if (type == FH_LINE_F32)
            ((float *)sums)[i] = (float)(((float *)sums)[i] / (double)job->length);
        else if (type == FH_LINE_I64)
            ((int64_t *)sums)[i] /= job->length;
        else
            ((double *)sums)[i] /= (double)job->length;
}

static void reduce_tile(const void *data, const struct fh_tile *tile)
{
    const struct reduce_job *job = data;
    enum fh_reducer reducer = job->plan->reduction.reducer;
    struct panel panel = {job, tile->from, tile->extents[0]};
    int64_t chunks = fh_divide_up(job->length, job->chunk);
    alignas(FH_CACHE_LINE) char results[PANEL_BYTES];
    if (reducer >= FH_ARGMAX)
        find_best(&panel, (int64_t *)results);
    else if (job->threads > 1)
        fold_on_threads(&panel, chunks, results);
    else
        fold_chunks(&panel, 0, chunks, results);
    if (reducer == FH_MEAN)
        divide(job, results, panel.lines);
    fh_write_line(&job->out, tile->to, 0, panel.lines, results);
}

static struct fh_line_dtype compared_as(aclDataType dtype)
{
    switch (dtype) {
    case ACL_BOOL:
    case ACL_UINT8:
        return (struct fh_line_dtype){dtype, FH_LINE_U8};
    case ACL_INT8:
        return (struct fh_line_dtype){dtype, FH_LINE_I8};
    case ACL_INT16:
        return (struct fh_line_dtype){dtype, FH_LINE_I16};
    case ACL_INT32:
        return (struct fh_line_dtype){dtype, FH_LINE_I32};
    default:
        return fh_summed_as(dtype);
    }
}

/* Where the last axes make runs of a fair length, each is a chunk, which then lies in one piece. */
static int64_t chunk_for(const struct fh_plan *plan)
{
    const struct fh_view *input = fh_plan_input(plan);
    int64_t run = 1;
    for (int axis = input->rank - 1;
         axis >= 0 && (plan->axes & 1U << axis || input->dims[axis] == 1); axis--)
        run *= input->dims[axis];
    return run >= FH_CHUNK / 8 && run < FH_CHUNK ? run : FH_CHUNK;
}

static void prepare(struct reduce_job *job, const struct fh_plan *plan)
{
    static const enum fh_reducer folds[] = {FH_SUM,
                                            FH_PRODUCT,
                                            FH_MAX,
                                            FH_MIN,
                                            [FH_MEAN] = FH_SUM,
                                            [FH_ARGMAX] = FH_MAX,
                                            [FH_ARGMIN] = FH_MIN};
    const struct fh_layout *outer = &plan->layouts[FH_OUTER], *along = &plan->layouts[FH_ALONG];
    enum fh_reducer fold = folds[plan->reduction.reducer];
    aclDataType dtype = plan->reduction.dtype;
    job->plan = plan;
    job->computed = fold >= FH_MAX ? compared_as(dtype) : fh_summed_as(dtype);
    job->fold = &fh_machine.kernels->lines->folds[job->computed.type][fold];
    job->width = fh_dtype_width(job->computed.dtype);
    job->length = fh_layout_count(along);
    job->pitch = outer->stride_bytes[1][0];
    job->goes_across = fh_goes_across(plan);
    job->has_order = fh_order_shows(&plan->reduction);
    fh_open_line(&job->along, plan, 1, along, along->rank, dtype, job->computed.dtype);
    fh_open_line(&job->beside, plan, 1, outer, 1, dtype, job->computed.dtype);
    bool is_position = plan->reduction.reducer >= FH_ARGMAX;
    fh_open_line(&job->out, plan, 0, outer, 1, is_position ? ACL_INT64 : dtype,
                 is_position ? ACL_INT64 : job->computed.dtype);
    job->chunk = !job->has_order && !job->goes_across && fh_line_is_plain(&job->along)
                     ? LONG_CHUNK
                     : chunk_for(plan);
}

void fh_cpu_reduce(const struct fh_plan *plan)
{
    struct reduce_job job;
    prepare(&job, plan);
    const struct fh_layout *outer = &plan->layouts[FH_OUTER];
    struct fh_tiling tiling = {outer, fh_view_data(fh_plan_output(plan)),
                               fh_view_data(fh_plan_input(plan)), .visit = reduce_tile,
                               .job = &job};
    int threads = fh_threads_for(fh_cpu_cost(plan));
    int64_t most = PANEL_BYTES / fh_max(job.width, job.out.route.from_width),
            lines = fh_layout_count(outer);
    bool may_split = job.length >= 2 * job.chunk * threads && plan->reduction.reducer < FH_ARGMAX;
    fh_choose_tiles(&tiling, 0, 1);
    if (job.goes_across)
        tiling.tile[0] = fh_lines_at_once(plan, most, may_split ? 1 : threads);
    else if (job.length <= job.chunk)
        tiling.tile[0] = fh_min(fh_min(most, outer->dims[0]),
                                fh_divide_up(lines, threads == 1 ? 1 : 8 * (int64_t)threads));
    job.threads = may_split && lines / tiling.tile[0] < 4 * (int64_t)threads ? threads : 1;
    fh_visit_tiles(&tiling, job.threads > 1 ? 1 : threads);
}
