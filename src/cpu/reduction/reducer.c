/* Every path here keeps the same order, so neither the layout nor the threads change a bit. */
#include "cpu/reduction/reducer.h"

#include <stdalign.h>

#include "cpu/machine/parallel.h"

enum {
    LANES_BYTES = 16 * FH_KIB,
    /* Wider rows are long enough by themselves. */
    WIDEST_PACKED = 2 * FH_KIB,
    PARTS_BYTES = 64 * FH_KIB,
    LONG_CHUNK = 16 * FH_CHUNK,
    LEAST_ROW = FH_CHUNK / 8,
    /* A thread takes whole rows, so a line with long ones needs many. */
    LEAST_LONG_ROWS = 64,
};

struct bundle {
    const struct fh_reduction_job *job;
    const char *from;
    const double *centres;
    int64_t lines;
};

typedef double loose_double __attribute__((aligned(1), may_alias));

static void join(const struct fh_reduction_job *job, char *to, const char *first,
                 const char *second, int64_t columns)
{
    job->kernels->across(to, (const char *[]){first, second}, 2, columns);
}

/* The elements as they are reduced, which are in `buffer` or where they lie. */
static const char *read_terms(const struct fh_reduction_job *job, const struct fh_line *line,
                              const char *start, int64_t first, int64_t count, char *buffer)
{
    const char *from = fh_read_line(line, start, first, count, buffer);
    if (!job->make_terms)
        return from;
    job->make_terms(buffer, from, count);
    return buffer;
}

/* The same for some lines end to end, of a bundle that has centres. */
static const char *read_deviations_along(const struct bundle *bundle, struct fh_range lines,
                                         int64_t first, int64_t count, char *buffer)
{
    const struct fh_reduction_job *job = bundle->job;
    const loose_double *x =
        (const void *)fh_read_line(&job->along, bundle->from + lines.begin * job->pitch, first,
                                   (lines.end - lines.begin) * count, buffer);
    loose_double *squares = (void *)buffer;
    for (int64_t line = lines.begin; line < lines.end; line++, x += count, squares += count) {
        double centre = bundle->centres[line];
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            squares[i] = (x[i] - centre) * (x[i] - centre);
    }
    return buffer;
}

/* And for whole rows across such a bundle. */
static const char *read_deviations_across(const struct bundle *bundle, const char *start,
                                          int64_t count, char *buffer)
{
    const loose_double *x =
        (const void *)fh_read_line(&bundle->job->beside, start, 0, count, buffer);
    const double *centres = bundle->centres;
    loose_double *squares = (void *)buffer;
    int64_t lines = bundle->lines;
    for (int64_t done = 0; done < count; done += lines) {
#pragma omp simd
        for (int64_t i = 0; i < lines; i++)
            squares[done + i] = (x[done + i] - centres[i]) * (x[done + i] - centres[i]);
    }
    return buffer;
}

static FH_OFF_PATH void reduce_each_line(const struct bundle *bundle, int64_t first, int64_t count,
                                         char *results)
{
    const struct fh_reduction_job *job = bundle->job;
    const struct fh_line *along = &job->along;
    alignas(FH_CACHE_LINE) char buffer[FH_CHUNK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
    bool lines_touch = along->reader.is_dense && job->pitch == count * along->reader.width;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): reduce_chunks skips empty chunks
    int64_t batch = lines_touch ? FH_CHUNK / count : 1;
    for (int64_t line = 0; line < bundle->lines; line += batch) {
        int64_t lines = fh_min(batch, bundle->lines - line);
        const char *terms =
            bundle->centres ? read_deviations_along(bundle, (struct fh_range){line, line + lines},
                                                    first, count, buffer)
                            : read_terms(job, along, bundle->from + line * job->pitch, first,
                                         lines * count, buffer);
        job->kernels->along(results + line * job->width, terms, count, lines, count * job->width);
    }
}

/* Some rows across the bundle, each of `columns` elements: those at first, first + step, ... */
struct rows {
    int64_t first, step, count, columns;
};

/* Returns the result, which is in `to` unless it is one row as it lies. */
static FH_OFF_PATH const char *reduce_rows(const struct bundle *bundle, struct rows rows, char *to)
{
    const struct fh_reduction_job *job = bundle->job;
    alignas(FH_CACHE_LINE) char buffers[FH_MOST_ROWS][LANES_BYTES + FH_BUFFER_SLACK];
    const char *taken[FH_MOST_ROWS];
    int count = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        const char *start = bundle->from + fh_offset_at(job->line, 1, rows.first + row * rows.step);
        if (rows.count == 1 && !job->make_terms && fh_line_is_plain(&job->beside))
            return start;
        taken[count] = bundle->centres
                           ? read_deviations_across(bundle, start, rows.columns, buffers[count])
                           : read_terms(job, &job->beside, start, 0, rows.columns, buffers[count]);
        if (++count == FH_MOST_ROWS || row + 1 == rows.count) {
            job->kernels->across(to, taken, count, rows.columns);
            taken[0] = to;
            count = 1;
        }
    }
    return to;
}

/* The lanes lane, lane + step, ... of a chunk, joined. */
static const char *reduce_lanes(const struct bundle *bundle, struct fh_range chunk, int lane,
                                int step, char *to)
{
    int64_t count = chunk.end - chunk.begin;
    if (step == FH_LANES)
        return reduce_rows(bundle,
                           (struct rows){chunk.begin + lane, FH_LANES,
                                         fh_divide_up(count - lane, FH_LANES), bundle->lines},
                           to);
    const char *lower = reduce_lanes(bundle, chunk, lane, 2 * step, to);
    if (lane + step >= count)
        return lower;
    alignas(FH_CACHE_LINE) char upper[FH_RESULTS_BYTES];
    join(bundle->job, to, lower, reduce_lanes(bundle, chunk, lane + step, 2 * step, upper),
         bundle->lines);
    return to;
}

/* One block of lanes, from `lane` on. Returns how many of them have an element. */
static FH_OFF_PATH int64_t reduce_block(const struct bundle *bundle, struct fh_range chunk,
                                        int64_t block, int lane, char *to)
{
    const struct fh_reduction_job *job = bundle->job;
    alignas(FH_CACHE_LINE) char rest[LANES_BYTES];
    int64_t first = chunk.begin + lane, lines = bundle->lines;
    int64_t lanes = fh_min(block, chunk.end - first),
            whole = (chunk.end - first - lanes) / FH_LANES + 1;
    int64_t left = chunk.end - first - whole * FH_LANES;
    const char *reduced =
        reduce_rows(bundle, (struct rows){first, FH_LANES, whole, lanes * lines}, to);
    if (reduced != to)
        memcpy(to, reduced, (size_t)(lanes * lines * job->width));
    if (left > 0)
        join(job, to, to,
             reduce_rows(bundle, (struct rows){chunk.end - left, 0, 1, left * lines}, rest),
             left * lines);
    return lanes;
}

/* The same for the blocks at lane, lane + step, ..., joined. */
static int64_t reduce_blocks(const struct bundle *bundle, struct fh_range chunk, int64_t block,
                             int lane, int step, char *to)
{
    if (step == FH_LANES)
        return reduce_block(bundle, chunk, block, lane, to);
    int64_t lanes = reduce_blocks(bundle, chunk, block, lane, 2 * step, to);
    if (lane + step < chunk.end - chunk.begin) {
        alignas(FH_CACHE_LINE) char upper[LANES_BYTES];
        join(bundle->job, to, to, upper,
             reduce_blocks(bundle, chunk, block, lane + step, 2 * step, upper) * bundle->lines);
    }
    return lanes;
}

/* Where a bundle is one contiguous run, a block of neighbouring lanes is one long row. */
static FH_OFF_PATH void reduce_packed_lanes(const struct bundle *bundle, struct fh_range chunk,
                                            char *results)
{
    alignas(FH_CACHE_LINE) char sums[LANES_BYTES];
    int64_t bytes = bundle->lines * bundle->job->width;
    int block = FH_LANES;
    while (block * bytes > LANES_BYTES)
        block /= 2;
    int64_t lanes = reduce_blocks(bundle, chunk, block, 0, block, sums);
    for (int64_t half = block / 2; half > 0; lanes = fh_min(lanes, half), half /= 2)
        if (lanes > half)
            join(bundle->job, sums, sums, sums + half * bytes, (lanes - half) * bundle->lines);
    memcpy(results, sums, (size_t)bytes);
}

/* Empty for the numbers that a row has no use for. */
static struct fh_range chunk_of(const struct fh_reduction_job *job, int64_t number)
{
    int64_t row = number >> job->row_bits, end = (row + 1) * job->row;
    int64_t begin = row * job->row + (number - (row << job->row_bits)) * job->chunk;
    return (struct fh_range){fh_min(begin, end), fh_min(begin + job->chunk, end)};
}

static void reduce_chunk(const struct bundle *bundle, struct fh_range chunk, char *results)
{
    const struct fh_reduction_job *job = bundle->job;
    const struct fh_layout *along = job->line;
    int64_t count = chunk.end - chunk.begin, bytes = bundle->lines * job->width;
    const char *reduced = results;
    if (!job->goes_across && job->direct)
        job->direct(results, bundle->from + chunk.begin * job->along.reader.width, count,
                    bundle->lines, job->pitch);
    else if (!job->goes_across)
        reduce_each_line(bundle, chunk.begin, count, results);
    else if (count > FH_FEW && bytes <= WIDEST_PACKED && job->beside.reader.is_dense &&
             along->rank == 1 && along->stride_bytes[1][0] == bundle->lines * job->pitch)
        reduce_packed_lanes(bundle, chunk, results);
    else if (count <= FH_FEW || !job->has_order)
        reduced = reduce_rows(bundle, (struct rows){chunk.begin, 1, count, bundle->lines}, results);
    else
        reduced = reduce_lanes(bundle, chunk, 0, 1, results);
    if (reduced != results)
        memcpy(results, reduced, (size_t)bytes);
}

static int64_t power_below(int64_t count)
{
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)count - 1));
}

static void reduce_chunks(const struct bundle *bundle, int64_t first, int64_t count, char *results);

static FH_OFF_PATH void reduce_rows_as_lines(const struct bundle *bundle, int64_t first,
                                             int64_t count, char *result)
{
    const struct fh_reduction_job *job = bundle->job;
    alignas(FH_CACHE_LINE) char results[FH_RESULTS_BYTES];
    for (int64_t done = 0, rows; done < count; done += rows) {
        rows = fh_min(count - done, job->even_rows - (first + done) % job->even_rows);
        fh_reduce_lines(job->of_rows,
                        bundle->from + fh_offset_at(job->line, 1, (first + done) * job->row), NULL,
                        rows, 1, results + done * job->width);
    }
    for (; count > 1; count = fh_divide_up(count, 2)) {
        job->kernels->along(results, results, 2, count / 2, 2 * job->width);
        if (count % 2)
            memcpy(results + count / 2 * job->width, results + (count - 1) * job->width,
                   (size_t)job->width);
    }
    memcpy(result, results, (size_t)job->width);
}

/* `first` is a multiple of the least power of two that is `count` or more. */
static void reduce_chunks(const struct bundle *bundle, int64_t first, int64_t count, char *results)
{
    const struct fh_reduction_job *job = bundle->job;
    int64_t rows = ((count - 1) >> job->row_bits) + 1;
    if (count == 1) {
        reduce_chunk(bundle, chunk_of(job, first), results);
        return;
    }
    if (job->of_rows && !bundle->centres && bundle->lines == 1 && rows > 1 &&
        rows * job->width <= FH_RESULTS_BYTES) {
        reduce_rows_as_lines(bundle, first >> job->row_bits, rows, results);
        return;
    }
    alignas(FH_CACHE_LINE) char later[FH_RESULTS_BYTES];
    int64_t half = power_below(count);
    struct fh_range next = chunk_of(job, first + half);
    reduce_chunks(bundle, first, half, results);
    if (next.begin == next.end)
        return;
    reduce_chunks(bundle, first + half, count - half, later);
    join(job, results, results, later, bundle->lines);
}

/* Each part is a subtree, of a power of two of chunks. */
struct parts {
    const struct bundle *bundle;
    int64_t chunks, span, bytes;
    alignas(FH_CACHE_LINE) char results[PARTS_BYTES];
};

static void reduce_parts(void *data, int64_t begin, int64_t end)
{
    struct parts *parts = data;
    for (int64_t part = begin; part < end; part++)
        reduce_chunks(parts->bundle, part * parts->span,
                      fh_min(parts->span, parts->chunks - part * parts->span),
                      parts->results + part * parts->bytes);
}

static FH_OFF_PATH void reduce_on_threads(const struct bundle *bundle, int threads, char *results)
{
    const struct fh_reduction_job *job = bundle->job;
    int64_t chunks = job->chunk_numbers;
    struct parts parts;
    parts.bundle = bundle;
    parts.chunks = chunks;
    parts.bytes = fh_round_up(bundle->lines * job->width, FH_CACHE_LINE);
    /* Rows that are reduced side by side are read best in wide parts. */
    int64_t each = job->of_rows && job->of_rows->goes_across ? 2 : 16;
    int64_t most = fh_min(PARTS_BYTES / parts.bytes, each * threads);
    parts.span = job->row < job->length ? INT64_C(1) << job->row_bits : 1;
    while (fh_divide_up(chunks, parts.span) > most)
        parts.span *= 2;
    /* Each thread would take two neighbours anyway. */
    if (fh_divide_up(chunks, parts.span) == 2 * (int64_t)threads)
        parts.span *= 2;
    int64_t count = fh_divide_up(chunks, parts.span);
    fh_parallel_for(count, threads, reduce_parts, &parts);
    for (int64_t gap = 1; gap < count; gap *= 2)
        for (int64_t part = 0; part + gap < count; part += 2 * gap) {
            char *earlier = parts.results + part * parts.bytes;
            join(job, earlier, earlier, earlier + gap * parts.bytes, bundle->lines);
        }
    memcpy(results, parts.results, (size_t)(bundle->lines * job->width));
}

void fh_reduce_lines(const struct fh_reduction_job *reducing, const char *from,
                     const double *centres, int64_t lines, int threads, char *results)
{
    struct bundle bundle = {reducing, from, centres, lines};
    if (threads > 1)
        reduce_on_threads(&bundle, threads, results);
    else
        reduce_chunks(&bundle, 0, reducing->chunk_numbers, results);
}

/* The fewest last axes that make a fair length. They lie in one piece in most layouts. */
static int64_t find_row(const struct fh_reduction_job *job, const struct fh_step *step)
{
    const struct fh_view *input = &step->operands[1].view;
    int64_t row = job->has_order ? 1 : job->line->dims[0];
    for (int axis = input->rank - 1; job->has_order && axis >= 0 && row < LEAST_ROW &&
                                     (step->axes & 1U << axis || input->dims[axis] == 1);
         axis--)
        row *= input->dims[axis];
    return row >= LEAST_ROW && (row <= FH_CHUNK || job->length / row >= LEAST_LONG_ROWS)
               ? row
               : job->length;
}

static void cut_line(struct fh_reduction_job *job, int64_t row, fh_reduce_along on_dense)
{
    job->direct = job->along.reader.is_dense ? on_dense : NULL;
    job->row = row;
    job->chunk = !job->has_order && !job->goes_across && job->direct ? LONG_CHUNK : FH_CHUNK;
    int64_t chunks = fh_divide_up(row, job->chunk);
    job->row_bits = chunks > 1 ? 1 + __builtin_ctzll((uint64_t)power_below(chunks)) : 0;
    job->chunk_numbers = ((job->length / row - 1) << job->row_bits) + chunks;
    job->of_rows = NULL;
}

static void prepare_rows(struct fh_reduction_job *job, struct fh_reduction_job *rows,
                         fh_reduce_along on_dense)
{
    const struct fh_layout *line = job->line;
    const int64_t *strides = line->stride_bytes[1];
    bool is_an_axis = line->dims[0] == job->row;
    *rows = *job;
    rows->length = job->row;
    rows->pitch = is_an_axis ? strides[1] : job->row * strides[0];
    rows->goes_across = rows->pitch < strides[0];
    fh_open_reader(&rows->along.reader, line, 1, 1, job->along.reader.width);
    if (rows->goes_across)
        fh_open_axis(&rows->beside.reader, line, 1, 1, job->along.reader.width);
    cut_line(rows, job->row, on_dense);
    job->of_rows = rows;
    job->even_rows = is_an_axis ? line->dims[1] : line->dims[0] / job->row;
}

void fh_prepare_reduction(struct fh_reduction_job *reducing, struct fh_reduction_job *spare,
                          const struct fh_step *step, struct fh_line_dtype computed,
                          enum fh_reducer reduce_values)
{
    const struct fh_line_kernels *kernels = fh_machine.kernels->lines;
    const struct fh_layout *outer = &step->layouts[FH_OUTER], *line = &step->layouts[FH_ALONG];
    aclDataType dtype = step->reduction.dtype, given = step->operands[1].view.dtype;
    reducing->line = line;
    reducing->kernels = &kernels->reductions[computed.type][reduce_values];
    reducing->width = fh_dtype_width(computed.dtype);
    reducing->length = fh_layout_count(line);
    reducing->pitch = outer->stride_bytes[1][0];
    reducing->goes_across = fh_goes_across(step);
    reducing->has_order = fh_order_shows(&step->reduction);
    enum fh_reducer reducer = step->reduction.reducer;
    struct fh_term_kernels terms = {reducing->kernels->along, NULL};
    if (reducer == FH_SQUARES || reducer == FH_NANSUM)
        terms = (reducer == FH_SQUARES ? kernels->squares : kernels->nansum)[computed.type];
    reducing->make_terms = terms.make;
    fh_open_line(&reducing->along, step, 1, line, line->rank, dtype, computed.dtype);
    fh_open_line(&reducing->beside, step, 1, outer, 1, dtype, computed.dtype);

    fh_reduce_along on_dense = terms.along;
    if (reducing->along.conversion.hops > 0 || step->kind == FH_STEP_SQUARED_DEVIATIONS)
        on_dense = NULL;
    if (reduce_values == FH_SUM && !terms.make && reducing->along.conversion.hops == 1 &&
        fh_dtype_in(given, FH_FLT & ~FH_F32) && computed.type == FH_LINE_F32)
        on_dense = kernels->sum_halves[given == ACL_BF16];
    cut_line(reducing, find_row(reducing, step), on_dense);
    if (reducing->row < reducing->length && line->dims[0] % reducing->row == 0)
        prepare_rows(reducing, spare, on_dense);
}
