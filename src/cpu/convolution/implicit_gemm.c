/* Convolution as an implicit GEMM. A thread makes a block of output positions (rows) by channels
 * (columns) in its scratch memory. No choice of block sizes changes a bit of the result. */
#include "cpu/kernels/convolution.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"

enum {
    MOST_ROWS = FH_CONV_MOST_ROWS,
    ROW_UNIT = 48,
    MOST_COLUMNS = 64,
    MAX_K_BLOCK = FH_CONV_MAX_K_BLOCK
};

/* Each pair of lists has the offsets in the output or the weights, and then those in the input. */
struct scratch {
    float accumulators[MOST_ROWS * MOST_COLUMNS], panel[MAX_K_BLOCK * MOST_COLUMNS],
        bias[MOST_COLUMNS];
    int64_t rows[2][MOST_ROWS], k_offsets[2][MAX_K_BLOCK];
};

_Static_assert(sizeof(struct scratch) <= FH_SCRATCH_BYTES, "a block fits the scratch memory");

/* The groups, or the channels of one. Strides are in bytes, for each operand. */
struct direction {
    int64_t size;
    int64_t strides[FH_CONV_BIAS + 1];
};

struct job {
    const struct fh_step *step;
    const struct fh_convolution_kernels *kernels;
    const char *origin;
    struct direction columns, batch;
    bool has_own_columns;
    int64_t rows, k;
    int64_t block_rows, block_columns, down, across;
};

static void list_offsets(int64_t *own, int64_t *read, const struct fh_layout *layout, int64_t first,
                         int count)
{
    int64_t position[FH_MAX_RANK] = {0}, own_offset = fh_offset_at(layout, 0, first),
            read_offset = fh_offset_at(layout, 1, first);
    for (int axis = 0; axis < layout->rank; first /= layout->dims[axis++])
        position[axis] = first % layout->dims[axis];
    for (int i = 0; i < count; i++) {
        own[i] = own_offset;
        read[i] = read_offset;
        int axis = 0;
        for (; axis < layout->rank - 1 && position[axis] == layout->dims[axis] - 1; axis++) {
            own_offset -= position[axis] * layout->stride_bytes[0][axis];
            read_offset -= position[axis] * layout->stride_bytes[1][axis];
            position[axis] = 0;
        }
        position[axis]++;
        own_offset += layout->stride_bytes[0][axis];
        read_offset += layout->stride_bytes[1][axis];
    }
}

struct block {
    int64_t number; /* in the batch */
    struct fh_range columns;
    int rows;
};

static int64_t offset_of(const struct job *job, int operand, int64_t number, int64_t column)
{
    return number * job->batch.strides[operand] + column * job->columns.strides[operand];
}

static struct fh_listed_columns panel_of(const struct job *job, const struct block *block,
                                         int operand, int64_t column, const int64_t *offsets,
                                         int count)
{
    const struct fh_view *view = &job->step->operands[operand].view;
    return (struct fh_listed_columns){
        fh_view_data(view) + offset_of(job, operand, block->number, column),
        view->dtype,
        (int)fh_min(job->kernels->panel_columns, block->columns.end - column),
        job->columns.strides[operand],
        offsets,
        count};
}

static void store_panel(const struct job *job, const struct block *block, int64_t column,
                        const float *accumulators, struct scratch *scratch)
{
    struct fh_listed_columns out = panel_of(job, block, 0, column, scratch->rows[0], block->rows);
    memset(scratch->bias, 0, sizeof scratch->bias);
    if (job->step->operand_count > FH_CONV_BIAS) {
        struct fh_listed_columns bias =
            panel_of(job, block, FH_CONV_BIAS, column, &(int64_t){0}, 1);
        job->kernels->pack(scratch->bias, &bias);
    }
    job->kernels->epilogue(&out, accumulators, scratch->bias);
}

static void make_block(const struct job *job, const struct block *block, struct scratch *scratch)
{
    int64_t k_block = fh_conv_k_block(job->k), width = job->kernels->panel_columns;
    for (int64_t start = 0; start < job->k; start += k_block) {
        int k_count = (int)fh_min(k_block, job->k - start);
        float *accumulators = scratch->accumulators;
        list_offsets(scratch->k_offsets[0], scratch->k_offsets[1], &job->step->layouts[FH_CONV_K],
                     start, k_count);
        for (int64_t column = block->columns.begin; column < block->columns.end; column += width) {
            struct fh_listed_columns weights =
                panel_of(job, block, FH_CONV_WEIGHT, column, scratch->k_offsets[0], k_count);
            struct fh_windows windows = {job->origin +
                                             offset_of(job, FH_CONV_INPUT, block->number, column),
                                         scratch->rows[1],
                                         scratch->k_offsets[1],
                                         block->rows,
                                         k_count,
                                         weights.columns,
                                         job->has_own_columns};
            job->kernels->pack(scratch->panel, &weights);
            job->kernels->add(accumulators, start == 0, &windows, scratch->panel);
            if (start + k_count == job->k)
                store_panel(job, block, column, accumulators, scratch);
            /* With one K block, every panel can use the same accumulators. */
            accumulators += k_count < job->k ? job->block_rows * width : 0;
        }
    }
}

static void make_blocks(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct scratch *scratch = (struct scratch *)fh_borrow_scratch();
    for (int64_t i = begin; i < end; i++) {
        int64_t row = i / job->across % job->down * job->block_rows,
                column = i % job->across * job->block_columns;
        struct block block = {i / job->across / job->down,
                              {column, fh_min(column + job->block_columns, job->columns.size)},
                              (int)fh_min(job->block_rows, job->rows - row)};
        if (i == begin || column == 0)
            list_offsets(scratch->rows[0], scratch->rows[1], &job->step->layouts[FH_CONV_M], row,
                         block.rows);
        for (int spare = block.rows; spare % FH_CONV_TILE_ROWS != 0; spare++)
            scratch->rows[1][spare] = scratch->rows[1][0];
        make_block(job, &block, scratch);
    }
    fh_return_scratch((char *)scratch);
}

static struct direction direction_of(const struct fh_step *step, int axis)
{
    struct direction direction = {fh_step_output(step)->dims[axis], {0}};
    for (int i = 0; i < step->operand_count && direction.size > 1; i++) {
        const struct fh_view *view = &step->operands[i].view;
        if (i != FH_CONV_INPUT || axis == FH_GROUP_AXIS)
            direction.strides[i] =
                view->strides[i == FH_CONV_WEIGHT ? axis - 1 : axis] * view->width;
    }
    return direction;
}

/* Cuts the output until every thread has about as many blocks, and returns their number. Each block
 * packs its own weights, so the columns are cut first. */
static int64_t cut_blocks(struct job *job, int threads)
{
    int64_t width = job->kernels->panel_columns;
    job->block_columns = MOST_COLUMNS;
    for (int64_t down = fh_divide_up(job->rows, MOST_ROWS);;) {
        job->block_rows = fh_round_up(fh_divide_up(job->rows, down), ROW_UNIT);
        job->down = fh_divide_up(job->rows, job->block_rows);
        job->across = fh_divide_up(job->columns.size, job->block_columns);
        int64_t count = job->batch.size * job->down * job->across;
        if (count % threads == 0 || count >= 16 * (threads - count % threads) ||
            (job->block_columns == width && job->block_rows <= 2 * ROW_UNIT))
            return count;
        if (job->block_columns > width)
            job->block_columns /= 2;
        else
            down++;
    }
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(fh_step_count(step), fh_layout_count(&step->layouts[FH_CONV_K]) + 4);
}

static void convolve(const struct fh_step *step)
{
    struct direction groups = direction_of(step, FH_GROUP_AXIS),
                     channels = direction_of(step, FH_CHANNEL_AXIS);
    bool is_across = groups.strides[FH_CONV_INPUT] == sizeof(float) && groups.size > channels.size;
    struct job job = {step,
                      fh_machine.kernels->convolutions,
                      fh_convolution_origin(&step->implicit_gemm,
                                            &step->operands[FH_CONV_INPUT].view,
                                            &step->operands[FH_CONV_WEIGHT].view),
                      is_across ? groups : channels,
                      is_across ? channels : groups,
                      is_across,
                      fh_layout_count(&step->layouts[FH_CONV_M]),
                      .k = fh_layout_count(&step->layouts[FH_CONV_K])};
    int threads = fh_threads_for(cost(step));
    fh_parallel_for(cut_blocks(&job, threads), threads, make_blocks, &job);
}

const struct fh_cpu_step fh_cpu_implicit_gemm_step = {convolve, .cost = cost};
