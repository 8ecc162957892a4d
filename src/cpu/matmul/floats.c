#include "cpu/matmul/floats.h"

#include "cpu/machine/machine.h"
#include "cpu/machine/scratch.h"
#include "cpu/matmul/inputs.h"

/* The parts of the scratch memory, in floats. */
enum {
    MOST_ROWS = 516,
    PANEL_FLOATS = FH_MAX_K_BLOCK + 64, /* for each line, with the gaps between accumulators */
    A_FLOATS = MOST_ROWS * PANEL_FLOATS,
    B_FLOATS = 128 * PANEL_FLOATS,
    BUFFER_FLOATS = 64 * PANEL_FLOATS,
    TOTAL_FLOATS = FH_SCRATCH_BYTES / sizeof(float) - A_FLOATS - B_FLOATS - BUFFER_FLOATS,
    /* With more rows than this, packing B pays for itself. */
    MOST_AXPY_ROWS = 24,
    STRIP_COLUMNS = 128,
    COLUMN_UNIT = 64,
    /* The weights in a block of a GEMV: enough to outweigh starting it, and few enough to steal. */
    GEMV_BLOCK_WEIGHTS = 128 * 1024,
};

struct job {
    const struct fh_matmul_block *block;
    const struct fh_matmul_kernels *kernels;
    struct fh_matmul_input a, b;
    int64_t k_size;
    struct fh_k_block k_block; /* the size of every K block but the last */
    float *a_panels, *b_panels, *buffer;
    struct fh_totals totals;
    struct fh_epilogue epilogue;
};

static struct fh_k_block first_k_block(int64_t k_size, bool is_paired)
{
    return (struct fh_k_block){
        fh_k_block_size(k_size, is_paired ? 2 * FH_MAX_K_BLOCK : FH_MAX_K_BLOCK),
        is_paired || k_size < FH_MIN_INTERLEAVED_K ? 1 : FH_ACCUMULATORS, is_paired};
}

static struct fh_k_block k_block_at(const struct job *job, int64_t start)
{
    struct fh_k_block k_block = job->k_block;
    k_block.k_size = (int)fh_min(k_block.k_size, job->k_size - start);
    return k_block;
}

/* An odd number of cache lines spreads the rows over the cache's sets. */
static int64_t pitch_for(int64_t columns)
{
    return fh_round_up(columns, 32) + 16;
}

static struct job begin(const struct fh_matmul_block *block, char *scratch, bool is_paired)
{
    const struct fh_matrices *m = block->matrices;
    struct job job = {block,
                      fh_machine.kernels->matmul,
                      fh_input_a(block),
                      fh_input_b(block),
                      m->a.columns,
                      first_k_block(m->a.columns, is_paired),
                      .a_panels = (float *)scratch};
    job.b_panels = job.a_panels + A_FLOATS;
    job.buffer = job.b_panels + B_FLOATS;
    job.totals = (struct fh_totals){job.buffer + BUFFER_FLOATS, pitch_for(block->columns), true};
    job.epilogue = fh_epilogue_of(block);
    return job;
}

static void apply_epilogue(const struct job *job, struct fh_totals totals, struct fh_range rows,
                           struct fh_range columns)
{
    struct fh_epilogue epilogue = fh_epilogue_from(&job->epilogue, rows.begin, columns.begin);
    job->kernels->apply_epilogue(&epilogue, totals, rows.end - rows.begin,
                                 columns.end - columns.begin);
}

static void apply_epilogue_to_all(const struct job *job, int64_t columns)
{
    apply_epilogue(job, job->totals, (struct fh_range){0, job->block->rows},
                   (struct fh_range){0, columns});
}

static void pack_a(const struct job *job, int64_t start, struct fh_k_block k_block)
{
    job->a.pack(&job->a, job->a_panels, job->kernels->tile_rows,
                (struct fh_range){0, job->block->rows}, start, k_block, job->buffer);
}

static struct fh_prefetch runs_of(const struct fh_lines *lines, int k_size)
{
    bool is_along = lines->k_stride <= lines->line_stride;
    int64_t bytes = is_along ? fh_bytes_along(lines, k_size) : lines->count * lines->line_stride;
    return (struct fh_prefetch){
        lines->data, 0, bytes + (int64_t)((uintptr_t)lines->data % FH_CACHE_LINE),
        is_along ? lines->line_stride : lines->k_stride, is_along ? lines->count : k_size};
}

/* The part of B that is packed after `columns`. Weights come from memory, so without a prefetch
 * the multipliers would idle for as long as that takes. */
static struct fh_prefetch next_of_b(const struct job *job, int64_t start, struct fh_range columns)
{
    /* After a single K block, the thread will likely take the next block of C. */
    bool has_one_k_block = job->k_size <= job->k_block.k_size;
    int64_t end = has_one_k_block ? job->b.lines.count : job->block->columns,
            first = columns.end < end ? columns.end : 0;
    start += first == 0 ? job->k_block.k_size : 0;
    if (start >= job->k_size || !job->b.is_read_in_runs)
        return (struct fh_prefetch){0};
    struct fh_lines next = fh_lines_of(
        &job->b, (struct fh_range){first, fh_min(first + columns.end - columns.begin, end)}, start);
    return runs_of(&next, k_block_at(job, start).k_size);
}

static struct fh_prefetch output_of(const struct job *job, struct fh_range rows,
                                    struct fh_range columns)
{
    struct fh_cells out = fh_epilogue_from(&job->epilogue, rows.begin, columns.begin).out;
    struct fh_lines lines = {out.data, out.dtype, rows.end - rows.begin, out.row_stride,
                             .k_stride = out.column_stride};
    return out.column_stride == fh_dtype_width(out.dtype)
               ? runs_of(&lines, (int)(columns.end - columns.begin))
               : (struct fh_prefetch){0};
}

/* Contiguous rows of A are packed as they are first needed, so that reading them from memory
 * overlaps the work on the rows before. */
static bool packs_a_lazily(const struct job *job)
{
    return job->a.is_read_in_runs && job->a.lines.k_stride <= job->a.lines.line_stride;
}

/* Returns where the next panel's rows are. */
static struct fh_prefetch pack_panel_of_a(const struct job *job, float *panel, struct fh_range rows,
                                          int64_t start, struct fh_k_block k_block)
{
    int height = job->kernels->tile_rows;
    job->a.pack(&job->a, panel, height, rows, start, k_block, job->buffer);
    if (rows.end == job->block->rows)
        return (struct fh_prefetch){0};
    struct fh_lines next = fh_lines_of(
        &job->a, (struct fh_range){rows.end, fh_min(rows.end + height, job->block->rows)}, start);
    return runs_of(&next, k_block.k_size);
}

/* One K block of some columns. Their packed B stays in the core's cache while every panel of A
 * passes over it. */
static void multiply_packed(const struct job *job, int64_t start, struct fh_k_block k_block,
                            struct fh_range columns, bool packs_a)
{
    int height = job->kernels->tile_rows, width = job->kernels->tile_columns;
    int64_t a_floats = fh_panel_floats(k_block, height), b_floats = fh_panel_floats(k_block, width);
    bool is_first = start == 0, is_last = start + k_block.k_size == job->k_size;
    job->b.pack(&job->b, job->b_panels, width, columns, start, k_block, job->buffer);
    struct fh_prefetch ahead[FH_PREFETCHES] = {[FH_PREFETCH_B] = next_of_b(job, start, columns)};
    float *a = job->a_panels;
    for (int64_t row = 0; row < job->block->rows; row += height, a += a_floats) {
        struct fh_range rows = {row, fh_min(row + height, job->block->rows)};
        if (packs_a)
            ahead[FH_PREFETCH_A] = pack_panel_of_a(job, a, rows, start, k_block);
        /* A strip gets its epilogue at once, while it is in the level 1 cache. */
        for (int64_t first = columns.begin; first < columns.end; first += STRIP_COLUMNS) {
            struct fh_range strip = {first, fh_min(first + STRIP_COLUMNS, columns.end)};
            /* With a single K block, no totals need to be kept for later. */
            struct fh_totals totals =
                is_first && is_last
                    ? (struct fh_totals){job->buffer, pitch_for(STRIP_COLUMNS), true}
                    : (struct fh_totals){job->totals.data + row * job->totals.pitch + first,
                                         job->totals.pitch, is_first};
            struct fh_totals tile = totals;
            const float *b = job->b_panels + (first - columns.begin) / width * b_floats;
            if (is_last)
                ahead[FH_PREFETCH_C] = output_of(job, rows, strip);
            for (int64_t column = first; column < strip.end;
                 column += width, b += b_floats, tile.data += width)
                job->kernels->microkernel(tile, (int)(rows.end - row), (int)(strip.end - column), a,
                                          b, k_block, ahead);
            if (is_last)
                apply_epilogue(job, totals, rows, strip);
        }
    }
}

/* The core's cache also holds the part of B that is being prefetched, and A passes through it. */
static int64_t columns_to_pack(struct fh_k_block k_block)
{
    int width = fh_machine.kernels->matmul->tile_columns;
    int64_t cached = fh_min(B_FLOATS, fh_machine.core_cache_bytes / 4 / (int64_t)sizeof(float));
    int64_t columns = width * (cached / fh_panel_floats(k_block, width));
    return fh_max(1, columns / COLUMN_UNIT) * COLUMN_UNIT;
}

static void multiply_in_tiles(const struct job *job)
{
    /* With few rows B is hardly reused, so pack only one panel, which fits the level 1 cache. */
    int64_t step = job->block->rows <= job->kernels->tile_rows ? job->kernels->tile_columns
                                                               : columns_to_pack(job->k_block);
    for (int64_t start = 0; start < job->k_size; start += job->k_block.k_size) {
        struct fh_k_block k_block = k_block_at(job, start);
        bool lacks_a = !job->block->has_packed_a;
        if (lacks_a && !packs_a_lazily(job))
            pack_a(job, start, k_block);
        for (int64_t column = 0; column < job->block->columns; column += step)
            multiply_packed(job, start, k_block,
                            (struct fh_range){column, fh_min(column + step, job->block->columns)},
                            lacks_a && packs_a_lazily(job) && column == 0);
    }
}

static void by_tiles(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    multiply_in_tiles(&job);
}

static void by_paired_tiles(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, true);
    multiply_in_tiles(&job);
}

static void by_direct_tiles(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    struct fh_k_block k_block = k_block_at(&job, 0);
    struct fh_lines a = fh_lines_of(&job.a, (struct fh_range){0, block->rows}, 0);
    job.b.pack(&job.b, job.b_panels, job.kernels->tile_columns,
               (struct fh_range){0, block->columns}, 0, k_block, job.buffer);
    job.kernels->multiply_direct(&job.epilogue, &a, job.b_panels, block->columns, k_block);
}

/* A panel at a time is dequantised into the core's cache, and read there. */
static void axpy_weights(const struct job *job, int64_t columns, int64_t start,
                         struct fh_k_block k_block)
{
    struct fh_totals totals = job->totals;
    int width = job->kernels->tile_columns;
    for (int64_t first = 0; first < columns; first += width, totals.data += width) {
        struct fh_lines b = fh_widen_weight_rows(
            &job->b, job->buffer, (struct fh_range){first, first + width}, start, k_block.k_size);
        job->kernels->gemv_axpy(totals, job->b_panels, (int)job->block->rows, job->a_panels, &b,
                                k_block);
    }
}

static void by_gemv_axpy(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    struct fh_range whole_tiles = {0, block->columns - block->columns % job.kernels->tile_columns},
                    rest = {whole_tiles.end, block->columns};
    for (int64_t start = 0; start < job.k_size;
         start += job.k_block.k_size, job.totals.is_empty = false) {
        struct fh_k_block k_block = k_block_at(&job, start);
        pack_a(&job, start, k_block);
        if (job.b.has_weight_rows) {
            axpy_weights(&job, whole_tiles.end, start, k_block);
        } else if (whole_tiles.end > 0) {
            struct fh_lines b = fh_lines_of(&job.b, whole_tiles, start);
            job.kernels->gemv_axpy(job.totals, job.b_panels, (int)block->rows, job.a_panels, &b,
                                   k_block);
        }
        if (rest.begin < rest.end)
            multiply_packed(&job, start, k_block, rest, false);
    }
    apply_epilogue_to_all(&job, whole_tiles.end);
}

/* Converts A's rows to floats, and pads them with the zeros that the kernels' last step reads. */
static void widen_a(const struct job *job, int64_t pitch, int64_t start, int64_t k_size)
{
    int64_t rows = job->block->rows;
    fh_widen_lines(&job->a, job->a_panels, pitch, (struct fh_range){0, rows}, start, k_size);
    for (int64_t row = 0; row < rows; row++)
        memset(job->a_panels + row * pitch + k_size, 0,
               (size_t)(fh_round_up(k_size, 32) - k_size) * sizeof(float));
}

/* Each call takes as many K blocks as keep the rows of A in the level 1 cache. */
static void by_gemv_dot(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    int64_t span = fh_max(1, FH_DOT_FLOATS / FH_MAX_K_BLOCK / block->rows) * job.k_block.k_size,
            pitch = pitch_for(span);
    for (int64_t start = 0; start < job.k_size; start += span, job.totals.is_empty = false) {
        int64_t k_size = fh_min(span, job.k_size - start);
        struct fh_lines b = fh_lines_of(&job.b, (struct fh_range){0, block->columns}, start);
        widen_a(&job, pitch, start, k_size);
        job.kernels->gemv_dot(job.totals, (int)block->rows, job.a_panels, pitch, &b, (int)k_size,
                              job.k_block.k_size);
    }
    apply_epilogue_to_all(&job, block->columns);
}

static void by_gemv_transposing(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    int64_t pitch = pitch_for(job.k_size), rows = block->rows == 1 ? 1 : FH_MOST_TRANSPOSING_ROWS;
    struct fh_lines b = fh_lines_of(&job.b, (struct fh_range){0, block->columns}, 0);
    widen_a(&job, pitch, 0, job.k_size);
    memset(job.a_panels + block->rows * pitch, 0,
           (size_t)((rows - block->rows) * pitch) * sizeof(float));
    job.kernels->gemv_transposing(job.totals, (int)block->rows, job.a_panels, pitch, &b,
                                  (int)job.k_size);
    apply_epilogue_to_all(&job, block->columns);
}

static bool has_plain_pairs(const struct fh_step *step, struct fh_matrix matrix)
{
    return step->operands[matrix.operand].view.dtype == ACL_BF16 &&
           (fh_has_plain_rows(step, matrix) || fh_has_plain_rows(step, fh_transposed(matrix)));
}

static bool has_float_rows(const struct fh_step *step, struct fh_matrix matrix)
{
    return step->operands[matrix.operand].view.dtype == ACL_FLOAT && matrix.column_stride == 1;
}

/* Packing A pays where B is large and A short, since only that kernel prefetches B. */
static bool reads_a_in_place(const struct fh_step *step, const struct fh_matrices *m)
{
    enum { SMALL_FLOATS = 64 * 1024, MANY_ROWS = 384 };
    if (m->a.columns >= FH_MIN_INTERLEAVED_K ||
        step->operands[m->a.operand].view.dtype != ACL_FLOAT || !has_float_rows(step, m->c) ||
        (m->bias.operand && !has_float_rows(step, m->bias)))
        return false;
    bool has_small_b = m->b.rows * m->b.columns <= SMALL_FLOATS;
    return m->a.column_stride == 1 ? has_small_b || m->a.rows >= MANY_ROWS
                                   : has_small_b && m->a.rows * m->a.columns <= SMALL_FLOATS / 8;
}

struct fh_matmul_method fh_method_for_floats(const struct fh_step *step,
                                             const struct fh_matrices *matrices)
{
    const struct fh_matmul_kernels *kernels = fh_machine.kernels->matmul;
    int64_t rows = matrices->c.rows, k_size = matrices->a.columns;
    int height = kernels->tile_rows, width = kernels->tile_columns;
    int64_t gemv_columns =
        fh_round_up(fh_max(GEMV_BLOCK_WEIGHTS / fh_max(k_size, 1), 2 * COLUMN_UNIT), COLUMN_UNIT);
    if (rows <= FH_MOST_DOT_ROWS && k_size >= FH_MIN_INTERLEAVED_K &&
        (fh_has_plain_rows(step, fh_transposed(matrices->b)) ||
         fh_has_plain_weights(step, fh_transposed(matrices->b))))
        return (struct fh_matmul_method){by_gemv_dot, rows, gemv_columns, rows, COLUMN_UNIT, false};
    if (rows <= FH_MOST_TRANSPOSING_ROWS && fh_has_plain_rows(step, fh_transposed(matrices->b)))
        return (struct fh_matmul_method){
            by_gemv_transposing, rows, fh_min(gemv_columns, 2048), rows, COLUMN_UNIT, false};
    /* These widths keep the accumulators in the level 1 cache. */
    if (rows <= MOST_AXPY_ROWS && matrices->b.columns >= width &&
        (fh_has_plain_rows(step, matrices->b) ||
         (fh_has_weight_rows(step, matrices->b) && width % 16 == 0)))
        return (struct fh_matmul_method){
            by_gemv_axpy, rows,        rows <= 2 ? 4096 : rows <= 8 ? 1024 : 512,
            rows,         COLUMN_UNIT, false};
    if (reads_a_in_place(step, matrices))
        return (struct fh_matmul_method){
            by_direct_tiles, rows,        columns_to_pack(first_k_block(k_size, false)),
            height,          COLUMN_UNIT, false};
    bool is_paired = rows > FH_MOST_DOT_ROWS && kernels->has_pairs && fh_machine.uses_bf16 &&
                     has_plain_pairs(step, matrices->a) && has_plain_pairs(step, matrices->b);
    int64_t kept_rows = fh_round_up(fh_min(rows, MOST_ROWS), height);
    struct fh_k_block k_block = first_k_block(k_size, is_paired);
    bool keeps_a = k_size <= k_block.k_size;
    int64_t columns = keeps_a ? columns_to_pack(k_block)
                              : (TOTAL_FLOATS / kept_rows - 16) / COLUMN_UNIT * COLUMN_UNIT;
    return (struct fh_matmul_method){
        is_paired ? by_paired_tiles : by_tiles, MOST_ROWS, columns, height, COLUMN_UNIT, keeps_a};
}
