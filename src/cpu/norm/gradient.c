/* The gradients of the norms. The elements that share statistics are summed, and then read again
 * from the cache to make their gradients. The shape alone decides the order of every sum. */
#include "cpu/kernels/norm_gradient.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "math/number.h"

enum {
    CHUNK = 2048,     /* the most elements that are summed in FLOAT */
    LEAST_BAND = 32,  /* the rows whose parameters' gradients are summed in FLOAT */
    MOST_BANDS = 256, /* which bounds the workspace */
    LEAST_AREA = 8,   /* below it the decomposition's vectors, across the channels, are faster */
};

/* The input is [batch, channels, length]. Each row of a layer or RMS norm is one of the batch. */
struct job {
    const struct fh_step *step;
    const struct fh_norm_gradient_kernels *kernels;
    int64_t batch, channels, length;
    /* For a layer or RMS norm. The step's scratch has the weights, and two sums for each band. */
    int64_t band_rows, bands, padded_length;
};

static bool is_by_rows(const struct fh_step *step)
{
    return step->norm_gradient == FH_LAYER_NORM_GRADIENT ||
           step->norm_gradient == FH_RMS_NORM_GRADIENT;
}

static struct job job_of(const struct fh_step *step)
{
    const struct fh_view *x = &step->operands[FH_NORM_INPUT].view;
    struct job job = {step, .batch = 1, .channels = 1};
    if (is_by_rows(step)) {
        for (int axis = 0; axis < __builtin_ctz(step->axes); axis++)
            job.batch *= x->dims[axis];
    } else {
        job.batch = x->dims[0];
        job.channels =
            x->dims[1] * (step->norm_gradient == FH_GROUP_NORM_GRADIENT ? x->dims[2] : 1);
    }
    job.length = x->count / job.batch / job.channels;
    job.band_rows = fh_max(LEAST_BAND, fh_divide_up(job.batch, MOST_BANDS));
    job.bands = fh_divide_up(job.batch, job.band_rows);
    job.padded_length = fh_round_up(job.length, FH_GRADIENT_LANES);
    return job;
}

static bool has(const struct job *job, int operand)
{
    return job->step->operands[operand].access != 0;
}

static double element_of(const struct job *job, int operand, int64_t i, double if_absent)
{
    const struct fh_view *view = &job->step->operands[operand].view;
    if (!has(job, operand))
        return if_absent;
    return fh_load_number(view->dtype, fh_view_data(view) + i * view->width).real;
}

static void set_element(const struct job *job, int operand, int64_t i, double value)
{
    const struct fh_view *view = &job->step->operands[operand].view;
    if (has(job, operand))
        fh_store_number(view->dtype, fh_view_data(view) + i * view->width,
                        fh_double_number(value, 0));
}

/* `count` lines, one from each of the batch. */
static struct fh_gradient_lines lines_at(const struct job *job, int64_t first, int64_t count,
                                         int64_t statistic)
{
    const struct fh_operand *operands = job->step->operands;
    const struct fh_view *x = &operands[FH_NORM_INPUT].view;
    int64_t offset = first * job->length * x->width;
    return (struct fh_gradient_lines){
        fh_view_data(&operands[FH_NORM_GRAD_OUTPUT].view) + offset,
        fh_view_data(x) + offset,
        has(job, FH_NORM_GRAD_INPUT) ? fh_view_data(&operands[FH_NORM_GRAD_INPUT].view) + offset
                                     : NULL,
        x->dtype,
        job->length,
        count,
        job->channels * job->length * x->width,
        (float)element_of(job, FH_NORM_MEAN, statistic, 0),
        (float)element_of(job, FH_NORM_RSTD, statistic, 1),
        .weight = 1};
}

static struct fh_gradient_sums sums_of(const struct job *job, const struct fh_gradient_lines *lines)
{
    struct fh_gradient_sums sums = {0, 0};
    struct fh_gradient_lines chunk = *lines;
    int64_t together = lines->count == 1 ? 1 : fh_max(1, CHUNK / lines->length),
            width = job->step->operands[FH_NORM_INPUT].view.width;
    for (int64_t line = 0; line < lines->count; line += together)
        for (int64_t i = 0; i < lines->length; i += CHUNK) {
            chunk.dy = lines->dy + line * lines->pitch + i * width;
            chunk.x = lines->x + line * lines->pitch + i * width;
            chunk.length = fh_min(CHUNK, lines->length - i);
            chunk.count = fh_min(together, lines->count - line);
            if (lines->weights) {
                chunk.weights = lines->weights + i;
                chunk.weight_sums = lines->weight_sums + i;
                chunk.bias_sums = lines->bias_sums + i;
            }
            job->kernels->sum(&sums, &chunk);
        }
    return sums;
}

/* The sums are over `count` elements. */
static void apply(const struct job *job, const struct fh_gradient_lines *lines,
                  struct fh_gradient_sums sums, double count, double scale)
{
    struct fh_gradient_terms terms = {has(job, FH_NORM_MEAN) ? (float)(sums.g / count) : 0,
                                      (float)(sums.g_x_hat / count), (float)scale,
                                      job->step->norm_gradient == FH_FROZEN_BATCH_NORM_GRADIENT};
    if (lines->dx)
        job->kernels->apply(lines, &terms);
}

static float *band_sums(const struct job *job, int64_t band)
{
    return (float *)job->step->scratch + (1 + 2 * band) * job->padded_length;
}

static void make_bands(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    for (int64_t band = begin; band < end; band++) {
        float *sums = band_sums(job, band);
        memset(sums, 0, 2 * (size_t)job->padded_length * sizeof *sums);
        for (int64_t row = band * job->band_rows;
             row < fh_min(job->batch, (band + 1) * job->band_rows); row++) {
            struct fh_gradient_lines line = lines_at(job, row, 1, row);
            line.weights = (const float *)job->step->scratch;
            line.weight_sums = sums;
            line.bias_sums = sums + job->padded_length;
            apply(job, &line, sums_of(job, &line), (double)job->length, line.rstd);
        }
    }
}

/* Adds the bands' sums pairwise, for some of the parameters. */
static void add_bands(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    for (int operand = FH_NORM_GRAD_WEIGHT; operand <= FH_NORM_GRAD_BIAS; operand++) {
        float *sums = band_sums(job, 0) + (operand == FH_NORM_GRAD_BIAS ? job->padded_length : 0);
        if (!has(job, operand))
            continue;
        for (int64_t gap = 1; gap < job->bands; gap *= 2)
            for (int64_t band = 0; band + gap < job->bands; band += 2 * gap) {
                float *to = sums + 2 * band * job->padded_length;
                const float *from = to + 2 * gap * job->padded_length;
#pragma omp simd
                for (int64_t i = begin; i < end; i++)
                    to[i] += from[i];
            }
        for (int64_t i = begin; i < end; i++)
            set_element(job, operand, i, sums[i]);
    }
}

static void run_by_rows(struct job *job, int threads)
{
    float *weights = (float *)job->step->scratch;
    for (int64_t i = 0; i < job->padded_length; i++)
        weights[i] = i < job->length ? (float)element_of(job, FH_NORM_WEIGHT, i, 1) : 0;
    fh_parallel_for(job->bands, threads, make_bands, job);
    fh_parallel_for(job->length, fh_threads_for(job->length * (8 * job->bands + FH_UPDATE_COST)),
                    add_bands, job);
}

static void make_channels(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    for (int64_t channel = begin; channel < end; channel++) {
        struct fh_gradient_lines lines = lines_at(job, channel, job->batch, channel);
        struct fh_gradient_sums sums = sums_of(job, &lines);
        apply(job, &lines, sums, (double)(job->batch * job->length),
              lines.rstd * element_of(job, FH_NORM_WEIGHT, channel, 1));
        set_element(job, FH_NORM_GRAD_WEIGHT, channel, sums.g_x_hat);
        set_element(job, FH_NORM_GRAD_BIAS, channel, sums.g);
    }
}

/* The step's scratch gets the sums of each line. */
static void make_groups(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct fh_gradient_sums *each = (struct fh_gradient_sums *)job->step->scratch;
    int64_t size = job->step->operands[FH_NORM_INPUT].view.dims[2];
    for (int64_t group = begin; group < end; group++) {
        struct fh_gradient_sums sums = {0, 0};
        for (int64_t i = group * size; i < (group + 1) * size; i++) {
            struct fh_gradient_lines line = lines_at(job, i, 1, group);
            double weight = element_of(job, FH_NORM_WEIGHT, i % job->channels, 1);
            each[i] = sums_of(job, &line);
            sums.g += weight * each[i].g;
            sums.g_x_hat += weight * each[i].g_x_hat;
        }
        for (int64_t i = group * size; i < (group + 1) * size; i++) {
            struct fh_gradient_lines line = lines_at(job, i, 1, group);
            line.weight = (float)element_of(job, FH_NORM_WEIGHT, i % job->channels, 1);
            apply(job, &line, sums, (double)(size * job->length), line.rstd);
        }
    }
}

static void run_by_groups(struct job *job, int threads)
{
    const struct fh_gradient_sums *each = (const struct fh_gradient_sums *)job->step->scratch;
    fh_parallel_for(job->batch * job->step->operands[FH_NORM_INPUT].view.dims[1], threads,
                    make_groups, job);
    for (int64_t channel = 0; channel < job->channels; channel++) {
        struct fh_gradient_sums sums = {0, 0};
        for (int64_t i = channel; i < job->batch * job->channels; i += job->channels) {
            sums.g += each[i].g;
            sums.g_x_hat += each[i].g_x_hat;
        }
        set_element(job, FH_NORM_GRAD_WEIGHT, channel, sums.g_x_hat);
        set_element(job, FH_NORM_GRAD_BIAS, channel, sums.g);
    }
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(fh_step_count(step), FH_STRIDED_COST);
}

static void run(const struct fh_step *step)
{
    struct job job = job_of(step);
    int threads = fh_threads_for(cost(step));
    job.kernels = fh_machine.kernels->norm_gradients;
    if (is_by_rows(step))
        run_by_rows(&job, threads);
    else if (step->norm_gradient == FH_GROUP_NORM_GRADIENT)
        run_by_groups(&job, threads);
    else
        fh_parallel_for(job.channels, threads, make_channels, &job);
}

static int64_t scratch_bytes(const struct fh_step *step)
{
    struct job job = job_of(step);
    if (is_by_rows(step))
        return fh_cost_of(job.padded_length, (1 + 2 * job.bands) * (int64_t)sizeof(float));
    return step->norm_gradient == FH_GROUP_NORM_GRADIENT
               ? fh_cost_of(job.batch * job.channels, sizeof(struct fh_gradient_sums))
               : 0;
}

static bool takes(const struct fh_step *step)
{
    const struct fh_operand *operands = step->operands;
    aclDataType dtype = operands[FH_NORM_INPUT].view.dtype;
    return job_of(step).length >= LEAST_AREA && operands[FH_NORM_GRAD_OUTPUT].view.dtype == dtype &&
           (!operands[FH_NORM_GRAD_INPUT].access ||
            operands[FH_NORM_GRAD_INPUT].view.dtype == dtype);
}

const struct fh_cpu_step fh_cpu_norm_gradient_step = {
    run, .cost = cost, .scratch_bytes = scratch_bytes, .takes = takes};
