#include "plan/staging.h"

#include <stdlib.h>

#include "plan/overlap.h"

/* The view without its broadcast axes, which a copy need not hold. */
static struct fh_view without_broadcast(struct fh_view view)
{
    for (int axis = 0; axis < view.rank; axis++)
        if (view.strides[axis] == 0) {
            view.count /= view.dims[axis];
            view.dims[axis] = 1;
        }
    return view;
}

/* A tensor that a step writes. Sorted by address, these keep the search short for long lists. */
struct write {
    uintptr_t begin;
    uintptr_t reach; /* the furthest end of this write and those before it */
    int step, operand;
};

struct writes {
    struct write *sorted;
    int count;
};

static int compare_writes(const void *left, const void *right)
{
    const struct write *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static bool is_placed_tensor(const struct fh_operand *operand)
{
    return operand->source >= 0 && operand->view.storage && operand->view.count > 0;
}

static void list_writes(const struct fh_plan *plan, struct writes *writes)
{
    for (int step = 0; step < plan->step_count; step++)
        for (int i = 0; i < plan->steps[step].operand_count; i++) {
            const struct fh_operand *operand = &plan->steps[step].operands[i];
            if (!(operand->access & FH_WRITE) || !is_placed_tensor(operand))
                continue;
            uintptr_t begin = (uintptr_t)fh_view_data(&operand->view);
            writes->sorted[writes->count++] =
                (struct write){begin, begin + (uintptr_t)operand->view.span_bytes, step, i};
        }
    if (writes->count > 1)
        qsort(writes->sorted, (size_t)writes->count, sizeof *writes->sorted, compare_writes);
    for (struct write *write = writes->sorted + 1; write < writes->sorted + writes->count; write++)
        write->reach = write->reach > write[-1].reach ? write->reach : write[-1].reach;
}

static int count_before(const struct writes *writes, uintptr_t address)
{
    int low = 0, high = writes->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (writes->sorted[middle].begin < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/*
 * The first step that overwrites what `reader` is to read. If there is none, a step after `step`.
 */
static int find_overwriter(const struct fh_plan *plan, const struct writes *writes, int step,
                           const struct fh_operand *reader)
{
    const struct fh_view *whole = plan->arguments[reader->source].view;
    uintptr_t begin = (uintptr_t)fh_view_data(whole);
    int first = step + 1;
    for (int i = count_before(writes, begin + (uintptr_t)whole->span_bytes) - 1;
         i >= 0 && writes->sorted[i].reach > begin; i--) {
        const struct write *write = &writes->sorted[i];
        const struct fh_step *writer = &plan->steps[write->step];
        const struct fh_view *written = &writer->operands[write->operand].view;
        bool may_be_one = write->step == step && (reader->access & FH_MAY_BE_OUTPUT) &&
                          (write->operand == 0 || writer->kind == FH_STEP_FORMULA);
        if (write->step >= reader->version && write->step < first &&
            !(may_be_one && fh_same_elements(written, &reader->view)) &&
            fh_views_overlap(written, whole) != FH_DISJOINT)
            first = write->step;
    }
    return first;
}

static FH_OFF_PATH bool add_staging(struct fh_plan *plan, int before_step, int step, int operand)
{
    int count = plan->staging_count;
    if ((count & (count - 1)) == 0) {
        void *more = reallocarray(plan->stagings, 2 * (size_t)count + 1, sizeof *plan->stagings);
        if (!more)
            return false;
        plan->stagings = more;
    }
    const struct fh_view *view = &plan->steps[step].operands[operand].view;
    plan->stagings[plan->staging_count++] =
        (struct fh_staging){before_step, step, operand, plan->scratch_offset};
    plan->scratch_offset += fh_workspace_part(without_broadcast(*view).count * view->width);
    return true;
}

static bool stage_reads(struct fh_plan *plan, const struct writes *writes)
{
    for (int step = 0; step < plan->step_count; step++)
        for (int i = 1; i < plan->steps[step].operand_count; i++) {
            const struct fh_operand *reader = &plan->steps[step].operands[i];
            if (reader->access & (FH_WRITE | FH_ONLY_CHECKED) || !is_placed_tensor(reader))
                continue;
            int first = find_overwriter(plan, writes, step, reader);
            if (first <= step && !add_staging(plan, first, step, i))
                return false;
        }
    return true;
}

static int compare_stagings(const void *left, const void *right)
{
    return ((const struct fh_staging *)left)->before_step -
           ((const struct fh_staging *)right)->before_step;
}

static FH_OFF_PATH bool search_for_stagings(struct fh_plan *plan)
{
    struct write inline_storage[32];
    size_t most = 0;
    for (const struct fh_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        most += (size_t)step->operand_count;
    struct writes writes = {most <= FH_COUNT_OF(inline_storage)
                                ? inline_storage
                                : reallocarray(NULL, most, sizeof *inline_storage),
                            0};
    if (!writes.sorted)
        return false;
    list_writes(plan, &writes);
    bool succeeded = stage_reads(plan, &writes);
    if (writes.sorted != inline_storage)
        free(writes.sorted);
    if (plan->staging_count > 1)
        qsort(plan->stagings, (size_t)plan->staging_count, sizeof *plan->stagings,
              compare_stagings);
    return succeeded;
}

/* The usual plan: one step with one output, and inputs that lie elsewhere or are that output. */
static bool plainly_needs_no_staging(const struct fh_plan *plan)
{
    if (plan->step_count != 1)
        return false;
    const struct fh_step *step = plan->steps;
    const struct fh_view *out = fh_step_output(step);
    uintptr_t written = (uintptr_t)out->storage + (uintptr_t)(out->offset * out->width);
    for (const struct fh_operand *in = step->operands + 1;
         in < step->operands + step->operand_count; in++) {
        if (in->access & FH_WRITE)
            return false;
        if (!is_placed_tensor(in))
            continue;
        const struct fh_view *whole = plan->arguments[in->source].view;
        uintptr_t read = (uintptr_t)fh_view_data(whole);
        bool is_apart = read >= written + (uintptr_t)out->span_bytes ||
                        written >= read + (uintptr_t)whole->span_bytes;
        if (!is_apart && !((in->access & FH_MAY_BE_OUTPUT) && fh_same_elements(out, &in->view)))
            return false;
    }
    return true;
}

bool fh_find_stagings(struct fh_plan *plan)
{
    plan->staging_count = 0;
    plan->scratch_offset = plan->temporary_bytes;
    return plainly_needs_no_staging(plan) || search_for_stagings(plan);
}

/* Plans the copy of an operand to `buffer`, and makes `plan` read it from there. */
static struct fh_step *stage_operand(struct fh_step *step, int operand, char *buffer,
                                     struct fh_step_storage *storage)
{
    struct fh_view *input = &step->operands[operand].view;
    struct fh_view from = without_broadcast(*input);
    struct fh_view to = from;
    to.storage = input->storage = buffer;
    to.offset = input->offset = 0;
    to.span_bytes = input->span_bytes = to.count * to.width;
    int64_t stride = 1;
    for (int axis = to.rank - 1; axis >= 0; axis--) {
        to.strides[axis] = input->strides[axis] = to.dims[axis] > 1 ? stride : 0;
        stride *= to.dims[axis];
    }
    fh_step_arrange(step);

    struct fh_step *copy = fh_step_begin(storage, step->call, FH_STEP_COPY);
    fh_step_add(copy, "workspace", FH_WRITE, &to);
    bool is_partly_used = step->operands[operand].access & (FH_INDEXED | FH_PARTLY_USED);
    fh_step_add(copy, step->operands[operand].name, FH_READ | (is_partly_used ? FH_PARTLY_USED : 0),
                &from);
    fh_step_arrange(copy);
    return copy;
}

/* Among the steps of a launch, a step comes after the stagings that are before it. */
static int position_of(const struct fh_plan *plan, int step)
{
    int low = 0, high = plan->staging_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (plan->stagings[middle].before_step <= step)
            low = middle + 1;
        else
            high = middle;
    }
    return step + low;
}

size_t fh_placed_bytes(const struct fh_plan *plan)
{
    const struct fh_step copy = {.kind = FH_STEP_COPY, .operand_count = 2};
    return fh_steps_bytes(plan->steps, plan->step_count) +
           (size_t)plan->staging_count * fh_steps_bytes(&copy, 1);
}

void fh_place_plan(const struct fh_plan *plan, char *workspace, char *constants,
                   struct fh_step *steps)
{
    char *payloads = (char *)(steps + plan->step_count + plan->staging_count);
    for (int i = 0; i < plan->step_count; i++) {
        struct fh_step *step = &steps[position_of(plan, i)];
        payloads = fh_clone_step(step, &plan->steps[i], payloads);
        step->scratch = step->scratch_bytes > 0 ? workspace + plan->scratch_offset : NULL;
        for (struct fh_operand *operand = step->operands;
             operand < step->operands + step->operand_count; operand++)
            if (operand->source == FH_FROM_WORKSPACE || operand->source == FH_FROM_CONSTANTS)
                operand->view.storage =
                    operand->source == FH_FROM_WORKSPACE ? workspace : constants;
    }
    for (int i = 0; i < plan->staging_count; i++) {
        const struct fh_staging *staging = &plan->stagings[i];
        struct fh_step_storage storage;
        const struct fh_step *copy =
            stage_operand(&steps[position_of(plan, staging->step)], staging->operand,
                          workspace + staging->offset, &storage);
        payloads = fh_clone_step(&steps[staging->before_step + i], copy, payloads);
    }
}
