#include "ops/linalg/linalg_step.h"

/* With the batch as one axis. */
static void add_matrices(struct fh_step *step, fh_value matrices, unsigned access)
{
    const struct fh_view *given = &matrices->view;
    struct fh_value_data batched = *matrices;
    int rows = given->rank - 2;
    FH_ASSERT(batched.source == FH_FROM_WORKSPACE && given->dtype == fh_linalg_dtype(given->dtype));
    batched.view.rank = 3;
    batched.view.dims[0] = given->count / given->dims[rows] / given->dims[rows + 1];
    batched.view.strides[0] = given->dims[rows] * given->strides[rows];
    memcpy(batched.view.dims + 1, given->dims + rows, 2 * sizeof *given->dims);
    memcpy(batched.view.strides + 1, given->strides + rows, 2 * sizeof *given->strides);
    fh_add_operand(step, &batched, access);
}

void fh_linalg_in_place(struct fh_call *call, struct fh_linalg linalg,
                        struct fh_linalg_operands operands)
{
    if (call->status != 0 || operands.target->view.count == 0 ||
        (operands.factors && operands.factors->view.count == 0))
        return;
    struct fh_step *step = fh_begin_step(call, FH_STEP_LINALG);
    step->linalg = linalg;
    add_matrices(step, operands.target, FH_READ | FH_WRITE);
    if (operands.factors)
        add_matrices(step, operands.factors, FH_READ);
    if (operands.aux)
        add_matrices(step, operands.aux, linalg.routine == FH_APPLY_Q ? FH_READ : FH_WRITE);
    fh_end_step(call, step);
}
