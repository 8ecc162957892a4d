#include "ops/core/fusion.h"

#include "base/invariant.h"
#include "check/check.h"
#include "ops/core/builders.h"
#include "plan/overlap.h"

/* A run of steps that may become one. Each has one instruction, and its operand 0 is the result. */
struct run {
    const struct fh_step *steps;
    int first; /* the position of the first in the plan */
    int count;
    aclDataType dtype;   /* of its program */
    const int *last_use; /* for each temporary, the last step of the plan that touches it */
};

static const struct fh_instruction *instruction_of(const struct fh_step *step)
{
    return step->program.instructions;
}

static bool is_same_memory(const struct fh_operand *a, const struct fh_operand *b)
{
    return a->access && a->source == b->source &&
           (a->source != FH_FROM_WORKSPACE || a->version == b->version);
}

static bool is_same_view(const struct fh_operand *a, const struct fh_operand *b)
{
    return is_same_memory(a, b) && a->view.dtype == b->view.dtype &&
           fh_same_elements(&a->view, &b->view);
}

/* The step of the run that wrote what `input` is to hold, or -1. */
static int writer_of(const struct run *run, int reader, const struct fh_operand *input)
{
    int before = input->source >= 0 ? (int)fh_min(reader, input->version - run->first) : reader;
    while (--before >= 0 && !is_same_memory(input, run->steps[before].operands))
        continue;
    return (int)fh_max(before, -1);
}

/* Whether anything after the run needs a step's result. */
static bool escapes(const struct run *run, int step)
{
    const struct fh_operand *result = run->steps[step].operands;
    return result->source != FH_FROM_WORKSPACE ||
           run->last_use[result->version] >= run->first + run->count;
}

/* One type must hold every register, for a GPU's kernel. Any of them holds a bool. */
static bool fits_type(aclDataType dtype, aclDataType program)
{
    const fh_dtype_set types[] = {FH_FLT, FH_F64, FH_CPLX, FH_DTYPE(ACL_UINT64)};
    for (size_t i = 0; i < FH_COUNT_OF(types) && dtype != ACL_BOOL; i++)
        if (fh_dtype_in(dtype, types[i]) != fh_dtype_in(program, types[i]))
            return false;
    return true;
}

static bool can_be_fused(const struct fh_step *step, aclDataType program)
{
    const struct fh_instruction *own = instruction_of(step);
    /* The checker needs a select's mask in memory, to know which elements of a tensor it reads. */
    for (int i = 1; fh_is_checking && i < step->operand_count; i++)
        if (step->operands[i].access & FH_PARTLY_USED && step->operands[i].source >= 0)
            return false;
    if (own->dtype == ACL_BOOL && program != ACL_BOOL)
        return own->formula <= FH_SELECT ||
               (fh_gives_bool(own->formula) && fh_formula_takes(own->formula, program));
    return fits_type(own->dtype, program);
}

/* Whether the run and one more step can be computed one element at a time, with no hazard. */
static bool is_independent(const struct run *run, const struct fh_step *next)
{
    const struct fh_operand *result = next->operands;
    for (int i = 1; i < next->operand_count; i++) {
        int writer = writer_of(run, run->count, &next->operands[i]);
        if (writer >= 0 && !is_same_view(&next->operands[i], run->steps[writer].operands))
            return false;
    }
    for (const struct fh_step *step = run->steps; step < next; step++) {
        const struct fh_operand *earlier = step->operands;
        if (result->source >= 0 && earlier->source >= 0
                ? fh_views_overlap(&result->view, &earlier->view) != FH_DISJOINT
                : is_same_memory(result, earlier))
            return false;
        /* A tensor that is read is staged if it must be, but a temporary never is. */
        for (int i = 1; result->source < 0 && i < step->operand_count; i++)
            if (is_same_memory(result, &step->operands[i]) &&
                !is_same_view(result, &step->operands[i]))
                return false;
    }
    return true;
}

/* Whether the step reads a result or a large input of those before it, so that fusing saves a pass.
 */
static bool shares_data(const struct run *run, int step)
{
    const struct fh_step *own = &run->steps[step];
    for (const struct fh_step *other = run->steps; other < own; other++)
        for (int i = 1; i < own->operand_count; i++)
            for (int k = 0; k < other->operand_count; k++)
                if (is_same_view(&own->operands[i], &other->operands[k]) &&
                    own->operands[i].view.count == own->operands->view.count)
                    return true;
    return false;
}

static bool is_elementwise(const struct fh_step *step)
{
    return step->kind == FH_STEP_FORMULA || step->kind == FH_STEP_COPY;
}

/* Extends the run as far as its data allows. The limits of a program are applied later. */
static void grow(struct run *run, int most)
{
    run->count = 1;
    run->dtype = is_elementwise(run->steps) ? run->steps->program.dtype : ACL_DT_UNDEFINED;
    if (!is_elementwise(run->steps) || !can_be_fused(run->steps, run->dtype))
        return;
    for (; run->count < fh_min(most, FH_MAX_INSTRUCTIONS); run->count++) {
        const struct fh_step *next = &run->steps[run->count];
        const struct fh_operand *last = next[-1].operands;
        if (!is_elementwise(next) || !fh_same_shape(&next->operands->view, &last->view) ||
            !can_be_fused(next, run->dtype) || !fits_type(last->view.dtype, run->dtype) ||
            (last->source >= 0 && !shares_data(run, run->count)) || !is_independent(run, next))
            return;
    }
}

struct assembly {
    int operand_count, count, input_count;
    struct fh_operand operands[FH_MAX_PROGRAM_OPERANDS];
    struct fh_instruction instructions[FH_MAX_INSTRUCTIONS];
    int free_from[FH_REGISTERS]; /* the first instruction that may write each */
};

/* Gives its position, or 0 if there are too many. */
static int add_operand(struct assembly *assembly, const struct fh_operand *operand)
{
    int position = 1;
    for (const struct fh_operand *known = assembly->operands + 1;
         position < assembly->operand_count; position++, known++)
        if (!((known->access | operand->access) & FH_WRITE) && is_same_view(known, operand) &&
            known->version == operand->version)
            return position;
    if (position == FH_MAX_PROGRAM_OPERANDS)
        return 0;
    assembly->operands[assembly->operand_count++] = *operand;
    assembly->operands[position].access &= ~(FH_PARTLY_USED | FH_SELECTOR);
    return position;
}

/* Linear-scan allocation. Gives ~N for register N, or 0 if none is free. */
static int allocate_register(struct assembly *assembly, const struct run *run, int step)
{
    int last_reader = escapes(run, step) ? run->count : step, number = 0;
    for (int later = run->count - 1; later > last_reader; later--)
        for (int i = 1; i < run->steps[later].operand_count; i++)
            if (writer_of(run, later, &run->steps[later].operands[i]) == step)
                last_reader = later;
    while (number < FH_REGISTERS && assembly->free_from[number] > step)
        number++;
    if (number == FH_REGISTERS)
        return 0;
    assembly->free_from[number] = last_reader + 1;
    return ~number;
}

/* The last step writes its own result, and the others' that escape are stored after that. False if
 * the run exceeds a limit of programs. */
static bool assemble(struct assembly *assembly, const struct run *run)
{
    assembly->operands[0] = run->steps[run->count - 1].operands[0];
    assembly->operand_count = 1;
    assembly->count = run->count;
    assembly->input_count = 0;
    memset(assembly->free_from, 0, sizeof assembly->free_from);
    for (int step = 0; step < run->count; step++) {
        const struct fh_operand *operands = run->steps[step].operands;
        FH_ASSERT(operands);
        struct fh_instruction *own = &assembly->instructions[step];
        *own = *instruction_of(&run->steps[step]);
        for (struct fh_formula_input *input = own->inputs; input < own->inputs + own->input_count;
             input++) {
            const struct fh_operand *given = input->operand ? &operands[input->operand] : NULL;
            int writer = given ? writer_of(run, step, given) : -1;
            if (given)
                input->operand = writer >= 0 ? assembly->instructions[writer].result
                                             : add_operand(assembly, given);
            if ((given && input->operand == 0) ||
                (writer < 0 && ++assembly->input_count > FH_MAX_PROGRAM_INPUTS))
                return false;
        }
        if (step == run->count - 1)
            break;
        if (!(own->result = allocate_register(assembly, run, step)))
            return false;
        if (!escapes(run, step))
            continue;
        int output = add_operand(assembly, operands);
        if (output == 0 || assembly->count == FH_MAX_INSTRUCTIONS)
            return false;
        assembly->instructions[assembly->count++] =
            (struct fh_instruction){FH_IDENTITY,
                                    own->result_dtype,
                                    own->result_dtype,
                                    output,
                                    1,
                                    .inputs = {{own->result, .dtype = own->result_dtype}}};
    }
    return true;
}

static void *kept(struct fh_call *call, const void *items, size_t bytes)
{
    void *copy = fh_plan_memory(call, bytes);
    return copy ? memcpy(copy, items, bytes) : NULL;
}

/* Shortens the run until it is one step, or one program that is worth having. */
static struct fh_step fuse(struct fh_call *call, struct run *run)
{
    struct assembly assembly;
    while (run->count > 1 && !(shares_data(run, run->count - 1) && assemble(&assembly, run)))
        run->count--;
    struct fh_step step = run->steps[0];
    if (run->count == 1)
        return step;
    step.kind = FH_STEP_FORMULA;
    step.operand_count = assembly.operand_count;
    step.operands =
        kept(call, assembly.operands, (size_t)step.operand_count * sizeof *step.operands);
    step.program = (struct fh_program){
        run->dtype, assembly.count,
        kept(call, assembly.instructions, (size_t)assembly.count * sizeof *assembly.instructions)};
    return step;
}

FH_OFF_PATH void fh_fuse_steps(struct fh_call *call)
{
    struct fh_plan *plan = call->plan;
    int *last_use = fh_call_memory(call, (size_t)call->temporaries * sizeof(int));
    /* A tensor's version is a number of steps, so it changes as they merge. */
    int *versions = fh_call_memory(call, ((size_t)plan->step_count + 1) * sizeof(int));
    if (!versions)
        return;
    for (int step = 0; step < plan->step_count; step++)
        for (int i = 0; i < plan->steps[step].operand_count; i++)
            if (plan->steps[step].operands[i].source == FH_FROM_WORKSPACE)
                last_use[plan->steps[step].operands[i].version] = step;
    int count = versions[0] = 0;
    for (struct run run = {.last_use = last_use}; run.first < plan->step_count;
         run.first += run.count) {
        run.steps = &plan->steps[run.first];
        grow(&run, plan->step_count - run.first);
        struct fh_step step = fuse(call, &run);
        if (call->status != 0)
            return;
        for (int i = 1; i <= run.count; i++)
            versions[run.first + i] = count + 1;
        for (struct fh_operand *operand = step.operands;
             operand < step.operands + step.operand_count; operand++)
            if (operand->source >= 0)
                operand->version = (int)fh_min(versions[operand->version], count);
        plan->steps[count++] = step;
    }
    plan->step_count = count;
}
