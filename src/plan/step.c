#include "plan/step.h"

#include <inttypes.h>
#include <string.h>

void fh_step_arrange(struct fh_step *step)
{
    if (fh_step_kinds[step->kind].arrange)
        fh_step_kinds[step->kind].arrange(step);
}

static struct fh_step *step_between(struct fh_step *step, const struct fh_view *to,
                                    const struct fh_view *from)
{
    fh_step_add(step, "dst", FH_WRITE, to);
    fh_step_add(step, "src", FH_READ, from);
    fh_step_arrange(step);
    return step;
}

struct fh_step *fh_transfer_step(struct fh_step_storage *storage, const char *call, char *to,
                                 const char *from, int64_t bytes)
{
    struct fh_view target = fh_view_of_bytes(to, bytes),
                   source = fh_view_of_bytes((char *)from, bytes);
    return step_between(fh_step_begin(storage, call, FH_STEP_TRANSFER), &target, &source);
}

struct fh_step *fh_copy_step(struct fh_step_storage *storage, const char *call,
                             const struct fh_view *to, const struct fh_view *from)
{
    return step_between(fh_step_begin(storage, call, FH_STEP_COPY), to, from);
}

bool fh_cat_only_copies(const struct fh_step *cat)
{
    for (int i = 0; i < cat->operand_count; i++)
        if (cat->operands[i].view.dtype != cat->dtype)
            return false;
    return true;
}

struct fh_step *fh_cat_part(struct fh_step_storage *storage, const struct fh_step *cat, int operand,
                            int64_t *start)
{
    const struct fh_view *from = &cat->operands[operand].view;
    struct fh_view to = *fh_step_output(cat);
    int axis = __builtin_ctz(cat->axes);
    to.offset += *start * to.strides[axis];
    *start += to.dims[axis] = from->dims[axis];
    fh_remeasure(&to);
    return fh_copy_step(storage, cat->call, &to, from);
}

static size_t operand_bytes(const struct fh_step *step)
{
    return (size_t)step->operand_count * sizeof *step->operands;
}

static size_t layout_bytes(const struct fh_step *step)
{
    return (size_t)fh_step_kinds[step->kind].layout_count * sizeof *step->layouts;
}

static size_t program_bytes(const struct fh_step *step)
{
    return step->kind == FH_STEP_FORMULA
               ? (size_t)step->program.count * sizeof(struct fh_instruction)
               : 0;
}

size_t fh_payload_bytes(const struct fh_step *step)
{
    return operand_bytes(step) + layout_bytes(step) + program_bytes(step);
}

char *fh_clone_step(struct fh_step *to, const struct fh_step *from, char *memory)
{
    *to = *from;
    to->operands = memcpy(memory, from->operands, operand_bytes(from));
    to->layouts = memcpy(memory + operand_bytes(from), from->layouts, layout_bytes(from));
    memory += operand_bytes(from) + layout_bytes(from);
    if (from->kind == FH_STEP_FORMULA)
        to->program.instructions = memcpy(memory, from->program.instructions, program_bytes(from));
    return memory + program_bytes(from);
}

size_t fh_steps_bytes(const struct fh_step *steps, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += sizeof *steps + fh_payload_bytes(&steps[i]);
    return bytes;
}

struct fh_step *fh_clone_steps(void *memory, const struct fh_step *steps, int count)
{
    struct fh_step *clones = memory;
    char *payloads = (char *)(clones + count);
    for (int i = 0; i < count; i++)
        payloads = fh_clone_step(&clones[i], &steps[i], payloads);
    return clones;
}

FH_OFF_PATH struct fh_text fh_fault_text(const struct fh_fault *fault)
{
    struct fh_text text = {""};
    const struct fh_index_rule *rule = &fault->rule;
    if (fault->cause)
        fh_append(&text, "%s", fault->cause);
    else if (fault->assertion)
        fh_append(&text, "%s is %" PRId64 "; it must be 0", fault->assertion, fault->index);
    else if (rule->is_list)
        fh_append(&text,
                  "%s selects %" PRId64
                  " elements, which does not broadcast with the values and the other indices",
                  rule->name, fault->index - rule->bound);
    else
        fh_append(&text, "%s[%" PRId64 "] is %" PRId64 ", outside [%" PRId64 ", %" PRId64 ")",
                  rule->name, fault->position, fault->index,
                  rule->allows_negative ? -rule->bound : 0, rule->bound);
    return text;
}
