/* 3 x 3 convolutions and their gradients by Winograd's F(m x m, 3 x 3), which makes a tile of m x m
 * results from (m + 2)^2 products where the plain sum takes 9 m^2. See cpu/kernels/patches.h.
 *
 * Each of those (m + 2)^2 points is a GEMM over the channels, or for the weights' gradient over the
 * tiles. A thread transforms blocks of both its operands into its scratch memory. */
#include <math.h>
#include <stdatomic.h>

#include "cpu/convolution/algorithms.h"
#include "cpu/kernels/convolution.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"

enum {
    LEAST_CHANNELS = 48, /* with fewer, the transforms cost what the products save */
    LEAST_SIDE = 4,
    CHANNEL_BLOCK = 64,
    MOST_COLUMNS = 128,
    MOST_TILES = 128,
    PATCH_COLUMNS = 64,
    MOST_LANES = 16,
    /* Of a block: its tiles or channels, padded to whole register tiles, at every point. */
    BLOCK_ROWS = 36 * 66,
    GAP = 16, /* floats between two points' matrices, so that they do not share cache sets */
    GAPS = 36 * GAP,
    PATCH_CELLS = 1600,
    PANEL_FLOATS = 500 * 1024,
};

struct scratch {
    float inputs[BLOCK_ROWS * CHANNEL_BLOCK + GAPS], sums[BLOCK_ROWS * MOST_COLUMNS + 16 * GAPS],
        panels[PANEL_FLOATS];
    float cells[PATCH_CELLS * MOST_LANES], earlier[PATCH_CELLS * MOST_LANES], bias[MOST_LANES];
    int64_t tile_offsets[MOST_TILES + FH_CONV_TILE_ROWS],
        channel_offsets[CHANNEL_BLOCK + FH_CONV_TILE_ROWS];
};

_Static_assert(sizeof(struct scratch) <= FH_SCRATCH_BYTES, "a block fits the scratch memory");

/* The input's gradient is a convolution of y's, by the filters turned round. The GEMMs' columns are
 * the channels of `tiled`, which is the result unless that is the filters. */
struct job {
    const struct fh_planar_convolution *own;
    const struct fh_images *source, *tiled;
    struct fh_images filters; /* an image for each channel of the source */
    int64_t padding[2];
    const struct fh_convolution_kernels *gemm;
    const fh_winograd_kernel *transforms;
    int64_t m, points, lanes;
    /* A patch is a rectangle of tiles in one image, and a block has one or more patches. */
    int64_t patch[2], patches[2], patch_count, block_patches, block_tiles;
    int64_t block_columns, block_channels;
    bool only_repairs;
    atomic_bool needs_repair;
};

/* A matrix for each point. Pitches are in floats. */
struct matrices {
    float *data;
    int64_t row_pitch, point_pitch;
};

static struct matrices matrices_at(float *data, int64_t rows, int64_t columns)
{
    return (struct matrices){data, columns, fh_round_up(rows, FH_CONV_TILE_ROWS) * columns + GAP};
}

/* Those of a block's panel of columns, where every panel's follow each other. */
static struct matrices panel_at(const struct job *job, float *data, int64_t rows, int64_t panel)
{
    struct matrices matrices = matrices_at(data, rows, job->gemm->panel_columns);
    matrices.data += panel * job->points * matrices.point_pitch;
    return matrices;
}

/* One square for each row from `row` on, made of a cell at every point. */
static struct fh_squares squares_in(const struct job *job, struct matrices matrices, int64_t row,
                                    int64_t column)
{
    return (struct fh_squares){matrices.data + row * matrices.row_pitch + column,
                               matrices.point_pitch, (job->m + 2) * matrices.point_pitch,
                               matrices.row_pitch, NULL};
}

/* The tiles of one row of a patch, whose cells are dense. */
static struct fh_squares tiles_in(const struct job *job, float *cells, struct fh_rectangle patch,
                                  int64_t row)
{
    int64_t pitch = patch.sizes[FH_ACROSS] * job->lanes;
    return (struct fh_squares){cells + row * job->m * pitch, job->lanes, pitch, job->m * job->lanes,
                               NULL};
}

static struct fh_squares filters_in(const struct job *job, float *cells)
{
    int64_t step = job->own->direction == FH_CONV_INPUT_GRADIENT ? -job->lanes : job->lanes;
    return (struct fh_squares){cells + (step < 0 ? 8 * job->lanes : 0), step, 3 * step,
                               9 * job->lanes, NULL};
}

/* In whole tiles of `tiled`. */
static struct fh_rectangle patch_at(const struct job *job, int64_t number)
{
    struct fh_rectangle patch;
    for (int axis = FH_ACROSS; axis >= FH_DOWN; number /= job->patches[axis--]) {
        int64_t size = job->patch[axis] * job->m;
        patch.first[axis] = number % job->patches[axis] * size;
        patch.sizes[axis] =
            fh_min(size, fh_round_up(job->tiled->sizes[axis] - patch.first[axis], job->m));
    }
    patch.image = number;
    return patch;
}

/* Makes a row of the matrices from each tile of the source or of y's gradient, and returns their
 * number. */
static int64_t transform_tiles(const struct job *job, enum fh_winograd_transform transform,
                               struct matrices to, struct fh_range patches,
                               struct fh_range channels, struct scratch *scratch)
{
    bool is_source = transform == FH_WINOGRAD_INPUT;
    int64_t tiles = 0;
    for (int64_t number = patches.begin; number < patches.end; number++) {
        struct fh_rectangle patch = patch_at(job, number);
        int64_t down = patch.sizes[FH_DOWN] / job->m, across = patch.sizes[FH_ACROSS] / job->m;
        for (int axis = 0; is_source && axis < 2; axis++) {
            patch.first[axis] -= job->padding[axis];
            patch.sizes[axis] += 2;
        }
        for (int64_t channel = channels.begin; channel < channels.end; channel += job->lanes) {
            fh_load_cells(scratch->cells, is_source ? job->source : job->tiled, channel, patch);
            for (int64_t row = 0; row < down; row++) {
                struct fh_squares from = tiles_in(job, scratch->cells, patch, row),
                                  squares = squares_in(job, to, tiles + row * across,
                                                       channel - channels.begin);
                job->transforms[transform](&squares, &from, across);
            }
        }
        tiles += down * across;
    }
    return tiles;
}

static void transform_filters(const struct job *job, struct matrices to, struct fh_range channels,
                              struct fh_range columns, struct scratch *scratch)
{
    for (int64_t column = columns.begin; column < columns.end; column += job->lanes) {
        struct fh_squares from = filters_in(job, scratch->cells),
                          squares = squares_in(job, to, 0, column - columns.begin);
        fh_load_images(scratch->cells, &job->filters, column, channels);
        job->transforms[FH_WINOGRAD_FILTER](&squares, &from, channels.end - channels.begin);
    }
}

static void multiply(const struct job *job, struct matrices sums, bool is_first,
                     struct fh_windows windows, struct matrices inputs, struct matrices panel)
{
    for (int64_t point = 0; point < job->points; point++) {
        windows.data = (const char *)(inputs.data + point * inputs.point_pitch);
        job->gemm->add(sums.data + point * sums.point_pitch, is_first, &windows,
                       panel.data + point * panel.point_pitch);
    }
}

static void keep_finite(float *cells, const float *earlier, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        cells[i] = isfinite(earlier[i]) ? earlier[i] : cells[i];
}

static void store_tiles(struct job *job, struct matrices sums, struct fh_range patches,
                        struct fh_range columns, struct scratch *scratch)
{
    for (int64_t column = columns.begin; column < columns.end; column += job->lanes) {
        fh_load_bias(scratch->bias, &job->own->bias, column);
        for (int64_t number = patches.begin, tile = 0; number < patches.end; number++) {
            struct fh_rectangle patch = patch_at(job, number);
            int64_t across = patch.sizes[FH_ACROSS] / job->m,
                    cells = patch.sizes[FH_DOWN] * patch.sizes[FH_ACROSS];
            for (int64_t row = 0; row < patch.sizes[FH_DOWN] / job->m; row++, tile += across) {
                struct fh_squares to = tiles_in(job, scratch->cells, patch, row),
                                  from = squares_in(job, sums, tile, column - columns.begin);
                to.addend = scratch->bias;
                if (!job->transforms[FH_WINOGRAD_OUTPUT](&to, &from, across))
                    atomic_store_explicit(&job->needs_repair, true, memory_order_relaxed);
            }
            if (job->only_repairs) {
                fh_load_cells(scratch->earlier, job->tiled, column, patch);
                keep_finite(scratch->cells, scratch->earlier, cells * job->lanes);
            }
            fh_store_cells(scratch->cells, job->tiled, column, patch);
        }
    }
}

static void store_filters(struct job *job, struct matrices sums, struct fh_range channels,
                          struct fh_range columns, struct scratch *scratch)
{
    int64_t count = channels.end - channels.begin;
    for (int64_t column = columns.begin; column < columns.end; column += job->lanes) {
        struct fh_squares to = filters_in(job, scratch->cells),
                          from = squares_in(job, sums, 0, column - columns.begin);
        if (!job->transforms[FH_WINOGRAD_FILTER_GRADIENT](&to, &from, count))
            atomic_store_explicit(&job->needs_repair, true, memory_order_relaxed);
        if (job->only_repairs) {
            fh_load_images(scratch->earlier, &job->filters, column, channels);
            keep_finite(scratch->cells, scratch->earlier, 9 * count * job->lanes);
        }
        fh_store_images(scratch->cells, &job->filters, column, channels);
    }
}

/* Part `number` of [begin, end), in parts of `size`. It is empty after the last. */
static struct fh_range part_of(int64_t begin, int64_t end, int64_t size, int64_t number)
{
    return (struct fh_range){begin + number * size, fh_min(end, begin + (number + 1) * size)};
}

static int length_of(struct fh_range range)
{
    return (int)(range.end - range.begin);
}

static struct scratch *borrow_scratch(void)
{
    struct scratch *scratch = (struct scratch *)fh_borrow_scratch();
    for (size_t i = 0; i < FH_COUNT_OF(scratch->tile_offsets); i++)
        scratch->tile_offsets[i] = (int64_t)(i * CHANNEL_BLOCK * sizeof(float));
    for (size_t i = 0; i < FH_COUNT_OF(scratch->channel_offsets); i++)
        scratch->channel_offsets[i] = (int64_t)(i * sizeof(float));
    return scratch;
}

/* Blocks of tiles by columns. If all the filters of a block's columns fit the scratch memory once
 * transformed, they stay for the next block. */
static void make_tiles(void *data, int64_t begin, int64_t end)
{
    struct job *job = data;
    struct scratch *scratch = borrow_scratch();
    struct matrices inputs = matrices_at(scratch->inputs, job->block_tiles, CHANNEL_BLOCK);
    int64_t width = job->gemm->panel_columns,
            blocks = fh_divide_up(job->patch_count, job->block_patches),
            depth = fh_divide_up(job->source->channels, CHANNEL_BLOCK),
            panel_floats =
                job->points * panel_at(job, scratch->panels, CHANNEL_BLOCK, 0).point_pitch;
    bool keeps_filters =
        depth * fh_divide_up(job->block_columns, width) <= PANEL_FLOATS / panel_floats &&
        blocks > 1;
    for (int64_t i = begin; i < end; i++) {
        struct fh_range patches = part_of(0, job->patch_count, job->block_patches, i % blocks),
                        columns = part_of(0, job->tiled->channels, job->block_columns, i / blocks);
        int64_t panels = fh_divide_up(length_of(columns), width);
        for (int64_t k = 0; k < depth; k++) {
            struct fh_range channels = part_of(0, job->source->channels, CHANNEL_BLOCK, k);
            int64_t tiles =
                transform_tiles(job, FH_WINOGRAD_INPUT, inputs, patches, channels, scratch);
            for (int64_t j = 0; j < panels; j++) {
                struct fh_range own = part_of(columns.begin, columns.end, width, j);
                struct matrices sums = panel_at(job, scratch->sums, job->block_tiles, j),
                                filters = panel_at(job, scratch->panels, CHANNEL_BLOCK,
                                                   keeps_filters ? k * panels + j : 0);
                if (!keeps_filters || i == begin || i % blocks == 0)
                    transform_filters(job, filters, channels, own, scratch);
                multiply(job, sums, k == 0,
                         (struct fh_windows){NULL, scratch->tile_offsets, scratch->channel_offsets,
                                             (int)tiles, length_of(channels), length_of(own),
                                             false},
                         inputs, filters);
                if (k == depth - 1)
                    store_tiles(job, sums, patches, own, scratch);
            }
        }
    }
    fh_return_scratch((char *)scratch);
}

/* Blocks of the source's channels by columns, each summed over all the tiles. */
static void make_filters(void *data, int64_t begin, int64_t end)
{
    struct job *job = data;
    struct scratch *scratch = borrow_scratch();
    struct matrices inputs = matrices_at(scratch->inputs, job->block_tiles, CHANNEL_BLOCK),
                    gradients = panel_at(job, scratch->panels, job->block_tiles, 0);
    int64_t width = job->gemm->panel_columns,
            blocks = fh_divide_up(job->source->channels, job->block_channels),
            depth = fh_divide_up(job->patch_count, job->block_patches);
    for (int64_t i = begin; i < end; i++) {
        struct fh_range channels =
                            part_of(0, job->source->channels, job->block_channels, i % blocks),
                        columns = part_of(0, job->tiled->channels, job->block_columns, i / blocks);
        for (int64_t k = 0; k < depth; k++) {
            struct fh_range patches = part_of(0, job->patch_count, job->block_patches, k);
            int64_t tiles =
                transform_tiles(job, FH_WINOGRAD_INPUT, inputs, patches, channels, scratch);
            for (int64_t j = 0; j * width < length_of(columns); j++) {
                struct fh_range own = part_of(columns.begin, columns.end, width, j);
                struct matrices sums = panel_at(job, scratch->sums, job->block_channels, j);
                transform_tiles(job, FH_WINOGRAD_OUTPUT_GRADIENT, gradients, patches, own, scratch);
                multiply(job, sums, k == 0,
                         (struct fh_windows){NULL, scratch->channel_offsets, scratch->tile_offsets,
                                             length_of(channels), (int)tiles, length_of(own),
                                             false},
                         inputs, gradients);
                if (k == depth - 1)
                    store_filters(job, sums, channels, own, scratch);
            }
        }
    }
    fh_return_scratch((char *)scratch);
}

static bool is_balanced(int64_t blocks, int threads)
{
    return blocks % threads == 0 || blocks >= 8 * (threads - blocks % threads);
}

static void cut_patches(struct job *job, int64_t most_tiles)
{
    int64_t down = fh_divide_up(job->tiled->sizes[FH_DOWN], job->m),
            across = fh_divide_up(job->tiled->sizes[FH_ACROSS], job->m);
    job->patch[FH_ACROSS] = fh_even_part(across, fh_min(most_tiles, PATCH_COLUMNS / job->m));
    job->patch[FH_DOWN] = fh_even_part(down, most_tiles / job->patch[FH_ACROSS]);
    job->patches[FH_ACROSS] = fh_divide_up(across, job->patch[FH_ACROSS]);
    job->patches[FH_DOWN] = fh_divide_up(down, job->patch[FH_DOWN]);
    job->patch_count = job->tiled->batch * job->patches[FH_DOWN] * job->patches[FH_ACROSS];
    int64_t tiles = job->patch[FH_DOWN] * job->patch[FH_ACROSS];
    job->block_patches = fh_even_part(job->patch_count, most_tiles / tiles);
    job->block_tiles = job->block_patches * tiles;
}

/* Blocks shrink until every thread has about as many, but never along the axis that is summed. */
static void run(struct job *job, int m, int threads)
{
    enum { LEAST_ROWS = 16 };
    bool makes_filters = job->own->direction == FH_CONV_WEIGHT_GRADIENT;
    int64_t most_tiles = m == 4 ? CHANNEL_BLOCK : MOST_TILES, blocks;
    job->m = m;
    job->points = (job->m + 2) * (job->m + 2);
    job->transforms = fh_machine.kernels->patches->winograd[m / 2];
    job->block_channels = CHANNEL_BLOCK;
    job->block_columns =
        fh_round_up(fh_even_part(job->tiled->channels, MOST_COLUMNS), job->gemm->panel_columns);
    for (int64_t *rows = makes_filters ? &job->block_channels : &most_tiles;;) {
        cut_patches(job, most_tiles);
        blocks = fh_divide_up(job->tiled->channels, job->block_columns) *
                 (makes_filters ? fh_divide_up(job->source->channels, job->block_channels)
                                : fh_divide_up(job->patch_count, job->block_patches));
        if (is_balanced(blocks, threads))
            break;
        if (job->block_columns > MOST_COLUMNS / 2)
            job->block_columns = MOST_COLUMNS / 2;
        else if (*rows > LEAST_ROWS)
            *rows /= 2;
        else
            break;
    }
    fh_parallel_for(blocks, threads, makes_filters ? make_filters : make_tiles, job);
}

bool fh_suits_winograd(const struct fh_planar_convolution *own)
{
    for (int axis = 0; axis < 2; axis++)
        if (own->w.sizes[axis] != 3 || own->stride[axis] != 1 || own->dilation[axis] != 1 ||
            own->y.sizes[axis] < LEAST_SIDE)
            return false;
    return own->x.channels >= LEAST_CHANNELS && own->y.channels >= LEAST_CHANNELS;
}

void fh_convolve_winograd(const struct fh_planar_convolution *own, int threads)
{
    bool is_transposed = own->direction == FH_CONV_INPUT_GRADIENT;
    struct job job = {own,
                      is_transposed ? &own->y : &own->x,
                      is_transposed ? &own->x : &own->y,
                      is_transposed ? own->w : fh_swapped(own->w),
                      .gemm = fh_machine.kernels->convolutions,
                      .lanes = fh_machine.kernels->patches->lanes};
    for (int axis = 0; axis < 2; axis++)
        job.padding[axis] = is_transposed ? 2 - own->padding[axis] : own->padding[axis];
    /* Tiles of 2 x 2 round no more than the plain sum. Those of 4 x 4 lose a few bits of a FLOAT,
     * far below the last bit of a BF16. */
    aclDataType dtype = own->direction == FH_CONV_WEIGHT_GRADIENT ? own->w.dtype : job.tiled->dtype;
    run(&job, dtype == ACL_BF16 ? 4 : 2, threads);
    /* The transforms turn an infinity into NaNs, and spread both over a tile. Tiles of one element
     * are the plain sum, which replaces every result that is not finite. */
    job.only_repairs = atomic_load(&job.needs_repair);
    if (job.only_repairs)
        run(&job, 1, threads);
}
