/* Elementwise programs. The strided engine supplies contiguous rows, and each instruction's
 * pipeline runs on a block of a row in turn, so that the registers stay in the level 1 cache. */
#include "cpu/elementwise/copy.h"
#include "cpu/elementwise/pipeline.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "cpu/strided/engine.h"

enum { REGISTER_BYTES = 2 * FH_KIB };

static int64_t cost(const struct fh_step *step)
{
    if (fh_is_exact_unary(&step->program))
        return fh_cost_of_moving(step, 2);
    int64_t each = 2 * (step->program.count - 1);
    for (int i = 0; i < step->program.count; i++)
        each += fh_cost_of_computing(&step->program.instructions[i]);
    for (int i = 0; i < step->operand_count; i++) {
        int64_t width = step->operands[i].view.width, stride = step->layouts->stride_bytes[i][0];
        each += stride == width || stride == 0 ? width : FH_STRIDED_COST;
    }
    return fh_cost_of(fh_step_count(step), each);
}

/* An input that is the same along a row reaches its kernel as a group of copies. A constant's group
 * is made once, and any other once for each row. */
struct formula_job {
    const struct fh_program *program;
    int64_t block; /* in elements */
    const struct fh_formula_input *iotas[FH_MAX_PROGRAM_OPERANDS];
    struct stage {
        struct fh_pipeline pipeline;
        int groups[FH_MAX_INPUTS]; /* which one each uniform input has */
        bool is_constant[FH_MAX_INPUTS];
    } stages[FH_MAX_INSTRUCTIONS];
    struct fh_uniform constants[FH_MAX_PROGRAM_INPUTS];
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
    const struct fh_formula_input *iota = job->iotas[operand];
    /* Joined rows that count on from each other are one, which keeps the vectors full. */
    bool is_one_row = engine->joins_rows && offsets->pitch == offsets->columns * offsets->step;
    for (int64_t row = 0; row < (is_one_row ? 1 : offsets->rows); row++)
        write_iota_row(iota, buffer + row * buffer_pitch, offsets->first + row * offsets->pitch,
                       offsets->step, offsets->columns * (is_one_row ? offsets->rows : 1));
}

/* What a thread has for the block at hand. */
struct block {
    struct fh_uniform uniforms[FH_MAX_PROGRAM_INPUTS];
    alignas(FH_CACHE_LINE) char registers[FH_REGISTERS][REGISTER_BYTES];
    const struct fh_panel *panel;
    int64_t row, column, count;
};

static char *address_of(struct block *block, int operand, int width)
{
    const struct fh_panel *panel = block->panel;
    return operand < 0 ? block->registers[~operand]
                       : panel->data[operand] + block->row * panel->pitches[operand] +
                             block->column * width;
}

static void run_instruction(const struct formula_job *job, int number, struct block *block)
{
    const struct fh_instruction *instruction = &job->program->instructions[number];
    const struct stage *stage = &job->stages[number];
    const struct fh_pipeline *pipeline = &stage->pipeline;
    const char *from[FH_MAX_INPUTS];
    for (int i = 0; i < instruction->input_count; i++) {
        int operand = instruction->inputs[i].operand;
        if (!pipeline->is_uniform[i]) {
            from[i] = address_of(block, operand, pipeline->inputs[i].from_width);
        } else if (stage->is_constant[i]) {
            from[i] = job->constants[stage->groups[i]].group;
        } else {
            struct fh_uniform *uniform = &block->uniforms[stage->groups[i]];
            if (block->column == 0 && (block->row == 0 || block->panel->pitches[operand] != 0))
                fh_broadcast_uniform(pipeline, i, address_of(block, operand, 0), uniform);
            from[i] = uniform->group;
        }
    }
    fh_run_pipeline(pipeline, address_of(block, instruction->result, pipeline->output.to_width),
                    from, block->count);
}

static void run_panel(const struct fh_engine *engine, const struct fh_panel *panel)
{
    const struct formula_job *job = engine->kernel.job;
    struct block block; /* not cleared: it is large */
    block.panel = panel;
    for (block.row = 0; block.row < panel->rows; block.row++)
        for (block.column = 0; block.column < panel->columns; block.column += block.count) {
            block.count = fh_min(job->block, panel->columns - block.column);
            for (int i = 0; i < job->program->count; i++)
                run_instruction(job, i, &block);
        }
}

static bool is_beyond_core_cache(const struct fh_engine *engine, int operand)
{
    return operand > 0 && engine->operands[operand].route == FH_DIRECT &&
           engine->operands[operand].view->span_bytes >
               engine->threads * fh_machine.core_cache_bytes / 2;
}

static void prepare_job(struct formula_job *job, const struct fh_step *step,
                        const struct fh_engine *engine)
{
    job->program = &step->program;
    job->block = INT64_MAX;
    for (int number = 0, groups = 0; number < job->program->count; number++) {
        const struct fh_instruction *instruction = &job->program->instructions[number];
        const struct fh_formula_input *inputs = instruction->inputs;
        struct stage *stage = &job->stages[number];
        struct fh_pipeline *pipeline = &stage->pipeline;
        pipeline->is_in_place = instruction->result == 0 && engine->is_in_place;
        pipeline->streams = instruction->result == 0 && engine->streams;
        pipeline->prefetches = false;
        for (int i = 0; i < instruction->input_count; i++)
            pipeline->prefetches |= is_beyond_core_cache(engine, inputs[i].operand);
        for (int i = 0; i < instruction->input_count; i++)
            pipeline->is_uniform[i] =
                inputs[i].operand == 0 ||
                (inputs[i].operand > 0 &&
                 engine->operands[inputs[i].operand].route == FH_UNIFORM_ROWS);
        fh_prepare_pipeline(pipeline, instruction);
        if (instruction->result < 0)
            job->block = fh_min(job->block, REGISTER_BYTES / pipeline->output.to_width);
        for (int i = 0; i < instruction->input_count; i++) {
            if (inputs[i].operand > 0)
                job->iotas[inputs[i].operand] = &inputs[i];
            if (!pipeline->is_uniform[i])
                continue;
            const struct fh_view *view = &step->operands[inputs[i].operand].view;
            stage->groups[i] = groups++;
            stage->is_constant[i] = inputs[i].operand == 0 || view->count == 1;
            if (stage->is_constant[i])
                fh_broadcast_uniform(pipeline, i,
                                     inputs[i].operand ? (const void *)fh_view_data(view)
                                                       : &inputs[i].constant,
                                     &job->constants[stage->groups[i]]);
        }
    }
}

static __attribute__((noinline)) void run_program(const struct fh_step *step)
{
    struct formula_job job; /* not cleared: it is large */
    struct fh_engine engine;
    fh_begin_engine(&engine, (struct fh_row_kernel){run_panel, write_iota_panel, &job,
                                                    .longest_joined_row = 2 * (int64_t)FH_GROUP,
                                                    .takes_uniform_rows = true});
    for (const struct fh_operand *operand = step->operands;
         operand < step->operands + step->operand_count; operand++)
        fh_add_to_engine(&engine, &operand->view, operand->access & FH_WRITE, !operand->access);
    fh_plan_engine(&engine, step->layouts, fh_threads_for(cost(step)));
    prepare_job(&job, step, &engine);
    fh_run_engine(&engine);
}

static void run(const struct fh_step *step)
{
    if (fh_is_exact_unary(&step->program))
        fh_cpu_copy(step);
    else
        run_program(step);
}

static bool needs_library(const struct fh_step *step)
{
    for (int i = 0; i < step->program.count; i++)
        if (fh_needs_library(step->program.instructions[i].formula,
                             step->program.instructions[i].dtype))
            return true;
    return false;
}

const struct fh_cpu_step fh_cpu_formula_step = {run, .cost = cost, .open_library = fh_open_sleef,
                                                .needs_library = needs_library};
