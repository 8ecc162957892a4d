/* Convolutions: a thread makes a block of places and channels in its scratch memory. No choice here
 * changes a bit. */
#include "cpu/kernels/convolution.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"

enum { MOST_ROWS = 768, ROW_UNIT = 48, MOST_COLUMNS = 64, MOST_TERMS = FH_MOST_CONVOLVED_TERMS };

/* Each list has the offsets in the output or the weights, and then those in the input. */
struct room {
    float totals[MOST_ROWS * MOST_COLUMNS], panel[MOST_TERMS * MOST_COLUMNS], bias[MOST_COLUMNS];
    int64_t rows[2][MOST_ROWS], terms[2][MOST_TERMS];
};

_Static_assert(sizeof(struct room) <= FH_SCRATCH_BYTES, "a block fits the scratch memory");

/* The groups, or the channels of one. Strides are in bytes, for each operand. */
struct direction {
    int64_t size;
    int64_t strides[FH_FILTER_BIAS + 1];
};

struct job {
    const struct fh_step *step;
    const struct fh_convolution_kernels *kernels;
    const char *origin;
    struct direction columns, batch;
    bool has_own_columns;
    int64_t rows, terms;
    int64_t block_rows, block_columns, down, across;
};

static void list_offsets(int64_t *own, int64_t *read, const struct fh_layout *layout, int64_t first,
                         int count)
{
    int64_t places[FH_MAX_RANK] = {0}, own_offset = fh_offset_at(layout, 0, first),
            read_offset = fh_offset_at(layout, 1, first);
    for (int axis = 0; axis < layout->rank; first /= layout->dims[axis++])
        places[axis] = first % layout->dims[axis];
    for (int i = 0; i < count; i++) {
        own[i] = own_offset;
        read[i] = read_offset;
        int axis = 0;
        for (; axis < layout->rank - 1 && places[axis] == layout->dims[axis] - 1; axis++) {
            own_offset -= places[axis] * layout->stride_bytes[0][axis];
            read_offset -= places[axis] * layout->stride_bytes[1][axis];
            places[axis] = 0;
        }
        places[axis]++;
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

static void end_panel(const struct job *job, const struct block *block, int64_t column,
                      const float *totals, struct room *room)
{
    struct fh_listed_columns out = panel_of(job, block, 0, column, room->rows[0], block->rows);
    memset(room->bias, 0, sizeof room->bias);
    if (job->step->operand_count > FH_FILTER_BIAS) {
        struct fh_listed_columns bias =
            panel_of(job, block, FH_FILTER_BIAS, column, &(int64_t){0}, 1);
        job->kernels->pack(room->bias, &bias);
    }
    job->kernels->end(&out, totals, room->bias);
}

static void make_block(const struct job *job, const struct block *block, struct room *room)
{
    int64_t section = fh_convolution_section(job->terms), width = job->kernels->panel_columns;
    for (int64_t start = 0; start < job->terms; start += section) {
        int terms = (int)fh_min(section, job->terms - start);
        float *totals = room->totals;
        list_offsets(room->terms[0], room->terms[1], &job->step->layouts[FH_TERMS], start, terms);
        for (int64_t column = block->columns.begin; column < block->columns.end; column += width) {
            struct fh_listed_columns weights =
                panel_of(job, block, FH_FILTERS, column, room->terms[0], terms);
            struct fh_windows windows = {job->origin +
                                             offset_of(job, FH_CONVOLVED, block->number, column),
                                         room->rows[1],
                                         room->terms[1],
                                         block->rows,
                                         terms,
                                         weights.columns,
                                         job->has_own_columns};
            job->kernels->pack(room->panel, &weights);
            job->kernels->add(totals, start == 0, &windows, room->panel);
            if (start + terms == job->terms)
                end_panel(job, block, column, totals, room);
            /* A sum of one section needs no place of its own. */
            totals += terms < job->terms ? job->block_rows * width : 0;
        }
    }
}

static void make_blocks(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct room *room = (struct room *)fh_borrow_scratch();
    for (int64_t i = begin; i < end; i++) {
        int64_t row = i / job->across % job->down * job->block_rows,
                column = i % job->across * job->block_columns;
        struct block block = {i / job->across / job->down,
                              {column, fh_min(column + job->block_columns, job->columns.size)},
                              (int)fh_min(job->block_rows, job->rows - row)};
        if (i == begin || column == 0)
            list_offsets(room->rows[0], room->rows[1], &job->step->layouts[FH_PLACES], row,
                         block.rows);
        for (int spare = block.rows; spare % FH_CONVOLVED_ROWS != 0; spare++)
            room->rows[1][spare] = room->rows[1][0];
        make_block(job, &block, room);
    }
    fh_return_scratch((char *)room);
}

static struct direction direction_of(const struct fh_step *step, int axis)
{
    struct direction direction = {fh_step_output(step)->dims[axis], {0}};
    for (int i = 0; i < step->operand_count && direction.size > 1; i++) {
        const struct fh_view *view = &step->operands[i].view;
        if (i != FH_CONVOLVED || axis == FH_GROUP_AXIS)
            direction.strides[i] = view->strides[i == FH_FILTERS ? axis - 1 : axis] * view->width;
    }
    return direction;
}

/* Each block packs its weights, so the columns are cut first, until every thread has about as many.
 * Returns how many there are. */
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
    return fh_cost_of(fh_step_count(step), fh_layout_count(&step->layouts[FH_TERMS]) + 4);
}

static void convolve(const struct fh_step *step)
{
    struct direction groups = direction_of(step, FH_GROUP_AXIS),
                     channels = direction_of(step, FH_CHANNEL_AXIS);
    bool is_across = groups.strides[FH_CONVOLVED] == sizeof(float) && groups.size > channels.size;
    struct job job = {step,
                      fh_machine.kernels->convolutions,
                      fh_convolution_origin(&step->convolution, &step->operands[FH_CONVOLVED].view,
                                            &step->operands[FH_FILTERS].view),
                      is_across ? groups : channels,
                      is_across ? channels : groups,
                      is_across,
                      fh_layout_count(&step->layouts[FH_PLACES]),
                      .terms = fh_layout_count(&step->layouts[FH_TERMS])};
    int threads = fh_threads_for(cost(step));
    fh_parallel_for(cut_blocks(&job, threads), threads, make_blocks, &job);
}

const struct fh_cpu_step fh_cpu_convolve_step = {convolve, .cost = cost};
