/* Formulas: the strided engine, with a pipeline as its kernel. */
#include "cpu/elementwise/pipeline.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/engine.h"

static int64_t cost(const struct fh_plan *plan)
{
    int64_t each = fh_cost_of_computing(&plan->elementwise);
    for (int i = 0; i < plan->operand_count; i++) {
        int64_t width = plan->operands[i].view.width, step = plan->layouts->stride_bytes[i][0];
        each += step == width || step == 0 ? width : FH_STRIDED_COST;
    }
    return fh_cost_of(fh_plan_count(plan), each);
}

struct formula_job {
    struct fh_uniform constants[FH_MAX_INPUTS];
    bool is_constant[FH_MAX_INPUTS];
    const struct fh_formula_step *step;
    struct fh_pipeline pipeline;
};

static void count_row(const struct fh_formula_input *counter, char *to, int64_t first, int64_t step,
                      int64_t count)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    if (counter->is_random) {
        kernels->floats->draw(to, first, step, (int)count, counter);
    } else if (counter->dtype == ACL_DOUBLE) {
        kernels->floats->count((double *)to, first, step, (int)count);
    } else if (counter->dtype == ACL_INT64) {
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

static void count_panel(const struct fh_engine *engine, int operand,
                        const struct fh_counting *counting, char *buffer, int64_t buffer_pitch)
{
    const struct formula_job *job = engine->kernel.job;
    const struct fh_formula_input *counter = job->step->inputs;
    while (counter->operand != operand)
        counter++;
    /* Joined rows that count on from each other are one, which keeps the vectors full. */
    bool is_one_row = engine->joins_rows && counting->pitch == counting->columns * counting->step;
    for (int64_t row = 0; row < (is_one_row ? 1 : counting->rows); row++)
        count_row(counter, buffer + row * buffer_pitch, counting->first + row * counting->pitch,
                  counting->step, counting->columns * (is_one_row ? counting->rows : 1));
}

static void run_panel(const struct fh_engine *engine, const struct fh_panel *panel)
{
    const struct formula_job *job = engine->kernel.job;
    const struct fh_formula_step *step = job->step;
    const struct fh_pipeline *pipeline = &job->pipeline;
    struct fh_uniform uniforms[FH_MAX_INPUTS];
    for (int64_t row = 0; row < panel->rows; row++) {
        const char *from[FH_MAX_INPUTS];
        for (int i = 0; i < step->input_count; i++) {
            int index = step->inputs[i].operand;
            from[i] = job->is_constant[i] ? job->constants[i].group
                                          : panel->data[index] + row * panel->pitches[index];
            if (job->is_constant[i] || !pipeline->is_uniform[i])
                continue;
            if (row == 0 || panel->pitches[index] != 0)
                fh_spread_uniform(pipeline, i, from[i], &uniforms[i]);
            from[i] = uniforms[i].group;
        }
        char *to = panel->data[0] + row * panel->pitches[0];
        int second = step->second_output;
        if (second)
            fh_run_pair(pipeline, to, panel->data[second] + row * panel->pitches[second], from,
                        panel->columns);
        else
            fh_run_pipeline(pipeline, to, from, panel->columns);
    }
}

static void prepare_job(struct formula_job *job, const struct fh_plan *plan,
                        const struct fh_engine *engine)
{
    const struct fh_formula_step *step = job->step = &plan->elementwise;
    struct fh_pipeline *pipeline = &job->pipeline;
    pipeline->is_in_place = engine->is_in_place;
    pipeline->streams = engine->streams;
    for (int i = 0; i < step->input_count; i++)
        pipeline->is_uniform[i] = step->inputs[i].operand == 0 ||
                                  engine->operands[step->inputs[i].operand].way == FH_UNIFORM_ROWS;
    fh_prepare_pipeline(pipeline, step, fh_plan_output(plan)->dtype,
                        plan->operands[step->second_output].view.dtype);
    for (int i = 0; i < step->input_count; i++) {
        const struct fh_formula_input *input = &step->inputs[i];
        const struct fh_view *view = &plan->operands[input->operand].view;
        job->is_constant[i] = input->operand == 0 || (pipeline->is_uniform[i] && view->count == 1);
        if (job->is_constant[i])
            fh_spread_uniform(pipeline, i,
                              input->operand ? (const void *)fh_view_data(view) : &input->constant,
                              &job->constants[i]);
    }
}

static void run_formula(const struct fh_plan *plan)
{
    struct formula_job job; /* not cleared: it is large */
    struct fh_engine engine;
    fh_begin_engine(&engine, (struct fh_row_kernel){run_panel, count_panel, &job,
                                                    .longest_joined_row = 2 * (int64_t)FH_GROUP,
                                                    .takes_uniform_rows = true});
    for (int i = 0; i < plan->operand_count; i++)
        fh_add_to_engine(&engine, &plan->operands[i].view,
                         i == 0 || i == plan->elementwise.second_output, !plan->operands[i].access);
    fh_plan_engine(&engine, plan->layouts, fh_threads_for(cost(plan)));
    prepare_job(&job, plan, &engine);
    fh_run_engine(&engine);
}

static bool needs_library(const struct fh_plan *plan)
{
    const struct fh_formula_step *step = &plan->elementwise;
    return fh_needs_library(step->formula, step->dtype);
}

const struct fh_cpu_step fh_cpu_formula_step = {
    run_formula, .cost = cost, .open_library = fh_open_sleef, .needs_library = needs_library};
