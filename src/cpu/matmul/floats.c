#include "cpu/matmul/floats.h"

#include "cpu/machine/machine.h"
#include "cpu/machine/scratch.h"
#include "cpu/matmul/factors.h"

/* The parts of the scratch memory, in floats. */
enum {
    MOST_ROWS = 516,
    PANEL_FLOATS = FH_LONGEST_SECTION + 64, /* for each line, with the chains' gaps */
    LEFT_FLOATS = MOST_ROWS * PANEL_FLOATS,
    RIGHT_FLOATS = 128 * PANEL_FLOATS,
    ROOM_FLOATS = 32 * PANEL_FLOATS,
    TOTAL_FLOATS = FH_SCRATCH_BYTES / sizeof(float) - LEFT_FLOATS - RIGHT_FLOATS - ROOM_FLOATS,
    /* More rows are worth packing the right factor for. */
    MOST_SWEPT_ROWS = 24,
    STRIP_COLUMNS = 128,
};

struct job {
    const struct fh_matmul_block *block;
    const struct fh_matmul_kernels *kernels;
    struct fh_factor left, right;
    int64_t depth;
    struct fh_section section; /* all but the last are like this */
    float *left_panels, *right_panels, *room;
    struct fh_totals totals;
    struct fh_ending ending;
};

static struct fh_section first_section(int64_t depth, bool is_paired)
{
    int64_t longest = is_paired ? 2 * FH_LONGEST_SECTION : FH_LONGEST_SECTION;
    return (struct fh_section){
        (int)fh_round_up(fh_divide_up(depth, fh_divide_up(depth, longest)), FH_CHAINS),
        is_paired || depth < FH_SHORTEST_CHAINED ? 1 : FH_CHAINS, is_paired};
}

static struct fh_section section_at(const struct job *job, int64_t start)
{
    struct fh_section section = job->section;
    section.depth = (int)fh_min(section.depth, job->depth - start);
    return section;
}

static struct fh_cells cells_of(const struct fh_matmul_block *block, const struct fh_matrix *matrix)
{
    const struct fh_view *view = fh_view_of(block, matrix);
    return (struct fh_cells){fh_cell_of(block, matrix, block->row, block->column), view->dtype,
                             matrix->row_stride * view->width, matrix->column_stride * view->width};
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
                      fh_left_factor(block),
                      fh_right_factor(block),
                      m->a.columns,
                      first_section(m->a.columns, is_paired),
                      .left_panels = (float *)scratch};
    job.right_panels = job.left_panels + LEFT_FLOATS;
    job.room = job.right_panels + RIGHT_FLOATS;
    job.totals = (struct fh_totals){job.room + ROOM_FLOATS, pitch_for(block->columns), true};
    job.ending = (struct fh_ending){cells_of(block, &m->c), .scale = block->step->matmul.scale};
    if (m->addend.operand)
        job.ending.addend = cells_of(block, &m->addend);
    return job;
}

static void end(const struct job *job, struct fh_totals totals, struct fh_range rows,
                struct fh_range columns)
{
    struct fh_ending ending = job->ending;
    ending.out.data +=
        rows.begin * ending.out.row_stride + columns.begin * ending.out.column_stride;
    if (ending.addend.data)
        ending.addend.data +=
            rows.begin * ending.addend.row_stride + columns.begin * ending.addend.column_stride;
    job->kernels->end(&ending, totals, rows.end - rows.begin, columns.end - columns.begin);
}

static void end_all(const struct job *job, int64_t columns)
{
    end(job, job->totals, (struct fh_range){0, job->block->rows}, (struct fh_range){0, columns});
}

static void pack_left(const struct job *job, int64_t start, struct fh_section section)
{
    job->left.pack(&job->left, job->left_panels, job->kernels->tile_rows,
                   (struct fh_range){0, job->block->rows}, start, section, job->room);
}

/* One section of some columns, which stay in the core's cache while every row passes. */
static void multiply_packed(const struct job *job, int64_t start, struct fh_section section,
                            struct fh_range columns)
{
    int height = job->kernels->tile_rows, width = job->kernels->tile_columns;
    int64_t left_floats = fh_panel_floats(section, height),
            right_floats = fh_panel_floats(section, width);
    bool is_first = start == 0, is_last = start + section.depth == job->depth;
    job->right.pack(&job->right, job->right_panels, width, columns, start, section, job->room);
    const float *left = job->left_panels;
    for (int64_t row = 0; row < job->block->rows; row += height, left += left_floats) {
        struct fh_range rows = {row, fh_min(row + height, job->block->rows)};
        /* A strip ends at once, while it is in the level 1 cache. */
        for (int64_t first = columns.begin; first < columns.end; first += STRIP_COLUMNS) {
            struct fh_range strip = {first, fh_min(first + STRIP_COLUMNS, columns.end)};
            /* A sum of one section needs no place of its own. */
            struct fh_totals totals =
                is_first && is_last
                    ? (struct fh_totals){job->room, pitch_for(STRIP_COLUMNS), true}
                    : (struct fh_totals){job->totals.data + row * job->totals.pitch + first,
                                         job->totals.pitch, is_first};
            struct fh_totals tile = totals;
            const float *right = job->right_panels + (first - columns.begin) / width * right_floats;
            for (int64_t column = first; column < strip.end;
                 column += width, right += right_floats, tile.data += width)
                job->kernels->tile(tile, (int)(rows.end - row), left, right, section);
            if (is_last)
                end(job, totals, rows, strip);
        }
    }
}

static void multiply_in_tiles(const struct job *job)
{
    int width = job->kernels->tile_columns;
    int64_t room =
        fh_min(RIGHT_FLOATS, fh_machine.core_cache_bytes * 9 / 16 / (int64_t)sizeof(float));
    int64_t panels = fh_max(1, room / fh_panel_floats(job->section, width));
    /* With few rows nothing is used often, and the level 1 cache is quicker. */
    int64_t step = width * (job->block->rows <= job->kernels->tile_rows ? 1 : panels);
    for (int64_t start = 0; start < job->depth; start += job->section.depth) {
        struct fh_section section = section_at(job, start);
        pack_left(job, start, section);
        for (int64_t column = 0; column < job->block->columns; column += step)
            multiply_packed(job, start, section,
                            (struct fh_range){column, fh_min(column + step, job->block->columns)});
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

static void by_sweeps(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    struct fh_range swept = {0, block->columns - block->columns % job.kernels->tile_columns},
                    rest = {swept.end, block->columns};
    for (int64_t start = 0; start < job.depth;
         start += job.section.depth, job.totals.is_empty = false) {
        struct fh_section section = section_at(&job, start);
        struct fh_lines right = fh_lines_of(&job.right, swept, start);
        pack_left(&job, start, section);
        if (swept.end > 0)
            job.kernels->sweep(job.totals, job.right_panels, (int)block->rows, job.left_panels,
                               &right, section);
        if (rest.begin < rest.end)
            multiply_packed(&job, start, section, rest);
    }
    end_all(&job, swept.end);
}

/* The kernels read on to a whole step, where widening may have left its slack. */
static void widen_left(const struct job *job, int64_t pitch, int64_t start, int64_t depth)
{
    int64_t rows = job->block->rows;
    fh_widen_lines(&job->left, job->left_panels, pitch, (struct fh_range){0, rows}, start, depth);
    for (int64_t row = 0; row < rows; row++)
        memset(job->left_panels + row * pitch + depth, 0,
               (size_t)(fh_round_up(depth, 32) - depth) * sizeof(float));
}

/* As many sections at once as keep the rows in the level 1 cache. */
static void by_dots(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    int64_t span = fh_max(1, FH_DOT_FLOATS / FH_LONGEST_SECTION / block->rows) * job.section.depth,
            pitch = pitch_for(span);
    for (int64_t start = 0; start < job.depth; start += span, job.totals.is_empty = false) {
        int64_t depth = fh_min(span, job.depth - start);
        struct fh_lines right =
            fh_lines_of(&job.right, (struct fh_range){0, block->columns}, start);
        widen_left(&job, pitch, start, depth);
        job.kernels->dot(job.totals, (int)block->rows, job.left_panels, pitch, &right, (int)depth,
                         job.section.depth);
    }
    end_all(&job, block->columns);
}

static void by_turns(const struct fh_matmul_block *block, char *scratch)
{
    struct job job = begin(block, scratch, false);
    int64_t pitch = pitch_for(job.depth), rows = block->rows == 1 ? 1 : FH_MOST_TURNED_ROWS;
    struct fh_lines right = fh_lines_of(&job.right, (struct fh_range){0, block->columns}, 0);
    widen_left(&job, pitch, 0, job.depth);
    memset(job.left_panels + block->rows * pitch, 0,
           (size_t)((rows - block->rows) * pitch) * sizeof(float));
    job.kernels->turn(job.totals, (int)block->rows, job.left_panels, pitch, &right, (int)job.depth);
    end_all(&job, block->columns);
}

static bool has_plain_pairs(const struct fh_step *step, struct fh_matrix matrix)
{
    return step->operands[matrix.operand].view.dtype == ACL_BF16 &&
           (fh_has_plain_rows(step, matrix) || fh_has_plain_rows(step, fh_transposed(matrix)));
}

struct fh_matmul_method fh_way_for_floats(const struct fh_step *step,
                                          const struct fh_matrices *matrices)
{
    const struct fh_matmul_kernels *kernels = fh_machine.kernels->matmul;
    int64_t rows = matrices->c.rows, depth = matrices->a.columns;
    int height = kernels->tile_rows, width = kernels->tile_columns;
    if (rows <= FH_MOST_DOT_ROWS && depth >= FH_SHORTEST_CHAINED &&
        (fh_has_plain_rows(step, fh_transposed(matrices->b)) ||
         fh_has_plain_weights(step, fh_transposed(matrices->b))))
        return (struct fh_matmul_method){by_dots, rows, 8192, rows, 32};
    if (rows <= FH_MOST_TURNED_ROWS && fh_has_plain_rows(step, fh_transposed(matrices->b)))
        return (struct fh_matmul_method){by_turns, rows, 2048, rows, 32};
    /* The chains of a sweep's columns stay in the level 1 cache. */
    if (rows <= MOST_SWEPT_ROWS && fh_has_plain_rows(step, matrices->b) &&
        matrices->b.columns >= width)
        return (struct fh_matmul_method){by_sweeps, rows,
                                         rows <= 2   ? 4096
                                         : rows <= 8 ? 1024
                                                     : 512,
                                         rows, 32};
    bool is_paired = rows > FH_MOST_DOT_ROWS && kernels->has_pairs && fh_machine.uses_bf16 &&
                     has_plain_pairs(step, matrices->a) && has_plain_pairs(step, matrices->b);
    int64_t kept_rows = fh_round_up(fh_min(rows, MOST_ROWS), height);
    int64_t columns = depth <= first_section(depth, is_paired).depth
                          ? INT32_MAX
                          : (TOTAL_FLOATS / kept_rows - 16) / 32 * 32;
    return (struct fh_matmul_method){is_paired ? by_paired_tiles : by_tiles, MOST_ROWS, columns,
                                     height, 32};
}
