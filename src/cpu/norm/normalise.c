/* Softmax and the norms: a few passes over each line, a chunk at a time, with the chunks' sums
 * added in double precision. A line that the kernels cannot take as it lies is first copied, if it
 * fits. */
#include <stdalign.h>

#include "cpu/elementwise/sleef.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/reduction/lines.h"
#include "cpu/step.h"
#include "cpu/strided/packing.h"
#include "cpu/strided/tiles.h"
#include "math/number.h"

enum {
    CHUNK_BYTES = FH_CHUNK * sizeof(double) + FH_BUFFER_SLACK,
    PART_BYTES = FH_SCRATCH_BYTES / 4,
    PANEL_LINES = 32,
    /* So that all the passes find a panel in the level 1 cache. */
    PANEL_ELEMENTS = FH_CHUNK / 2,
};

struct normalise_job {
    const struct fh_step *step;
    const struct fh_normalisation *norm;
    const struct fh_normalise_kernels *kernels;
    struct fh_line in, out, weight, bias;
    aclDataType dtype;     /* as computed */
    enum fh_format format; /* of the lines that the kernels take as they lie */
    int64_t width, format_width, length, together;
    bool reads_directly, writes_directly, has_direct_params;
    bool fits, is_transposed, streams;
    struct fh_packing in_packing, out_packing;
};

/* A few lines. Several go together only if the kernels read and write them in place. */
struct lines {
    const struct normalise_job *job;
    struct fh_line_panel whole;
    const struct fh_line *in, *out; /* NULL for a side that is direct */
    char *buffer;                   /* for a chunk of any other */
    const char *weight, *bias;      /* NULL if absent */
};

static struct fh_line_panel place_chunk(const struct lines *lines, int64_t done)
{
    struct fh_line_panel chunk = lines->whole;
    chunk.length = fh_min(FH_CHUNK, chunk.length - done);
    chunk.from = lines->in ? lines->buffer : chunk.from + done * lines->job->format_width;
    chunk.to = lines->out ? lines->buffer : chunk.to + done * lines->job->format_width;
    return chunk;
}

static struct fh_line_panel read_chunk(const struct lines *lines, int64_t done)
{
    struct fh_line_panel chunk = place_chunk(lines, done);
    if (lines->in)
        chunk.from = fh_read_line(lines->in, lines->whole.from, done, chunk.length, lines->buffer);
    return chunk;
}

static void write_chunk(const struct lines *lines, int64_t done, const struct fh_line_panel *chunk)
{
    if (lines->out)
        fh_write_line(lines->out, lines->whole.to, done, chunk->length, chunk->to);
}

static const char *read_param(const struct normalise_job *job, const char *data,
                              const struct fh_line *access, int64_t done, int64_t count,
                              char *buffer)
{
    if (!data)
        return NULL;
    return job->has_direct_params ? data + done * job->format_width
                                  : fh_read_line(access, data, done, count, buffer);
}

static void write_affine(const struct lines *lines, const struct fh_affine *coeffs)
{
    const struct normalise_job *job = lines->job;
    alignas(FH_CACHE_LINE) char weight[CHUNK_BYTES / 2 + FH_BUFFER_SLACK], bias[sizeof weight];
    for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
        struct fh_line_panel chunk = read_chunk(lines, done);
        struct fh_weight_bias params = {
            read_param(job, lines->weight, &job->weight, done, chunk.length, weight),
            read_param(job, lines->bias, &job->bias, done, chunk.length, bias),
            job->has_direct_params ? job->format : FH_AS_COMPUTED};
        job->kernels->affine(&chunk, coeffs, &params);
        write_chunk(lines, done, &chunk);
    }
}

/* `kept` has the exponentials, or is NULL if they did not fit the scratch memory. */
static void write_probabilities(const struct lines *lines, const struct fh_affine *coeffs,
                                const char *kept, int64_t kept_pitch)
{
    const struct normalise_job *job = lines->job;
    for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
        struct fh_line_panel chunk = (kept ? place_chunk : read_chunk)(lines, done);
        if (!kept)
            job->kernels->exponentials(&(double){0}, lines->buffer, 0, &chunk, coeffs);
        chunk.from = kept ? kept + done * job->width : lines->buffer;
        chunk.from_pitch = kept_pitch;
        job->kernels->scale(&chunk, coeffs);
        write_chunk(lines, done, &chunk);
    }
}

static void softmax(const struct lines *lines, char *scratch)
{
    const struct normalise_job *job = lines->job;
    const struct fh_normalise_kernels *kernels = job->kernels;
    bool is_log = job->norm->normaliser == FH_LOG_SOFTMAX;
    struct fh_affine coeffs[PANEL_LINES];
    double sums[PANEL_LINES];
    for (int64_t i = 0; i < lines->whole.lines; i++) {
        coeffs[i] = (struct fh_affine){1, -INFINITY, 0, 1};
        sums[i] = 0;
    }
    for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
        struct fh_line_panel chunk = read_chunk(lines, done);
        kernels->update_max(coeffs, &chunk);
    }

    /* A long line runs on into the parts of the scratch that only short ones use. */
    char *kept = !is_log && job->length <= FH_SCRATCH_BYTES / job->width ? scratch : NULL;
    int64_t kept_pitch = fh_round_up(job->length * job->width, FH_CACHE_LINE);
    for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
        struct fh_line_panel chunk = read_chunk(lines, done);
        kernels->exponentials(sums, kept ? kept + done * job->width : NULL, kept_pitch, &chunk,
                              coeffs);
    }

    for (int64_t i = 0; i < lines->whole.lines; i++)
        if (is_log)
            coeffs[i].correction = log(sums[i] / kernels->lift);
        else
            coeffs[i].scale = 1 / sums[i];
    if (is_log)
        write_affine(lines, coeffs);
    else
        write_probabilities(lines, coeffs, kept, kept_pitch);
}

static void find_moments(const struct lines *lines, const struct fh_affine *coeffs,
                         struct fh_moments *sums)
{
    for (int64_t i = 0; i < lines->whole.lines; i++)
        sums[i] = (struct fh_moments){0, 0};
    for (int64_t done = 0; done < lines->job->length; done += FH_CHUNK) {
        struct fh_line_panel chunk = read_chunk(lines, done);
        lines->job->kernels->moments(sums, &chunk, coeffs);
    }
}

/* Sums of x and of its square serve unless the variance would cancel, or they overflow. Then the
 * line is summed again: shifted by its mean, and if need be scaled down. */
static void refine_moments(const struct lines *lines, int64_t number, struct fh_affine *coeffs,
                           struct fh_moments *sums)
{
    bool centres = lines->job->norm->normaliser == FH_LAYER_NORM;
    double length = (double)lines->job->length;
    if (isfinite(sums->squares) && (!centres || 8 * sums->sum * sums->sum < length * sums->squares))
        return;
    struct lines one = *lines;
    one.whole.lines = 1;
    one.whole.from += number * one.whole.from_pitch;
    if (centres) {
        coeffs->shift = (float)(sums->sum / length);
        find_moments(&one, coeffs, sums);
    }
    if (isfinite(sums->squares))
        return;
    /* The squares of any floats fit a float after this. */
    *coeffs = (struct fh_affine){.prescale = 0x1p-72};
    find_moments(&one, coeffs, sums);
    coeffs->shift = centres ? (float)(sums->sum / length) : 0;
    find_moments(&one, coeffs, sums);
}

/* Where an optional operand starts, for a line of the tile at `offsets`. */
static char *start_of(const struct normalise_job *job, int operand, const int64_t *offsets,
                      int64_t number)
{
    int64_t pitch = job->step->layouts[FH_OUTER].stride_bytes[operand][0];
    return operand ? fh_view_data(&job->step->operands[operand].view) + offsets[operand] +
                         number * pitch
                   : NULL;
}

static void write_statistic(const struct normalise_job *job, int operand, const int64_t *offsets,
                            int64_t number, double value)
{
    fh_store_number(job->step->operands[operand].view.dtype,
                    start_of(job, operand, offsets, number), fh_double_number(value, 0));
}

/* The lines are those from `first` on, of the tile at `offsets`. */
static void norm(const struct lines *lines, const int64_t *offsets, int64_t first)
{
    const struct normalise_job *job = lines->job;
    struct fh_affine coeffs[PANEL_LINES];
    struct fh_moments sums[PANEL_LINES];
    int64_t count = lines->whole.lines;
    for (int64_t i = 0; i < count; i++)
        coeffs[i] = (struct fh_affine){.prescale = 1};
    find_moments(lines, coeffs, sums);
    for (int64_t i = 0; i < count; i++) {
        refine_moments(lines, i, &coeffs[i], &sums[i]);
        double prescale = coeffs[i].prescale;
        struct fh_variance moments =
            fh_variance_of(job->norm, sums[i].sum, sums[i].squares, job->length,
                           job->norm->epsilon * prescale * prescale);
        coeffs[i].correction = moments.correction;
        coeffs[i].scale = moments.rstd;
    }
    write_affine(lines, coeffs);
    for (int64_t i = 0; job->norm->mean && i < count; i++)
        write_statistic(job, job->norm->mean, offsets, first + i,
                        (coeffs[i].shift + coeffs[i].correction) / coeffs[i].prescale);
    for (int64_t i = 0; job->norm->rstd && i < count; i++)
        write_statistic(job, job->norm->rstd, offsets, first + i,
                        coeffs[i].scale * coeffs[i].prescale);
}

static void normalise_lines(const struct normalise_job *job, struct fh_line_panel panel,
                            const int64_t *offsets, int64_t first, char *scratch)
{
    alignas(FH_CACHE_LINE) char buffer[CHUNK_BYTES];
    struct lines lines = {job,
                          panel,
                          job->reads_directly ? NULL : &job->in,
                          job->writes_directly ? NULL : &job->out,
                          buffer,
                          start_of(job, job->norm->weight, offsets, first),
                          start_of(job, job->norm->bias, offsets, first)};
    if (job->fits && lines.in) {
        lines.whole.from = fh_read_line(lines.in, panel.from, 0, job->length, scratch);
        lines.whole.from_ahead = 0;
        lines.in = NULL;
    }
    bool writes_copy = job->fits && lines.out;
    if (writes_copy) {
        lines.whole.to = scratch;
        lines.out = NULL;
    }
    if (job->norm->normaliser <= FH_LOG_SOFTMAX)
        softmax(&lines, scratch);
    else
        norm(&lines, offsets, first);
    if (writes_copy)
        fh_write_line(&job->out, panel.to, 0, job->length, scratch);
}

static void normalise_tile(const void *data, const struct fh_tile *tile)
{
    const struct normalise_job *job = data;
    const struct fh_layout *outer = &job->step->layouts[FH_OUTER];
    char *scratch = fh_borrow_scratch(), *packed = scratch + PART_BYTES,
         *results = packed + PART_BYTES;
    int64_t offsets[FH_MAX_LAYOUT_OPERANDS] = {0},
            pitch =
                fh_round_up(job->length * (int64_t)sizeof(double), FH_CACHE_LINE) | FH_CACHE_LINE;
    for (int i = 0; i < job->step->operand_count; i++)
        for (int axis = 0; axis < outer->rank; axis++)
            offsets[i] += tile->position[axis] * outer->stride_bytes[i][axis];

    if (job->is_transposed)
        fh_pack(&job->in_packing, packed, pitch, tile->from, tile->extents[0], job->length);
    struct fh_line_panel panel = {
        .length = job->length,
        .from_pitch = job->is_transposed ? pitch : outer->stride_bytes[1][0],
        .to_pitch = job->is_transposed ? pitch : outer->stride_bytes[0][0],
        .from_format = job->format,
        .to_format = job->format};
    for (int64_t first = 0; first < tile->extents[0]; first += job->together) {
        panel.lines = fh_min(job->together, tile->extents[0] - first);
        panel.from = (job->is_transposed ? packed : tile->from) + first * panel.from_pitch;
        panel.to = (job->is_transposed ? results : tile->to) + first * panel.to_pitch;
        panel.from_ahead = outer->dims[0] > 1 ? panel.lines * panel.from_pitch : 0;
        panel.streams =
            job->streams && ((uintptr_t)panel.to | (uintptr_t)panel.to_pitch) % FH_CACHE_LINE == 0;
        normalise_lines(job, panel, offsets, first, scratch);
    }
    if (job->is_transposed)
        fh_unpack(&job->out_packing, tile->to, results, pitch, tile->extents[0], job->length);
    fh_return_scratch(scratch);
}

static void open_line(struct normalise_job *job, struct fh_line *line, int operand)
{
    const struct fh_layout *along = &job->step->layouts[FH_ALONG];
    fh_open_line(line, job->step, operand, along, along->rank, job->dtype, job->dtype);
}

static void open_packing(const struct normalise_job *job, struct fh_packing *packing,
                         struct fh_line *line, int operand)
{
    const struct fh_layout *layouts = job->step->layouts;
    fh_prepare_packing(packing, line->reader.width, layouts[FH_ALONG].stride_bytes[operand][0],
                       layouts[FH_OUTER].stride_bytes[operand][0], job->length);
    line->reader.is_dense = true;
}

static bool is_dense_in(const struct normalise_job *job, const struct fh_line *line, int operand,
                        aclDataType dtype)
{
    return line->reader.is_dense && job->step->operands[operand].view.dtype == dtype;
}

/* The kernels widen and round 16-bit floats themselves, if both sides have the same. */
static void choose_format(struct normalise_job *job)
{
    const struct fh_normalisation *norm = job->norm;
    aclDataType given = job->step->operands[1].view.dtype;
    bool fuses = fh_dtype_in(given, FH_FLT) && is_dense_in(job, &job->in, 1, given) &&
                 is_dense_in(job, &job->out, 0, given);
    aclDataType dtype = fuses ? given : job->dtype;
    job->format = dtype == ACL_FLOAT16 ? FH_AS_F16
                  : dtype == ACL_BF16  ? FH_AS_BF16
                                       : FH_AS_COMPUTED;
    job->format_width = fh_dtype_width(dtype);
    job->reads_directly = is_dense_in(job, &job->in, 1, dtype);
    job->writes_directly = is_dense_in(job, &job->out, 0, dtype);
    job->has_direct_params =
        (!norm->weight || is_dense_in(job, &job->weight, norm->weight, dtype)) &&
        (!norm->bias || is_dense_in(job, &job->bias, norm->bias, dtype));
    const struct fh_layout *outer = &job->step->layouts[FH_OUTER];
    bool shares_params =
        outer->dims[0] == 1 || ((!norm->weight || outer->stride_bytes[norm->weight][0] == 0) &&
                                (!norm->bias || outer->stride_bytes[norm->bias][0] == 0));
    job->together = job->reads_directly && job->writes_directly && shares_params
                        ? fh_max(1, fh_min(PANEL_LINES, PANEL_ELEMENTS / job->length))
                        : 1;
}

static bool needs_library(const struct fh_step *step)
{
    return step->normalisation.normaliser <= FH_LOG_SOFTMAX &&
           step->operands[1].view.dtype == ACL_DOUBLE;
}

static int64_t cost(const struct fh_step *step)
{
    enum { PASSES_COST = 10, LINE_COST = 512 };
    const struct fh_layout *along = &step->layouts[FH_ALONG];
    int64_t each =
        PASSES_COST + (step->normalisation.normaliser <= FH_LOG_SOFTMAX ? FH_INLINE_MATH_COST : 0);
    if (needs_library(step) || along->stride_bytes[1][0] != step->operands[1].view.width)
        each = FH_LIBRARY_COST;
    return fh_cost_of(step->operands[1].view.count, each) +
           fh_cost_of(fh_layout_count(&step->layouts[FH_OUTER]), LINE_COST);
}

static void normalise(const struct fh_step *step)
{
    const struct fh_layout *outer = &step->layouts[FH_OUTER], *along = &step->layouts[FH_ALONG];
    struct fh_line_dtype computed = fh_summed_as(step->operands[1].view.dtype);
    struct normalise_job job; /* not cleared: it is large */
    job.step = step;
    job.norm = &step->normalisation;
    job.kernels = &fh_machine.kernels->lines->normalise[computed.type];
    job.dtype = computed.dtype;
    job.width = fh_dtype_width(job.dtype);
    job.length = fh_layout_count(along);
    open_line(&job, &job.in, 1);
    open_line(&job, &job.out, 0);
    if (job.norm->weight)
        open_line(&job, &job.weight, job.norm->weight);
    if (job.norm->bias)
        open_line(&job, &job.bias, job.norm->bias);

    int threads = fh_threads_for(cost(step));
    int64_t scratch =
        PART_BYTES / (fh_min(job.length, PART_BYTES) * (int64_t)sizeof(double) + 2 * FH_CACHE_LINE);
    job.fits = job.length <= (PART_BYTES - FH_BUFFER_SLACK) / job.width;
    job.is_transposed = fh_goes_across(step) && along->rank == 1 && scratch > 1;
    struct fh_tiling tiling = {outer, fh_view_data(fh_step_output(step)),
                               fh_view_data(&step->operands[1].view), .visit = normalise_tile,
                               .job = &job};
    fh_choose_tiles(&tiling, 0, 1);
    tiling.tile[0] = fh_divide_up(outer->dims[0], threads == 1 ? 1 : 8 * (int64_t)threads);
    if (job.is_transposed) {
        open_packing(&job, &job.in_packing, &job.in, 1);
        open_packing(&job, &job.out_packing, &job.out, 0);
        tiling.tile[0] = fh_min(fh_min(scratch, PANEL_LINES), outer->dims[0]);
    }
    choose_format(&job);
    job.streams = job.writes_directly && job.fits && !job.is_transposed &&
                  tiling.to != tiling.from && job.length * job.format_width % FH_CACHE_LINE == 0 &&
                  fh_exceeds_cache(fh_cost_of(fh_step_output(step)->count, 2 * job.format_width));
    fh_visit_tiles(&tiling, threads);
}

const struct fh_cpu_step fh_cpu_normalise_step = {
    normalise, .cost = cost, .open_library = fh_open_sleef, .needs_library = needs_library};
