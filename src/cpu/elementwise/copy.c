/* Copies and the EXACT formulas, whose kernels take contiguous rows of any length. */
#include "cpu/elementwise/copy.h"

#include <string.h>

#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/engine.h"
#include "plan/overlap.h"

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of_moving(step, 2);
}

static fh_map_kernel kernel_of(const struct fh_step *step)
{
    if (step->kind != FH_STEP_FORMULA)
        return fh_machine.kernels->copy;
    const struct fh_exact_kernels *kernels =
        &fh_machine.kernels->exact[step->program.instructions->formula];
    aclDataType dtype = fh_step_output(step)->dtype;
    return dtype == ACL_FLOAT16 ? kernels->f16 : dtype == ACL_BF16 ? kernels->bf16 : kernels->f32;
}

static void map_panel(const struct fh_engine *engine, const struct fh_panel *panel)
{
    const fh_map_kernel *kernel = engine->kernel.job;
    if (engine->shares_buffer && *kernel == fh_machine.kernels->copy)
        return;
    (*kernel)(panel->data[0], panel->data[1],
              &(struct fh_rows){panel->columns * engine->operands[0].view->width, panel->rows,
                                panel->pitches[0], panel->pitches[1], engine->streams});
}

static FH_OFF_PATH void map_strided(const struct fh_step *step, int threads)
{
    struct fh_engine engine;
    fh_map_kernel kernel = kernel_of(step);
    int64_t line = FH_CACHE_LINE >> fh_width_rank(fh_step_output(step)->width);
    fh_begin_engine(&engine, (struct fh_row_kernel){map_panel, .job = &kernel,
                                                    .longest_joined_row = line - 1,
                                                    .may_share_buffer = true});
    fh_add_to_engine(&engine, fh_step_output(step), true, false);
    fh_add_to_engine(&engine, fh_step_input(step), false, false);
    fh_plan_engine(&engine, step->layouts, threads);
    fh_run_engine(&engine);
}

struct run_job {
    fh_map_kernel kernel;
    char *to;
    const char *from;
    bool streaming;
};

static void map_contiguous(void *data, int64_t begin, int64_t end)
{
    const struct run_job *job = data;
    job->kernel(job->to + begin, job->from + begin,
                &(struct fh_rows){.bytes = end - begin, .count = 1, .streaming = job->streaming});
    if (job->streaming)
        fh_finish_streaming();
}

void fh_cpu_copy(const struct fh_step *step)
{
    const struct fh_layout *layout = step->layouts;
    const struct fh_view *output = fh_step_output(step);
    char *to = fh_view_data(output);
    const char *from = fh_view_data(fh_step_input(step));
    int64_t bytes = output->count * output->width;
    int threads = fh_threads_for(cost(step));
    bool has_rows =
        layout->stride_bytes[0][0] == output->width && layout->stride_bytes[1][0] == output->width;
    /* One contiguous run needs no strided engine, and a small one cannot afford its planning. */
    if (has_rows && layout->rank == 1)
        fh_parallel_bytes(
            bytes, threads, map_contiguous,
            &(struct run_job){kernel_of(step), to, from, fh_should_stream(2 * bytes, to == from)});
    else
        map_strided(step, threads);
}

/* Operators have their overlapping inputs staged, but a transfer has no workspace for that. */
static void transfer(const struct fh_step *step)
{
    const struct fh_view *to = fh_step_output(step);
    const struct fh_view *from = fh_step_input(step);
    if (step->layouts->rank == 1 && to->span_bytes == to->count && from->span_bytes == to->count &&
        fh_views_overlap(to, from) != FH_DISJOINT)
        memmove(fh_view_data(to), fh_view_data(from), (size_t)to->count);
    else
        fh_cpu_copy(step);
}

const struct fh_cpu_step fh_cpu_copy_step = {fh_cpu_copy, .cost = cost, .only_moves_bytes = true};
const struct fh_cpu_step fh_cpu_transfer_step = {transfer, .cost = cost, .only_moves_bytes = true};
