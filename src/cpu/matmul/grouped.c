/* Grouped matmul: a plain matmul for each group that has rows, and a fill of the rows left over. */
#include <string.h>

#include "cpu/step.h"

static int64_t cost(const struct fh_step *step)
{
    return fh_cpu_matmul_step.cost(step);
}

/* Adds a slice of one of the grouped step's operands to another step. */
static void add_slice(struct fh_step *to, const struct fh_operand *operand, int axis,
                      struct fh_range range)
{
    struct fh_view view = operand->view;
    view.offset += range.begin * view.strides[axis];
    view.dims[axis] = range.end - range.begin;
    fh_remeasure(&view);
    fh_step_add(to, operand->name, operand->access, &view);
}

/* `part` is the group's rows, or its part of K. */
static void multiply_group(const struct fh_step *step, struct fh_range group, struct fh_range part)
{
    const struct fh_grouped_matmul *own = &step->grouped_matmul;
    bool splits_k = own->splits_k;
    struct fh_step_storage storage;
    struct fh_step *matmul = fh_step_begin(&storage, step->call, FH_STEP_MATMUL);
    matmul->matmul = (struct fh_matmul){own->dtype, .scale = 1};
    matmul->axes = 3U << 1;
    add_slice(matmul, &step->operands[0], !splits_k, splits_k ? group : part);
    add_slice(matmul, &step->operands[1], 1 + splits_k, part);
    add_slice(matmul, &step->operands[FH_MATMUL_B], splits_k, splits_k ? part : group);
    if (own->bias)
        add_slice(matmul, &step->operands[own->bias], 0, group);
    fh_step_arrange(matmul);
    fh_cpu_matmul_step.run(matmul);
}

static void clear_output(const struct fh_step *step, int axis, struct fh_range range)
{
    struct fh_step_storage storage;
    struct fh_step *fill = fh_step_begin(&storage, step->call, FH_STEP_FILL);
    memset(&fill->value, 0, sizeof fill->value);
    add_slice(fill, &step->operands[0], axis, range);
    fh_step_arrange(fill);
    fh_cpu_fill_step.run(fill);
}

static void multiply_groups(const struct fh_step *step)
{
    const struct fh_view *offsets = &step->operands[FH_GROUP_OFFSETS].view;
    bool splits_k = step->grouped_matmul.splits_k;
    struct fh_range part = {0, 0};
    for (int64_t number = 0; number + 1 < offsets->count; number++, part.begin = part.end) {
        struct fh_range group = {number, number + 1};
        memcpy(&part.end, fh_view_data(offsets) + group.end * offsets->width, sizeof part.end);
        if (part.begin < part.end)
            multiply_group(step, group, part);
        else if (splits_k)
            clear_output(step, 0, group);
    }
    part.end = fh_step_output(step)->dims[1];
    if (!splits_k && part.begin < part.end)
        clear_output(step, 1, part);
}

/* A matmul step needs a K that is not 0, and its epilogue has only a bias, and only for floats. */
static bool takes(const struct fh_step *step)
{
    const struct fh_grouped_matmul *own = &step->grouped_matmul;
    return step->operands[1].view.count > 0 && !own->column_scales && !own->row_scales &&
           (!own->bias || fh_dtype_in(own->dtype, FH_FLT));
}

const struct fh_cpu_step fh_cpu_grouped_matmul_step = {multiply_groups, .cost = cost,
                                                       .takes = takes};
