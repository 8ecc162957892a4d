#include "ops/linalg/linalg_step.h"

/* With the batch as one axis. */
static void add_matrices(struct fh_step *step, fh_value matrices, unsigned access)
{
    const struct fh_view *given = &matrices->view;
    struct fh_value_data term = *matrices;
    int rows = given->rank - 2;
    FH_ASSERT(term.source == FH_FROM_WORKSPACE && given->dtype == fh_swept_dtype(given->dtype));
    term.view.rank = 3;
    term.view.dims[0] = given->count / given->dims[rows] / given->dims[rows + 1];
    term.view.strides[0] = given->dims[rows] * given->strides[rows];
    memcpy(term.view.dims + 1, given->dims + rows, 2 * sizeof *given->dims);
    memcpy(term.view.strides + 1, given->strides + rows, 2 * sizeof *given->strides);
    fh_add_operand(step, &term, access);
}

void fh_sweep(struct fh_call *call, struct fh_sweeping sweeping, struct fh_swept operands)
{
    if (call->status != 0 || operands.swept->view.count == 0 ||
        (operands.factors && operands.factors->view.count == 0))
        return;
    struct fh_step *step = fh_begin_step(call, FH_STEP_SWEEP);
    step->sweeping = sweeping;
    add_matrices(step, operands.swept, FH_READ | FH_WRITE);
    if (operands.factors)
        add_matrices(step, operands.factors, FH_READ);
    if (operands.notes)
        add_matrices(step, operands.notes, sweeping.sweep == FH_UNREFLECT ? FH_READ : FH_WRITE);
    fh_end_step(call, step);
}
