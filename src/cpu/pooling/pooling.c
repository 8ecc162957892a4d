/* Pooling and an average's gradient, one piece of a row of the result at a time. The rows that it
 * draws on are first combined into one line, and then the windows of that line. */
#include <math.h>

#include "cpu/kernels/pooling.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/pooling/axes.h"
#include "cpu/step.h"

enum { DEPTH, HEIGHT, WIDTH };
/* A piece's windows start within PIECE elements, and MOST_SPAN elements of each are taken at once. */
enum { PIECE = 2048, MOST_SPAN = 16 * PIECE, LINE = 2 * PIECE + MOST_SPAN + FH_POOL_SLACK };

struct scratch {
    float line[LINE], gradients[LINE], results[PIECE + FH_POOL_SLACK],
        divisors[PIECE + FH_POOL_SLACK];
    int32_t line_indices[LINE], result_indices[PIECE + FH_POOL_SLACK];
    struct fh_pool_run adaptive[PIECE];
};

_Static_assert(sizeof(struct scratch) <= FH_SCRATCH_BYTES, "a piece fits the scratch memory");

struct job {
    const struct fh_step *step;
    const struct fh_pooling *pooling;
    const struct fh_pooling_kernels *kernels;
    struct fh_pool_axis axes[FH_SPATIAL_AXES];
    int64_t sizes[FH_SPATIAL_AXES]; /* of the result */
    int64_t rows, piece_length;
};

struct piece {
    const struct job *job;
    struct scratch *scratch;
    char *planes[FH_POOL_INDICES + 1];
    int64_t position[FH_SPATIAL_AXES], count;
    struct fh_pool_run sources[WIDTH]; /* the rows that it draws on */
    float scale;                       /* of an average's terms */
};

static struct fh_pool_buffer line_from(struct scratch *scratch, int64_t start)
{
    return (struct fh_pool_buffer){scratch->line + start, scratch->line_indices + start};
}

/* Combines some columns of the piece's source rows. */
static void combine_rows(const struct piece *piece, struct fh_pool_run columns,
                         struct fh_pool_buffer to)
{
    const struct job *job = piece->job;
    const struct fh_pool_axis *axes = job->axes;
    struct fh_pool_row row = {NULL, job->step->operands[FH_POOL_INPUT].view.dtype,
                              axes[WIDTH].strides[FH_POOL_INPUT], columns.count};
    if (piece->sources[DEPTH].count == 0 || piece->sources[HEIGHT].count == 0)
        memset(to.values, 0, (size_t)columns.count * sizeof(float));
    for (int64_t i = 0; i < piece->sources[DEPTH].count; i++)
        for (int64_t j = 0; j < piece->sources[HEIGHT].count; j++) {
            int64_t z = piece->sources[DEPTH].first + i * axes[DEPTH].dilation,
                    y = piece->sources[HEIGHT].first + j * axes[HEIGHT].dilation,
                    index = (z * axes[HEIGHT].inputs + y) * axes[WIDTH].inputs + columns.first;
            float weight = piece->scale;
            row.data = piece->planes[FH_POOL_INPUT] + z * axes[DEPTH].strides[FH_POOL_INPUT] +
                       y * axes[HEIGHT].strides[FH_POOL_INPUT] + columns.first * row.stride;
            if (job->pooling->is_gradient)
                weight /= fh_divisor_at(job->pooling, &axes[DEPTH], z) *
                          fh_divisor_at(job->pooling, &axes[HEIGHT], y);
            if (job->pooling->is_max)
                job->kernels->max_row(to, &row, (int32_t)index, i + j == 0);
            else
                job->kernels->add_row(to.values, &row, weight, i + j == 0);
        }
}

/* Padding never wins: it even loses a tie with an element that is -inf. */
static void pad_line(const struct piece *piece, int64_t begin, int64_t end)
{
    for (int64_t i = begin; i < end; i++) {
        piece->scratch->line[i] = piece->job->pooling->is_max ? -INFINITY : 0;
        piece->scratch->line_indices[i] = INT32_MAX;
    }
}

/* Fills the line with the image's columns from `start` on, and padding beside them. */
static void read_image(const struct piece *piece, int64_t start, int64_t length)
{
    int64_t before = fh_min(length, fh_max(0, -start)),
            end = fh_max(before, fh_min(length, piece->job->axes[WIDTH].inputs - start));
    if (before < end)
        combine_rows(piece, (struct fh_pool_run){start + before, end - before},
                     line_from(piece->scratch, before));
    pad_line(piece, 0, before);
    pad_line(piece, end, length);
}

/* Each window's share of its gradient goes where the window starts, with zeros between. The
 * image's gradient is then a sum over windows of stride 1. */
static void read_gradients(const struct piece *piece, int64_t start, int64_t length)
{
    const struct fh_pool_axis axis = piece->job->axes[WIDTH];
    struct scratch *scratch = piece->scratch;
    struct fh_pool_run windows = fh_windows_from(&axis, start, start + length);
    memset(scratch->line, 0, (size_t)length * sizeof(float));
    if (windows.count > 0)
        combine_rows(piece, windows, (struct fh_pool_buffer){scratch->gradients, NULL});
    for (int64_t i = 0, output = windows.first; i < windows.count; i++, output++)
        scratch->line[output * axis.stride - axis.padding - start] =
            scratch->gradients[i] / fh_divisor_at(piece->job->pooling, &axis, output);
}

/* Windows that overlap much are halved again and again, by combining each element of the line with
 * its neighbour. So the time grows only with the logarithm of their size. */
static void combine_windows(const struct piece *piece, struct fh_pool_windows windows)
{
    const struct job *job = piece->job;
    struct scratch *scratch = piece->scratch;
    struct fh_pool_buffer results = {scratch->results, scratch->result_indices};
    __auto_type combine =
        job->pooling->is_max ? job->kernels->max_windows : job->kernels->add_windows;
    int64_t start = 0;
    for (; windows.taps > 4 * windows.stride + 2; windows.taps /= 2, windows.dilation *= 2) {
        if (windows.taps % 2 != 0) {
            struct fh_pool_windows odd = windows;
            odd.taps = 1;
            combine(results, line_from(scratch, start), &odd);
            start += windows.dilation;
            windows.is_first = false;
            windows.taps--;
        }
        struct fh_pool_windows pairs = {(windows.count - 1) * windows.stride +
                                            (windows.taps - 2) * windows.dilation + 1,
                                        1, 2, windows.dilation, true};
        combine(line_from(scratch, start), line_from(scratch, start), &pairs);
    }
    combine(results, line_from(scratch, start), &windows);
}

static void pool_evenly(const struct piece *piece)
{
    const struct fh_pool_axis *axis = &piece->job->axes[WIDTH];
    bool is_gradient = piece->job->pooling->is_gradient;
    struct fh_pool_windows windows = {piece->count, is_gradient ? 1 : axis->stride, axis->kernel,
                                      axis->dilation, true};
    int64_t start = piece->position[WIDTH] * windows.stride -
                    (is_gradient ? axis->kernel - 1 : axis->padding);
    if (axis->kernel * axis->dilation > MOST_SPAN)
        windows.taps = fh_max(1, MOST_SPAN / axis->dilation);
    for (int64_t left = axis->kernel; left > 0; left -= windows.taps, windows.is_first = false) {
        windows.taps = fh_min(windows.taps, left);
        (is_gradient ? read_gradients : read_image)(
            piece, start,
            (windows.count - 1) * windows.stride + (windows.taps - 1) * windows.dilation + 1);
        combine_windows(piece, windows);
        start += windows.taps * windows.dilation;
    }
}

static void pool_adaptively(const struct piece *piece)
{
    const struct job *job = piece->job;
    struct scratch *scratch = piece->scratch;
    const float *line = scratch->line;
    const int32_t *indices = scratch->line_indices;
    const struct fh_pool_run *runs = scratch->adaptive, *last = &runs[piece->count - 1];
    struct fh_pool_run columns = {runs->first, last->first + last->count - runs->first};
    combine_rows(piece, columns, line_from(scratch, 0));
    if (job->pooling->is_gradient)
        job->kernels->divide(scratch->line, scratch->gradients, 1, columns.count);
    for (int64_t i = 0; i < piece->count; i++) {
        int64_t best = runs[i].first - columns.first, end = best + runs[i].count;
        if (job->pooling->is_max) {
            for (int64_t j = best + 1; j < end; j++)
                best = FH_IS_NEW_MAX(line[j], indices[j], line[best], indices[best]) ? j : best;
            scratch->results[i] = line[best];
            scratch->result_indices[i] = indices[best];
        } else {
            double sum = 0;
            for (int64_t j = best; j < end; j++)
                sum += line[j];
            scratch->results[i] = (float)sum;
        }
    }
}

static void pool_columns(const struct piece *piece)
{
    (piece->job->axes[WIDTH].is_adaptive ? pool_adaptively : pool_evenly)(piece);
}

static void average(struct piece *piece)
{
    const struct job *job = piece->job;
    struct scratch *scratch = piece->scratch;
    float divisor = job->pooling->divisor != 0 ? (float)job->pooling->divisor : 1;
    piece->scale = job->pooling->is_gradient ? 1 / divisor : 1;
    pool_columns(piece);
    if (job->pooling->is_gradient)
        return;
    for (int i = DEPTH; i < WIDTH; i++)
        divisor *= fh_divisor_at(job->pooling, &job->axes[i], piece->position[i]);
    if (job->kernels->divide(scratch->results, scratch->divisors, divisor, piece->count))
        return;
    /* A sum may have overflowed though its mean is finite. Only such sums are made again. */
    float means[PIECE];
    memcpy(means, scratch->results, (size_t)piece->count * sizeof(float));
    piece->scale = 0x1p-64F;
    pool_columns(piece);
    job->kernels->divide(scratch->results, scratch->divisors, divisor * piece->scale, piece->count);
    for (int64_t i = 0; i < piece->count; i++)
        scratch->results[i] = isfinite(means[i]) ? means[i] : scratch->results[i];
}

static char *start_of(const struct piece *piece, int operand)
{
    char *start = piece->planes[operand];
    for (int i = 0; i < FH_SPATIAL_AXES; i++)
        start += piece->position[i] * piece->job->axes[i].strides[operand];
    return start;
}

static void store_indices(const struct piece *piece)
{
    const int32_t *indices = piece->scratch->result_indices;
    int64_t stride = piece->job->axes[WIDTH].strides[FH_POOL_INDICES], count = piece->count;
    char *to = start_of(piece, FH_POOL_INDICES);
    if (piece->job->step->operands[FH_POOL_INDICES].view.dtype == ACL_INT64)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * stride, &(int64_t){indices[i]}, sizeof(int64_t));
    else if (stride == sizeof *indices)
        memcpy(to, indices, (size_t)count * sizeof *indices);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * stride, &indices[i], sizeof *indices);
}

static struct fh_pool_run sources_of(const struct job *job, int axis, int64_t position)
{
    return job->pooling->is_gradient ? fh_windows_over(&job->axes[axis], position)
                                     : fh_window_at(&job->axes[axis], position);
}

static void make_piece(struct piece *piece)
{
    const struct job *job = piece->job;
    for (int i = DEPTH; i < WIDTH; i++)
        piece->sources[i] = sources_of(job, i, piece->position[i]);
    if (job->pooling->is_max)
        pool_columns(piece);
    else
        average(piece);
    job->kernels->store(&(struct fh_pool_row){start_of(piece, 0), fh_step_output(job->step)->dtype,
                                              job->axes[WIDTH].strides[0], piece->count},
                        piece->scratch->results);
    if (job->step->operands[FH_POOL_INDICES].access)
        store_indices(piece);
}

/* Makes the tables that serve the same columns of every row. */
static void move_to_columns(struct piece *piece, int64_t first)
{
    const struct job *job = piece->job;
    const struct fh_pool_axis *axis = &job->axes[WIDTH];
    struct scratch *scratch = piece->scratch;
    piece->position[WIDTH] = first;
    piece->count = fh_min(job->piece_length, job->sizes[WIDTH] - first);
    for (int64_t i = 0; axis->is_adaptive && i < piece->count; i++)
        scratch->adaptive[i] = sources_of(job, WIDTH, first + i);
    if (job->pooling->is_gradient && axis->is_adaptive) {
        struct fh_pool_run last = scratch->adaptive[piece->count - 1];
        for (int64_t start = scratch->adaptive->first, i = start; i < last.first + last.count; i++)
            scratch->gradients[i - start] = fh_divisor_at(job->pooling, axis, i);
    } else if (!job->pooling->is_gradient && !job->pooling->is_max) {
        for (int64_t i = 0; i < piece->count; i++)
            scratch->divisors[i] = fh_divisor_at(job->pooling, axis, first + i);
    }
}

static void move_to_plane(struct piece *piece, int64_t plane)
{
    const struct fh_step *step = piece->job->step;
    const struct fh_view *out = fh_step_output(step);
    int count = step->operands[FH_POOL_INDICES].access ? FH_POOL_INDICES + 1 : FH_POOL_INDICES;
    for (int i = 0; i < count; i++)
        piece->planes[i] = fh_view_data(&step->operands[i].view);
    for (int axis = out->rank - step->pooling.window.rank - 1; axis >= 0; axis--) {
        for (int i = 0; i < count; i++) {
            const struct fh_view *view = &step->operands[i].view;
            piece->planes[i] += plane % out->dims[axis] * view->strides[axis] * view->width;
        }
        plane /= out->dims[axis];
    }
}

static void make_pieces(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct piece piece = {job, .scratch = (struct scratch *)fh_borrow_scratch()};
    int64_t plane_rows = job->sizes[DEPTH] * job->sizes[HEIGHT];
    for (int64_t i = begin; i < end;) {
        int64_t row = i % job->rows;
        if (i == begin || row == 0)
            move_to_columns(&piece, i / job->rows * job->piece_length);
        move_to_plane(&piece, row / plane_rows);
        piece.position[DEPTH] = row % plane_rows / job->sizes[HEIGHT];
        piece.position[HEIGHT] = row % job->sizes[HEIGHT];
        for (; piece.position[HEIGHT] < job->sizes[HEIGHT] && i < end; piece.position[HEIGHT]++, i++)
            make_piece(&piece);
    }
    fh_return_scratch((char *)piece.scratch);
}

static int64_t cost(const struct fh_step *step)
{
    const struct fh_sliding_window *window = &step->pooling.window;
    int64_t total = fh_cost_of(fh_step_count(step), FH_LIBRARY_COST);
    for (int i = 0; i < window->rank - 1 && !step->pooling.is_adaptive; i++)
        total = fh_cost_of(total, fh_divide_up(window->kernel[i], 4));
    return total + fh_cost_of(step->operands[FH_POOL_INPUT].view.count, FH_STRIDED_COST);
}

static bool pool(const struct fh_step *step, struct fh_fault *fault)
{
    (void)fault; /* only a maximum's gradient has indices to check */
    struct job job = {step, &step->pooling, .kernels = fh_machine.kernels->pooling};
    fh_find_pool_axes(step, job.axes);
    for (int i = 0; i < FH_SPATIAL_AXES; i++)
        job.sizes[i] = step->pooling.is_gradient ? job.axes[i].inputs : job.axes[i].outputs;
    const struct fh_pool_axis *width = &job.axes[WIDTH];
    int64_t stride = !step->pooling.is_gradient ? width->stride
                     : width->is_adaptive       ? fh_divide_up(width->outputs, width->inputs)
                                                : 1;
    job.piece_length = fh_max(1, PIECE / stride);
    job.rows = fh_step_count(step) / job.sizes[WIDTH];
    fh_parallel_for(job.rows * fh_divide_up(job.sizes[WIDTH], job.piece_length),
                    fh_threads_for(cost(step)), make_pieces, &job);
    return true;
}

/* A maximum's gradient is a scatter, and the mean of a whole image a reduction. Those steps are as
 * fast, and the table of an adaptive axis is no larger than the axis. */
static bool takes(const struct fh_step *step)
{
    const struct fh_pooling *pooling = &step->pooling;
    const struct fh_view *input = &step->operands[FH_POOL_INPUT].view;
    struct fh_pool_axis axes[FH_SPATIAL_AXES];
    if ((pooling->is_max && pooling->is_gradient) || input->count == 0 ||
        !fh_dtype_in(input->dtype, FH_FLT) || !fh_dtype_in(fh_step_output(step)->dtype, FH_FLT))
        return false;
    fh_find_pool_axes(step, axes);
    const struct fh_pool_axis *width = &axes[WIDTH];
    if (width->is_adaptive)
        return width->kernel < MOST_SPAN && width->outputs / width->inputs < MOST_SPAN;
    return pooling->is_max || !pooling->is_adaptive ||
           axes[DEPTH].outputs * axes[HEIGHT].outputs * width->outputs > 1;
}

const struct fh_cpu_step fh_cpu_pooling_step = {.run_or_fault = pool, .cost = cost, .takes = takes};
