/* Reductions: sharing out the lines, and finishing their results. */
#include <stdalign.h>

#include "cpu/machine/parallel.h"
#include "cpu/reduction/folding.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"

static int64_t cost(const struct fh_plan *plan)
{
    return fh_cost_of(fh_plan_input(plan)->count, fh_plan_input(plan)->width);
}

struct reduce_job {
    enum fh_reducer reducer;
    enum fh_line_type type;
    struct fh_folding folding, spare;
    struct fh_line out;
    int threads; /* for each tile */
};

static FH_OFF_PATH void find_best(const struct fh_folding *job, const char *from, int64_t lines,
                                  int64_t *where)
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

static void reduce_tile(const void *data, const struct fh_tile *tile)
{
    const struct reduce_job *job = data;
    int64_t lines = tile->extents[0];
    alignas(FH_CACHE_LINE) char results[FH_RESULTS_BYTES];
    if (job->reducer >= FH_ARGMAX) {
        find_best(&job->folding, tile->from, lines, (int64_t *)results);
    } else {
        fh_fold_lines(&job->folding, tile->from, lines, job->threads, results);
        if (job->reducer == FH_MEAN)
            divide(job->type, results, lines, job->folding.length);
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

static void prepare(struct reduce_job *job, const struct fh_plan *plan)
{
    static const enum fh_reducer folds[] = {FH_SUM,
                                            FH_PRODUCT,
                                            FH_MAX,
                                            FH_MIN,
                                            [FH_MEAN] = FH_SUM,
                                            [FH_SQUARES] = FH_SUM,
                                            [FH_ARGMAX] = FH_MAX,
                                            [FH_ARGMIN] = FH_MIN};
    enum fh_reducer fold = folds[plan->reduction.reducer];
    aclDataType dtype = plan->reduction.dtype;
    struct fh_line_dtype computed = fold >= FH_MAX ? compared_as(dtype) : fh_summed_as(dtype);
    job->reducer = plan->reduction.reducer;
    job->type = computed.type;
    fh_prepare_folding(&job->folding, &job->spare, plan, computed, fold);
    bool is_position = job->reducer >= FH_ARGMAX;
    fh_open_line(&job->out, plan, 0, &plan->layouts[FH_OUTER], 1, is_position ? ACL_INT64 : dtype,
                 is_position ? ACL_INT64 : computed.dtype);
}

static void reduce(const struct fh_plan *plan)
{
    struct reduce_job job;
    prepare(&job, plan);
    const struct fh_folding *folding = &job.folding;
    const struct fh_layout *outer = &plan->layouts[FH_OUTER];
    struct fh_tiling tiling = {outer, fh_view_data(fh_plan_output(plan)),
                               fh_view_data(fh_plan_input(plan)), .visit = reduce_tile,
                               .job = &job};
    int threads = fh_threads_for(cost(plan));
    int64_t most = FH_RESULTS_BYTES / fh_max(folding->width, job.out.conversion.from_width),
            lines = fh_layout_count(outer);
    bool may_split =
        folding->length >= 2 * folding->chunk * threads && plan->reduction.reducer < FH_ARGMAX;
    fh_choose_tiles(&tiling, 0, 1);
    if (folding->goes_across)
        tiling.tile[0] = fh_lines_at_once(plan, most, may_split ? 1 : threads);
    else if (folding->chunk_numbers == 1)
        tiling.tile[0] = fh_min(fh_min(most, outer->dims[0]),
                                fh_divide_up(lines, threads == 1 ? 1 : 8 * (int64_t)threads));
    job.threads = may_split && lines / tiling.tile[0] < 4 * (int64_t)threads ? threads : 1;
    fh_visit_tiles(&tiling, job.threads > 1 ? 1 : threads);
}

const struct fh_cpu_step fh_cpu_reduce_step = {reduce, .cost = cost};
