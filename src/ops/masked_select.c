#include <stdlib.h>

#include "ops/planners.h"

static int add_broadcast(struct fh_plan *step, const struct fh_operand *tensor, unsigned access,
                         int rank, const int64_t *dims)
{
    struct fh_view *view = fh_add_operand(step, tensor, access);
    fh_broadcast_view(view, &tensor->view, rank, dims);
    return fh_check_size(view);
}

int fh_plan_masked_select(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor, *mask = call->given[1].tensor;
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_dtype(call, mask->name, mask->view.dtype, FH_BOOL | FH_U8, ""));
    FH_TRY(fh_broadcast_with(self, &rank, dims));
    FH_TRY(fh_broadcast_with(mask, &rank, dims));

    struct fh_plan *step = fh_add_step(call, FH_STEP_COMPACT);
    fh_add_operand(step, call->out, FH_WRITE);
    FH_TRY(add_broadcast(step, self, FH_READ | FH_PARTLY_USED, rank, dims));
    FH_TRY(add_broadcast(step, mask, FH_READ, rank, dims));
    FH_TRY(fh_check_shape(call->out, 1, &step->operands[FH_COMPACT_MASK].view.count));

    struct fh_operand count = {"the count", 0, FH_FROM_CONSTANTS, {NULL, ACL_INT64, .width = 8}};
    fh_remeasure(&count.view);
    fh_add_operand(step, &count, FH_WRITE);
    call->work->counted = &call->work->arguments[call->out->source];
    call->work->constant_bytes = sizeof(int64_t);
    call->work->constants = calloc(1, sizeof(int64_t));
    return call->work->constants
               ? 0
               : FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR, "there is no host memory for the count");
}
