/* Softmax and the norms: a few passes over each line, a chunk at a time, with the chunks' sums
 * added in double precision. A line that is strided or of another dtype is first copied, if it
 * fits. */
#include <stdalign.h>

#include "cpu/elementwise/sleef.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/reduction/lines.h"
#include "cpu/step.h"
#include "cpu/strided/packing.h"
#include "cpu/strided/tiles.h"
#include "plan/number.h"

enum {
    CHUNK_BYTES = FH_CHUNK * sizeof(double) + FH_BUFFER_SLACK,
    PART_BYTES = FH_SCRATCH_BYTES / 4,
    PANEL_LINES = 32,
    /* These would leave much of a vector empty, so their exponentials are taken as one run. */
    LONGEST_JOINED_LINE = 12,
};

struct normalise_job {
    const struct fh_plan *plan;
    const struct fh_normalisation *norm;
    const struct fh_normalise_kernels *kernels;
    const struct fh_fold_kernels *folds;
    struct fh_line in, out, weight, bias;
    struct fh_line plain; /* of a copy */
    aclDataType dtype;
    int64_t width, length, together;
    bool fits, is_transposed;
    struct fh_packing in_packing, out_packing;
};

/* One line, and how it is reached. */
struct line {
    const struct normalise_job *job;
    const struct fh_line *in, *out;
    const char *from;
    char *to;
};

static int64_t chunk_at(const struct line *line, int64_t done)
{
    return fh_min(FH_CHUNK, line->job->length - done);
}

/* The results of a fold, one for each line. */
union folded {
    float f32[PANEL_LINES];
    double f64[PANEL_LINES];
};

static double folded_at(const struct normalise_job *job, const union folded *results, int64_t line)
{
    return job->dtype == ACL_FLOAT ? results->f32[line] : results->f64[line];
}

static double fold_chunk(const struct normalise_job *job, enum fh_reducer reducer, const char *from,
                         int64_t count)
{
    union folded result;
    job->folds[reducer].along((char *)&result, from, count, 1, 0);
    return folded_at(job, &result, 0);
}

/* The greatest element, or the sum. */
static double fold(const struct line *line, enum fh_reducer reducer, char *buffer)
{
    double result = reducer == FH_MAX ? -INFINITY : 0;
    for (int64_t done = 0, count; (count = chunk_at(line, done)) > 0; done += count) {
        double part = fold_chunk(line->job, reducer,
                                 fh_read_line(line->in, line->from, done, count, buffer), count);
        result = reducer == FH_MAX ? FH_GREATER(result, part) : result + part;
    }
    return result;
}

static const char *read_companion(const struct normalise_job *job, int operand,
                                  const struct fh_line *access, int64_t done, int64_t count,
                                  char *buffer)
{
    return operand ? fh_read_line(access, fh_view_data(&job->plan->operands[operand].view), done,
                                  count, buffer)
                   : NULL;
}

/* `shift` is set for a softmax whose exponentials could not be kept. */
static void write_line(const struct line *line, struct fh_affine terms, const double *shift,
                       char *buffer)
{
    const struct normalise_job *job = line->job;
    alignas(FH_CACHE_LINE) char weight[CHUNK_BYTES / 2 + FH_BUFFER_SLACK], bias[sizeof weight];
    for (int64_t done = 0, count; (count = chunk_at(line, done)) > 0; done += count) {
        const char *from = fh_read_line(line->in, line->from, done, count, buffer);
        if (shift)
            job->kernels->exponentials(buffer, from, count, *shift);
        terms.weight = read_companion(job, job->norm->weight, &job->weight, done, count, weight);
        terms.bias = read_companion(job, job->norm->bias, &job->bias, done, count, bias);
        bool is_plain = fh_line_is_plain(line->out);
        job->kernels->affine(is_plain ? line->to + done * job->width : buffer,
                             shift ? buffer : from, count, &terms);
        if (!is_plain)
            fh_write_line(line->out, line->to, done, count, buffer);
    }
}

static struct fh_affine softmax_terms(bool is_log, double greatest, double sum)
{
    return is_log ? (struct fh_affine){1, greatest, log(sum), 1, NULL, NULL}
                  : (struct fh_affine){1, 0, 0, 1 / sum, NULL, NULL};
}

/* Each pass waits for the last, which on a short line takes longer than the work. So several lines
 * go through each pass together. */
static void softmax_together(const struct line *first, int64_t lines, int64_t from_pitch,
                             int64_t to_pitch)
{
    const struct normalise_job *job = first->job;
    bool is_log = job->norm->normaliser == FH_LOG_SOFTMAX;
    alignas(FH_CACHE_LINE) char buffer[CHUNK_BYTES];
    union folded greatest, sums;
    int64_t length = job->length, pitch = length * job->width;
    bool joins = length <= LONGEST_JOINED_LINE;
    job->folds[FH_MAX].along((char *)&greatest, first->from, length, lines, from_pitch);
    for (int64_t i = 0; i < lines; i++) {
        const char *from = first->from + i * from_pitch;
        double shift = folded_at(job, &greatest, i);
        if (joins)
            job->kernels->affine(buffer + i * pitch, from, length,
                                 &(struct fh_affine){1, shift, 0, 1, NULL, NULL});
        else
            job->kernels->exponentials(buffer + i * pitch, from, length, shift);
    }
    if (joins)
        job->kernels->exponentials(buffer, buffer, lines * length, 0);
    job->folds[FH_SUM].along((char *)&sums, buffer, length, lines, pitch);
    for (int64_t i = 0; i < lines; i++) {
        struct fh_affine terms =
            softmax_terms(is_log, folded_at(job, &greatest, i), folded_at(job, &sums, i));
        job->kernels->affine(first->to + i * to_pitch,
                             is_log ? first->from + i * from_pitch : buffer + i * pitch, length,
                             &terms);
    }
}

static void softmax(const struct line *line, char *buffer)
{
    const struct normalise_job *job = line->job;
    bool is_log = job->norm->normaliser == FH_LOG_SOFTMAX,
         keeps = !is_log && fh_line_is_plain(line->out);
    double greatest = fold(line, FH_MAX, buffer), sum = 0;
    for (int64_t done = 0, count; (count = chunk_at(line, done)) > 0; done += count) {
        char *to = keeps ? line->to + done * job->width : buffer;
        job->kernels->exponentials(to, fh_read_line(line->in, line->from, done, count, buffer),
                                   count, greatest);
        sum += fold_chunk(job, FH_SUM, to, count);
    }
    write_line(keeps ? &(struct line){job, &job->plain, line->out, line->to, line->to} : line,
               softmax_terms(is_log, greatest, sum), keeps || is_log ? NULL : &greatest, buffer);
}

static void add_moments(const struct line *line, const struct fh_affine *terms, double *sums,
                        char *buffer)
{
    sums[0] = sums[1] = 0;
    for (int64_t done = 0, count; (count = chunk_at(line, done)) > 0; done += count)
        line->job->kernels->moments(sums, fh_read_line(line->in, line->from, done, count, buffer),
                                    count, terms);
}

static void write_statistic(const struct normalise_job *job, int operand, const int64_t *offsets,
                            double value)
{
    const struct fh_view *view = &job->plan->operands[operand].view;
    if (operand)
        fh_store_number(view->dtype, fh_view_data(view) + offsets[operand],
                        fh_double_number(value, 0));
}

static void norm(const struct line *line, const int64_t *offsets, char *buffer)
{
    const struct normalise_job *job = line->job;
    bool centres = job->norm->normaliser == FH_LAYER_NORM;
    double length = (double)job->length, sums[2];
    struct fh_affine terms = {
        1, centres ? (float)(fold(line, FH_SUM, buffer) / length) : 0, 0, 0, NULL, NULL};
    add_moments(line, &terms, sums, buffer);
    if (!isfinite(sums[1])) {
        /* The squares of any floats fit a float after this. */
        terms = (struct fh_affine){.prescale = 0x1p-72};
        add_moments(line, &terms, sums, buffer);
        terms.shift = centres ? (float)(sums[0] / length) : 0;
        add_moments(line, &terms, sums, buffer);
    }
    struct fh_spread spread = fh_spread_of(job->norm, sums[0], sums[1], job->length,
                                           job->norm->epsilon * terms.prescale * terms.prescale);
    terms.correction = spread.correction;
    terms.scale = spread.rstd;
    write_line(line, terms, NULL, buffer);
    write_statistic(job, job->norm->mean, offsets,
                    (terms.shift + spread.correction) / terms.prescale);
    write_statistic(job, job->norm->rstd, offsets, spread.rstd * terms.prescale);
}

/* `in` and `out` reach the line in its own dtypes. */
static void normalise_line(struct line line, const int64_t *offsets, char *copy)
{
    const struct normalise_job *job = line.job;
    alignas(FH_CACHE_LINE) char buffer[CHUNK_BYTES];
    struct line staged = line;
    if (job->fits && !fh_line_is_plain(line.in)) {
        staged.from = fh_read_line(line.in, line.from, 0, job->length, copy);
        staged.in = &job->plain;
    }
    if (job->fits && !fh_line_is_plain(line.out)) {
        staged.to = copy;
        staged.out = &job->plain;
    }
    if (job->norm->normaliser <= FH_LOG_SOFTMAX)
        softmax(&staged, buffer);
    else
        norm(&staged, offsets, buffer);
    if (staged.out != line.out)
        fh_write_line(line.out, line.to, 0, job->length, copy);
}

static void normalise_tile(const void *data, const struct fh_tile *tile)
{
    const struct normalise_job *job = data;
    const struct fh_layout *outer = &job->plan->layouts[FH_OUTER];
    char *scratch = fh_borrow_scratch(), *packed = scratch + PART_BYTES,
         *results = packed + PART_BYTES;
    struct line line = {job, &job->in, &job->out, job->is_transposed ? packed : tile->from,
                        job->is_transposed ? results : tile->to};
    int64_t offsets[FH_MAX_OPERANDS] = {0},
            pitch =
                fh_round_up(job->length * (int64_t)sizeof(double), FH_CACHE_LINE) | FH_CACHE_LINE;
    for (int i = 0; i < job->plan->operand_count; i++)
        for (int axis = 0; axis < outer->rank; axis++)
            offsets[i] += tile->position[axis] * outer->stride_bytes[i][axis];

    if (job->is_transposed)
        fh_pack(&job->in_packing, packed, pitch, tile->from, tile->extents[0], job->length);
    int64_t from_pitch = job->is_transposed ? pitch : outer->stride_bytes[1][0],
            to_pitch = job->is_transposed ? pitch : outer->stride_bytes[0][0];
    for (int64_t number = 0; number < tile->extents[0]; number += job->together) {
        struct line next = {job, line.in, line.out, line.from + number * from_pitch,
                            line.to + number * to_pitch};
        for (int i = 2; number > 0 && i < job->plan->operand_count; i++)
            offsets[i] += outer->stride_bytes[i][0];
        if (job->together > 1)
            softmax_together(&next, fh_min(job->together, tile->extents[0] - number), from_pitch,
                             to_pitch);
        else
            normalise_line(next, offsets, scratch);
    }
    if (job->is_transposed)
        fh_unpack(&job->out_packing, tile->to, results, pitch, tile->extents[0], job->length);
    fh_return_scratch(scratch);
}

static void open_line(struct normalise_job *job, struct fh_line *line, int operand)
{
    const struct fh_layout *along = &job->plan->layouts[FH_ALONG];
    fh_open_line(line, job->plan, operand, along, along->rank, job->dtype, job->dtype);
}

static void open_packing(const struct normalise_job *job, struct fh_packing *packing,
                         struct fh_line *line, int operand)
{
    const struct fh_layout *layouts = job->plan->layouts;
    fh_prepare_packing(packing, line->reader.width, layouts[FH_ALONG].stride_bytes[operand][0],
                       layouts[FH_OUTER].stride_bytes[operand][0], job->length);
    line->reader.is_dense = true;
}

static void normalise(const struct fh_plan *plan)
{
    const struct fh_layout *outer = &plan->layouts[FH_OUTER], *along = &plan->layouts[FH_ALONG];
    struct fh_line_dtype computed = fh_summed_as(plan->operands[1].view.dtype);
    struct normalise_job job; /* not cleared: it is large */
    job.plan = plan;
    job.norm = &plan->normalisation;
    job.kernels = &fh_machine.kernels->lines->normalise[computed.type];
    job.folds = fh_machine.kernels->lines->folds[computed.type];
    job.dtype = computed.dtype;
    job.width = job.plain.reader.width = fh_dtype_width(job.dtype);
    job.length = fh_layout_count(along);
    job.plain.reader.is_dense = true;
    fh_begin_conversion(&job.plain.conversion, job.dtype);
    open_line(&job, &job.in, 1);
    open_line(&job, &job.out, 0);
    if (job.norm->weight)
        open_line(&job, &job.weight, job.norm->weight);
    if (job.norm->bias)
        open_line(&job, &job.bias, job.norm->bias);

    int threads = fh_threads_for(fh_cost_of_passes(plan));
    int64_t room =
        PART_BYTES / (fh_min(job.length, PART_BYTES) * (int64_t)sizeof(double) + 2 * FH_CACHE_LINE);
    job.fits = job.length <= (PART_BYTES - FH_BUFFER_SLACK) / job.width;
    job.is_transposed = fh_goes_across(plan) && along->rank == 1 && room > 1;
    struct fh_tiling tiling = {outer, fh_view_data(fh_plan_output(plan)),
                               fh_view_data(&plan->operands[1].view), .visit = normalise_tile,
                               .job = &job};
    fh_choose_tiles(&tiling, 0, 1);
    tiling.tile[0] = fh_divide_up(outer->dims[0], threads == 1 ? 1 : 8 * (int64_t)threads);
    if (job.is_transposed) {
        open_packing(&job, &job.in_packing, &job.in, 1);
        open_packing(&job, &job.out_packing, &job.out, 0);
        tiling.tile[0] = fh_min(fh_min(room, PANEL_LINES), outer->dims[0]);
    }
    job.together = job.norm->normaliser <= FH_LOG_SOFTMAX && fh_line_is_plain(&job.in) &&
                           fh_line_is_plain(&job.out)
                       ? fh_max(1, fh_min(PANEL_LINES, FH_CHUNK / 2 / job.length))
                       : 1;
    fh_visit_tiles(&tiling, threads);
}

static bool needs_library(const struct fh_plan *plan)
{
    return plan->normalisation.normaliser <= FH_LOG_SOFTMAX;
}

const struct fh_cpu_step fh_cpu_normalise_step = {normalise, .cost = fh_cost_of_passes,
                                                  .open_library = fh_open_sleef,
                                                  .needs_library = needs_library};
