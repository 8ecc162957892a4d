/* Reductions: sharing out the lines, and finishing their results. */
#include <stdalign.h>

#include "cpu/machine/parallel.h"
#include "cpu/reduction/reducer.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(step->operands[1].view.count, step->operands[1].view.width);
}

struct reduce_job {
    const struct fh_step *step;
    enum fh_reducer reducer;
    enum fh_line_type type;
    struct fh_reduction_job reducing, spare;
    struct fh_line out;
    int threads; /* for each tile */
};

static FH_OFF_PATH void find_best(const struct fh_reduction_job *job, const char *from,
                                  int64_t lines, int64_t *where)
{
    alignas(FH_CACHE_LINE) char best[FH_RESULTS_BYTES],
        buffer[FH_CHUNK * sizeof(double) + FH_BUFFER_SLACK];
    memset(best, 0, (size_t)(lines * job->width));
    memset(where, 0, (size_t)lines * sizeof *where);
    for (int64_t row = 0; job->goes_across && row < job->length; row++) {
        const char *start = from + row * job->along.reader.strides[0];
        job->kernels->best_across(best, where, fh_read_line(&job->beside, start, 0, lines, buffer),
                                  lines, row);
    }
    for (int64_t line = 0; !job->goes_across && line < lines; line++)
        for (int64_t done = 0; done < job->length; done += FH_CHUNK) {
            int64_t count = fh_min(FH_CHUNK, job->length - done);
            job->kernels->best_along(
                best, where + line,
                fh_read_line(&job->along, from + line * job->pitch, done, count, buffer), count,
                done);
        }
}

static void divide(enum fh_line_type type, void *sums, int64_t count, int64_t length)
{
    for (int64_t i = 0; i < (type == FH_LINE_C128 ? 2 : 1) * count; i++)
        if (type == FH_LINE_F32)
            ((float *)sums)[i] = (float)(((float *)sums)[i] / (double)length);
        else if (type == FH_LINE_I64)
            ((int64_t *)sums)[i] /= length;
        else
            ((double *)sums)[i] /= (double)length;
}

/* NULL unless the step sums squared deviations. */
static const double *read_centres(const struct fh_step *step, const struct fh_tile *tile,
                                  double *centres)
{
    if (step->kind != FH_STEP_SQUARED_DEVIATIONS)
        return NULL;
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    const char *from = fh_view_data(&step->operands[2].view) + fh_tile_offset(outer, 2, tile);
    for (int64_t line = 0; line < tile->extents[0]; line++)
        memcpy(&centres[line], from + line * outer->stride_bytes[2][0], sizeof *centres);
    return centres;
}

static void reduce_tile(const void *data, const struct fh_tile *tile)
{
    const struct reduce_job *job = data;
    int64_t lines = tile->extents[0];
    alignas(FH_CACHE_LINE) char results[FH_RESULTS_BYTES];
    if (job->reducer >= FH_ARGMAX) {
        find_best(&job->reducing, tile->from, lines, (int64_t *)results);
    } else {
        double centres[FH_RESULTS_BYTES / sizeof(double)];
        fh_reduce_lines(&job->reducing, tile->from, read_centres(job->step, tile, centres), lines,
                        job->threads, results);
        if (job->reducer == FH_MEAN)
            divide(job->type, results, lines, job->reducing.length);
    }
    fh_write_line(&job->out, tile->to, 0, lines, results);
}

static struct fh_line_dtype compared_as(aclDataType dtype)
{
    switch (dtype) {
    case ACL_BOOL:
    case ACL_UINT8:
        return (struct fh_line_dtype){dtype, FH_LINE_U8};
    case ACL_INT8:
        return (struct fh_line_dtype){dtype, FH_LINE_I8};
    case ACL_INT16:
        return (struct fh_line_dtype){dtype, FH_LINE_I16};
    case ACL_INT32:
        return (struct fh_line_dtype){dtype, FH_LINE_I32};
    default:
        return fh_summed_as(dtype);
    }
}

static void prepare(struct reduce_job *job, const struct fh_step *step)
{
    static const enum fh_reducer reductions[] = {FH_SUM,
                                                 FH_PRODUCT,
                                                 FH_MAX,
                                                 FH_MIN,
                                                 [FH_MEAN] = FH_SUM,
                                                 [FH_SQUARES] = FH_SUM,
                                                 [FH_NANSUM] = FH_SUM,
                                                 [FH_ARGMAX] = FH_MAX,
                                                 [FH_ARGMIN] = FH_MIN};
    enum fh_reducer reduce_values = reductions[step->reduction.reducer];
    aclDataType dtype = step->reduction.dtype;
    struct fh_line_dtype computed =
        reduce_values >= FH_MAX ? compared_as(dtype) : fh_summed_as(dtype);
    job->step = step;
    job->reducer = step->reduction.reducer;
    job->type = computed.type;
    fh_prepare_reduction(&job->reducing, &job->spare, step, computed, reduce_values);
    bool is_position = job->reducer >= FH_ARGMAX;
    fh_open_line(&job->out, step, 0, &step->layouts[FH_OUTER], 1, is_position ? ACL_INT64 : dtype,
                 is_position ? ACL_INT64 : computed.dtype);
}

static void reduce(const struct fh_step *step)
{
    struct reduce_job job;
    prepare(&job, step);
    const struct fh_reduction_job *reducing = &job.reducing;
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    struct fh_tiling tiling = {outer, fh_view_data(fh_step_output(step)),
                               fh_view_data(&step->operands[1].view), .visit = reduce_tile,
                               .job = &job};
    int threads = fh_threads_for(cost(step));
    int64_t most = FH_RESULTS_BYTES / fh_max(reducing->width, job.out.conversion.from_width),
            lines = fh_layout_count(outer);
    bool may_split =
        reducing->length >= 2 * reducing->chunk * threads && step->reduction.reducer < FH_ARGMAX;
    fh_choose_tiles(&tiling, 0, 1);
    if (reducing->goes_across)
        tiling.tile[0] = fh_lines_at_once(step, most, may_split ? 1 : threads);
    else if (reducing->chunk_numbers == 1)
        tiling.tile[0] = fh_min(fh_min(most, outer->dims[0]),
                                fh_divide_up(lines, threads == 1 ? 1 : 8 * (int64_t)threads));
    job.threads = may_split && lines / tiling.tile[0] < 4 * (int64_t)threads ? threads : 1;
    fh_visit_tiles(&tiling, job.threads > 1 ? 1 : threads);
}

const struct fh_cpu_step fh_cpu_reduce_step = {reduce, .cost = cost};
const struct fh_cpu_step fh_cpu_squared_deviations_step = {reduce, .cost = cost};
