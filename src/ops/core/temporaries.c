#include "ops/core/temporaries.h"

#include "base/integers.h"
#include "plan/staging.h"

/* A part of the workspace, as large as the largest of the temporaries that take turns in it. */
struct part {
    int64_t bytes, offset;
    struct part *next_free;
};

struct temporary {
    int64_t bytes;
    int last_step;
    struct part *part;
    bool has_ended;
};

struct placing {
    struct temporary *temporaries;
    struct part *parts, *free_parts;
    int part_count;
};

typedef void (*operand_visitor)(struct placing *placing, struct temporary *temporary,
                                struct fh_operand *operand, int step);

static void visit_step(struct placing *placing, struct fh_plan *plan, int step,
                       operand_visitor visit)
{
    for (int i = 0; i < plan->steps[step].operand_count; i++) {
        struct fh_operand *operand = &plan->steps[step].operands[i];
        if (operand->source == FH_FROM_WORKSPACE)
            visit(placing, &placing->temporaries[operand->version], operand, step);
    }
}

static void measure(struct placing *placing, struct temporary *temporary,
                    struct fh_operand *operand, int step)
{
    (void)placing;
    const struct fh_view *view = &operand->view;
    temporary->last_step = step;
    if (operand->access & FH_WRITE)
        temporary->bytes = fh_max(temporary->bytes,
                                  fh_workspace_part(view->offset * view->width + view->span_bytes));
}

/* Best fit: the smallest part that is large enough, or else the largest. */
static bool suits_better(const struct part *part, const struct part *best, int64_t bytes)
{
    return best->bytes >= bytes ? part->bytes >= bytes && part->bytes < best->bytes
                                : part->bytes > best->bytes;
}

static void begin_life(struct placing *placing, struct temporary *temporary,
                       struct fh_operand *operand, int step)
{
    (void)operand, (void)step;
    if (temporary->part)
        return;
    struct part **best = &placing->free_parts;
    for (struct part **link = best; *link; link = &(*link)->next_free)
        if (suits_better(*link, *best, temporary->bytes))
            best = link;
    temporary->part = *best ? *best : &placing->parts[placing->part_count++];
    temporary->part->bytes = fh_max(temporary->part->bytes, temporary->bytes);
    *best = temporary->part->next_free;
}

static void end_life(struct placing *placing, struct temporary *temporary,
                     struct fh_operand *operand, int step)
{
    (void)operand;
    if (temporary->last_step > step || temporary->has_ended)
        return;
    temporary->has_ended = true;
    temporary->part->next_free = placing->free_parts;
    placing->free_parts = temporary->part;
}

static void move(struct placing *placing, struct temporary *temporary, struct fh_operand *operand,
                 int step)
{
    (void)placing, (void)step;
    operand->view.offset += temporary->part->offset / operand->view.width;
}

static void *zeros(struct fh_call *call, size_t bytes)
{
    void *memory = fh_call_memory(call, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

FH_OFF_PATH void fh_place_temporaries(struct fh_call *call)
{
    struct fh_plan *plan = call->plan;
    struct placing placing = {zeros(call, call->temporaries * sizeof(struct temporary)),
                              zeros(call, call->temporaries * sizeof(struct part)), NULL, 0};
    if (!placing.temporaries || !placing.parts)
        return;
    for (int step = 0; step < plan->step_count; step++)
        visit_step(&placing, plan, step, measure);
    for (int step = 0; step < plan->step_count; step++) {
        visit_step(&placing, plan, step, begin_life);
        visit_step(&placing, plan, step, end_life);
    }
    for (int i = 0; i < placing.part_count; i++) {
        placing.parts[i].offset = plan->temporary_bytes;
        plan->temporary_bytes = fh_workspace_part(plan->temporary_bytes + placing.parts[i].bytes);
    }
    for (int step = 0; step < plan->step_count; step++)
        visit_step(&placing, plan, step, move);
}
