/* Pooling and an average's gradient, one piece of a row of the result at a time. The rows that it
 * draws on are first combined into one line, and then the windows of that line. */
#include <math.h>

#include "cpu/kernels/pooling.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/pooling/axes.h"
#include "cpu/pooling/max_gradient.h"
#include "cpu/step.h"

enum { DEPTH, HEIGHT, WIDTH };
/* A piece's windows start within PIECE elements, and MOST_SPAN elements of each are taken at once.
 */
enum { PIECE = 2048, MOST_SPAN = 16 * PIECE, LINE = 2 * PIECE + MOST_SPAN + FH_POOL_SLACK };

struct scratch {
    float line[LINE], gradients[LINE], divisors[LINE], results[PIECE + FH_POOL_SLACK];
    int32_t line_indices[LINE], result_indices[PIECE + FH_POOL_SLACK];
    /* The windows along the last axis that `divisors` and `adaptive` describe. */
    struct fh_pool_run listed, adaptive[LINE];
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

/* One row after another has the same windows, so they are seldom listed again. */
static void list_windows(const struct piece *piece, struct fh_pool_run windows)
{
    const struct fh_pool_axis *axis = &piece->job->axes[WIDTH];
    struct scratch *scratch = piece->scratch;
    if (scratch->listed.first == windows.first && scratch->listed.count == windows.count)
        return;
    scratch->listed = windows;
    for (int64_t i = 0; i < windows.count; i++)
        if (axis->is_adaptive) {
            scratch->adaptive[i] = fh_window_at(axis, windows.first + i);
            scratch->divisors[i] = (float)scratch->adaptive[i].count;
        } else {
            scratch->divisors[i] = fh_divisor_at(piece->job->pooling, axis, windows.first + i);
        }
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

/* The share of each window's gradient that goes to each of its elements. */
static const float *find_shares(const struct piece *piece, struct fh_pool_run windows)
{
    struct scratch *scratch = piece->scratch;
    if (windows.count > 0) {
        list_windows(piece, windows);
        combine_rows(piece, windows, (struct fh_pool_buffer){scratch->gradients, NULL});
        piece->job->kernels->divide(scratch->gradients, scratch->divisors, 1, windows.count);
    }
    return scratch->gradients;
}

/* Each window's share goes where the window starts, with zeros between. The image's gradient is
 * then a sum over windows of stride 1. */
static void read_gradients(const struct piece *piece, int64_t start, int64_t length)
{
    const struct fh_pool_axis *axis = &piece->job->axes[WIDTH];
    struct fh_pool_run windows = fh_windows_from(axis, start, start + length);
    float *line = piece->scratch->line;
    memset(line, 0, (size_t)length * sizeof *line);
    const float *shares = find_shares(piece, windows);
    for (int64_t i = 0; i < windows.count; i++)
        line[(windows.first + i) * axis->stride - axis->padding - start] = shares[i];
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
    int64_t start =
        piece->position[WIDTH] * windows.stride - (is_gradient ? axis->kernel - 1 : axis->padding);
    if (axis->kernel * axis->dilation > MOST_SPAN)
        windows.taps = fh_max(1, MOST_SPAN / axis->dilation);
    for (int64_t left = axis->kernel; left > 0; left -= windows.taps, windows.is_first = false) {
        windows.taps = fh_min(windows.taps, left);
        (is_gradient ? read_gradients : read_image)(piece, start,
                                                    (windows.count - 1) * windows.stride +
                                                        (windows.taps - 1) * windows.dilation + 1);
        combine_windows(piece, windows);
        start += windows.taps * windows.dilation;
    }
}

static float sum_of(const float *terms, int64_t count)
{
    enum { LANES = 16 };
    float sum = 0;
    if (count >= 2 * LANES) {
        float lanes[LANES] = {0};
        for (; count >= LANES; count -= LANES, terms += LANES)
            for (int i = 0; i < LANES; i++)
                lanes[i] += terms[i];
        for (int i = 0; i < LANES; i++)
            sum += lanes[i];
    }
    for (int64_t i = 0; i < count; i++)
        sum += terms[i];
    return sum;
}

static void pool_adaptively(const struct piece *piece)
{
    struct scratch *scratch = piece->scratch;
    const float *line = scratch->line;
    const int32_t *indices = scratch->line_indices;
    const struct fh_pool_run *runs = scratch->adaptive, *last = &runs[piece->count - 1];
    list_windows(piece, (struct fh_pool_run){piece->position[WIDTH], piece->count});
    combine_rows(piece, (struct fh_pool_run){runs->first, last->first + last->count - runs->first},
                 line_from(scratch, 0));
    for (int64_t i = 0; i < piece->count; i++) {
        int64_t best = runs[i].first - runs->first, end = best + runs[i].count;
        if (!piece->job->pooling->is_max) {
            scratch->results[i] = sum_of(line + best, runs[i].count);
            continue;
        }
        for (int64_t j = best + 1; j < end; j++)
            best = FH_IS_NEW_MAX(line[j], indices[j], line[best], indices[best]) ? j : best;
        scratch->results[i] = line[best];
        scratch->result_indices[i] = indices[best];
    }
}

static void spread_adaptively(const struct piece *piece)
{
    const struct fh_pool_axis *axis = &piece->job->axes[WIDTH];
    struct scratch *scratch = piece->scratch;
    int64_t start = piece->position[WIDTH], end = start + piece->count;
    struct fh_pool_run windows = fh_windows_over(axis, start, end);
    memset(scratch->results, 0, (size_t)piece->count * sizeof(float));
    const float *shares = find_shares(piece, windows);
    for (int64_t i = 0; i < windows.count; i++) {
        struct fh_pool_run run = scratch->adaptive[i];
        float share = shares[i];
        for (int64_t j = fh_max(start, run.first); j < fh_min(end, run.first + run.count); j++)
            scratch->results[j - start] += share;
    }
}

static void pool_columns(const struct piece *piece)
{
    if (!piece->job->axes[WIDTH].is_adaptive)
        pool_evenly(piece);
    else if (piece->job->pooling->is_gradient)
        spread_adaptively(piece);
    else
        pool_adaptively(piece);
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
    list_windows(piece, (struct fh_pool_run){piece->position[WIDTH], piece->count});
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
    return job->pooling->is_gradient ? fh_windows_over(&job->axes[axis], position, position + 1)
                                     : fh_window_at(&job->axes[axis], position);
}

/* Neighbouring rows of a gradient often draw on the same windows, and are then equal. */
static void make_piece(struct piece *piece, bool follows_its_neighbour)
{
    const struct job *job = piece->job;
    struct fh_pool_run rows = sources_of(job, HEIGHT, piece->position[HEIGHT]);
    bool is_made = follows_its_neighbour && job->pooling->is_gradient &&
                   memcmp(&rows, &piece->sources[HEIGHT], sizeof rows) == 0;
    piece->sources[HEIGHT] = rows;
    if (job->pooling->is_max)
        pool_columns(piece);
    else if (!is_made)
        average(piece);
    job->kernels->store(&(struct fh_pool_row){start_of(piece, 0), fh_step_output(job->step)->dtype,
                                              job->axes[WIDTH].strides[0], piece->count},
                        piece->scratch->results);
    if (job->step->operands[FH_POOL_INDICES].access)
        store_indices(piece);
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
    piece.scratch->listed.count = 0;
    for (int64_t i = begin; i < end;) {
        int64_t row = i % job->rows, *position = piece.position;
        move_to_plane(&piece, row / plane_rows);
        position[DEPTH] = row % plane_rows / job->sizes[HEIGHT];
        position[HEIGHT] = row % job->sizes[HEIGHT];
        position[WIDTH] = i / job->rows * job->piece_length;
        piece.count = fh_min(job->piece_length, job->sizes[WIDTH] - position[WIDTH]);
        piece.sources[DEPTH] = sources_of(job, DEPTH, position[DEPTH]);
        for (int64_t first = i; position[HEIGHT] < job->sizes[HEIGHT] && i < end;
             position[HEIGHT]++, i++)
            make_piece(&piece, i > first);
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
    if (step->pooling.is_max && step->pooling.is_gradient)
        return fh_make_max_gradient(step, fh_threads_for(cost(step)), fault);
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

/* The mean of a whole image is better as a reduction. The decomposition's table for an adaptive
 * axis is about as long as the axis, so it can have the longest windows. */
static bool takes(const struct fh_step *step)
{
    const struct fh_pooling *pooling = &step->pooling;
    const struct fh_view *input = &step->operands[FH_POOL_INPUT].view;
    struct fh_pool_axis axes[FH_SPATIAL_AXES];
    if (input->count == 0 || !fh_dtype_in(input->dtype, FH_FLT) ||
        !fh_dtype_in(fh_step_output(step)->dtype, FH_FLT))
        return false;
    if (pooling->is_max && pooling->is_gradient)
        return fh_takes_max_gradient(step);
    fh_find_pool_axes(step, axes);
    const struct fh_pool_axis *width = &axes[WIDTH];
    /* The line has room for the padding, which would then be most of the work. */
    if ((width->kernel - 1) * width->dilation > 4 * width->inputs + FH_POOL_SLACK)
        return false;
    if (width->is_adaptive)
        return width->kernel < MOST_SPAN && width->outputs / width->inputs < MOST_SPAN;
    return pooling->is_max || !pooling->is_adaptive ||
           axes[DEPTH].outputs * axes[HEIGHT].outputs * width->outputs > 1;
}

const struct fh_cpu_step fh_cpu_pooling_step = {.run_or_fault = pool, .cost = cost, .takes = takes};
