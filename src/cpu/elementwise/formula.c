/* Formulas: the strided engine, with a pipeline as its kernel. */
#include "cpu/elementwise/pipeline.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/engine.h"

static int64_t cost(const struct fh_step *step)
{
    int64_t each = fh_cost_of_computing(&step->elementwise);
    for (int i = 0; i < step->operand_count; i++) {
        int64_t width = step->operands[i].view.width, stride = step->layouts->stride_bytes[i][0];
        each += stride == width || stride == 0 ? width : FH_STRIDED_COST;
    }
    return fh_cost_of(fh_step_count(step), each);
}

struct formula_job {
    struct fh_uniform constants[FH_MAX_INPUTS];
    bool is_constant[FH_MAX_INPUTS];
    const struct fh_formula_step *formula;
    struct fh_pipeline pipeline;
};

static void write_iota_row(const struct fh_formula_input *iota, char *to, int64_t first,
                           int64_t step, int64_t count)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    if (iota->is_random) {
        kernels->floats->draw(to, first, step, (int)count, iota);
    } else if (iota->dtype == ACL_DOUBLE) {
        kernels->floats->count((double *)to, first, step, (int)count);
    } else if (iota->dtype == ACL_INT64) {
        kernels->integers->count((int64_t *)to, first, step, count);
    } else {
        /* A bool's step is 1, 0 or -1, so a row changes once at most. */
        int64_t same = (first >= 0 ? step < 0 : step > 0)
                           ? fh_min(count, first >= 0 ? first + 1 : -first)
                           : count;
        memset(to, first >= 0, (size_t)same);
        memset(to + same, first < 0, (size_t)(count - same));
    }
}

static void write_iota_panel(const struct fh_engine *engine, int operand,
                             const struct fh_iota_panel *offsets, char *buffer,
                             int64_t buffer_pitch)
{
    const struct formula_job *job = engine->kernel.job;
    const struct fh_formula_input *iota = job->formula->inputs;
    while (iota->operand != operand)
        iota++;
    /* Joined rows that count on from each other are one, which keeps the vectors full. */
    bool is_one_row = engine->joins_rows && offsets->pitch == offsets->columns * offsets->step;
    for (int64_t row = 0; row < (is_one_row ? 1 : offsets->rows); row++)
        write_iota_row(iota, buffer + row * buffer_pitch, offsets->first + row * offsets->pitch,
                       offsets->step, offsets->columns * (is_one_row ? offsets->rows : 1));
}

static void run_panel(const struct fh_engine *engine, const struct fh_panel *panel)
{
    const struct formula_job *job = engine->kernel.job;
    const struct fh_formula_step *formula = job->formula;
    const struct fh_pipeline *pipeline = &job->pipeline;
    struct fh_uniform uniforms[FH_MAX_INPUTS];
    for (int64_t row = 0; row < panel->rows; row++) {
        const char *from[FH_MAX_INPUTS];
        for (int i = 0; i < formula->input_count; i++) {
            int index = formula->inputs[i].operand;
            from[i] = job->is_constant[i] ? job->constants[i].group
                                          : panel->data[index] + row * panel->pitches[index];
            if (job->is_constant[i] || !pipeline->is_uniform[i])
                continue;
            if (row == 0 || panel->pitches[index] != 0)
                fh_broadcast_uniform(pipeline, i, from[i], &uniforms[i]);
            from[i] = uniforms[i].group;
        }
        char *to = panel->data[0] + row * panel->pitches[0];
        int second = formula->second_output;
        if (second)
            fh_run_pair(pipeline, to, panel->data[second] + row * panel->pitches[second], from,
                        panel->columns);
        else
            fh_run_pipeline(pipeline, to, from, panel->columns);
    }
}

static void prepare_job(struct formula_job *job, const struct fh_step *step,
                        const struct fh_engine *engine)
{
    const struct fh_formula_step *formula = job->formula = &step->elementwise;
    struct fh_pipeline *pipeline = &job->pipeline;
    pipeline->is_in_place = engine->is_in_place;
    pipeline->streams = engine->streams;
    for (int i = 0; i < formula->input_count; i++)
        pipeline->is_uniform[i] =
            formula->inputs[i].operand == 0 ||
            engine->operands[formula->inputs[i].operand].way == FH_UNIFORM_ROWS;
    fh_prepare_pipeline(pipeline, formula, fh_step_output(step)->dtype,
                        step->operands[formula->second_output].view.dtype);
    for (int i = 0; i < formula->input_count; i++) {
        const struct fh_formula_input *input = &formula->inputs[i];
        const struct fh_view *view = &step->operands[input->operand].view;
        job->is_constant[i] = input->operand == 0 || (pipeline->is_uniform[i] && view->count == 1);
        if (job->is_constant[i])
            fh_broadcast_uniform(
                pipeline, i, input->operand ? (const void *)fh_view_data(view) : &input->constant,
                &job->constants[i]);
    }
}

static void run_formula(const struct fh_step *step)
{
    struct formula_job job; /* not cleared: it is large */
    struct fh_engine engine;
    fh_begin_engine(&engine, (struct fh_row_kernel){run_panel, write_iota_panel, &job,
                                                    .longest_joined_row = 2 * (int64_t)FH_GROUP,
                                                    .takes_uniform_rows = true});
    for (int i = 0; i < step->operand_count; i++)
        fh_add_to_engine(&engine, &step->operands[i].view,
                         i == 0 || i == step->elementwise.second_output, !step->operands[i].access);
    fh_plan_engine(&engine, step->layouts, fh_threads_for(cost(step)));
    prepare_job(&job, step, &engine);
    fh_run_engine(&engine);
}

static bool needs_library(const struct fh_step *step)
{
    const struct fh_formula_step *formula = &step->elementwise;
    return fh_needs_library(formula->formula, formula->dtype);
}

const struct fh_cpu_step fh_cpu_formula_step = {
    run_formula, .cost = cost, .open_library = fh_open_sleef, .needs_library = needs_library};
