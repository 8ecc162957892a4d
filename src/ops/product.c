/* Matrix products. */
#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/steps.h"

enum { MOST_RANK = 6 };

static void insert_axis(struct fh_view *view, int place)
{
    for (int axis = view->rank++; axis > place; axis--) {
        view->dims[axis] = view->dims[axis - 1];
        view->strides[axis] = view->strides[axis - 1];
    }
    view->dims[place] = 1;
    view->strides[place] = 0;
}

/* Checks the shapes, and makes matrices of vectors. */
static int shape_matrices(struct fh_operand *out, struct fh_operand *a, struct fh_operand *b)
{
    bool has_rows = a->view.rank > 1, has_columns = b->view.rank > 1;
    int64_t inner = b->view.dims[has_columns ? b->view.rank - 2 : 0];
    if (a->view.dims[a->view.rank - 1] != inner)
        return FH_REFUSE(
            "self has shape %s and mat2 %s; the sizes that are summed over must be equal",
            fh_list_text(a->view.dims, a->view.rank).chars,
            fh_list_text(b->view.dims, b->view.rank).chars);
    if (!has_rows)
        insert_axis(&a->view, 0);
    if (!has_columns)
        insert_axis(&b->view, 1);

    struct fh_operand batch = {"the batch of mat2", .view = b->view};
    int64_t dims[FH_MAX_RANK];
    int rank = a->view.rank - 2;
    batch.view.rank -= 2;
    memcpy(dims, a->view.dims, sizeof dims);
    FH_TRY(fh_broadcast_with(&batch, &rank, dims));
    int batch_rank = rank;
    if (has_rows)
        dims[rank++] = a->view.dims[a->view.rank - 2];
    if (has_columns)
        dims[rank++] = b->view.dims[b->view.rank - 1];
    FH_TRY(fh_check_shape(out, rank, dims));
    if (!has_rows)
        insert_axis(&out->view, batch_rank);
    if (!has_columns)
        insert_axis(&out->view, batch_rank + 1);
    return 0;
}

static int multiply(struct fh_call *call, int least_rank, int most_rank, int least_math_type)
{
    struct fh_operand out = *call->out, a = *call->given[0].tensor, b = *call->given[1].tensor;
    aclDataType dtype;
    FH_TRY(fh_promote(call, call->given, 2, &dtype));
    FH_TRY(fh_check_listed(call, &out));
    FH_TRY(fh_check_result(call, dtype));
    FH_TRY(fh_check_choice(&call->given[3], least_math_type, 3,
                           least_math_type < 0 ? "-1 to 3" : "0 to 3"));
    FH_TRY(fh_check_rank(&a, least_rank, most_rank));
    FH_TRY(fh_check_rank(&b, least_rank, most_rank));
    FH_TRY(shape_matrices(&out, &a, &b));
    if (a.view.dims[a.view.rank - 1] == 0) {
        fh_add_fill(call, call->out, fh_integer_scalar(0));
        return 0;
    }
    struct fh_plan *step = fh_add_step(call, FH_STEP_PRODUCT);
    step->reduction = (struct fh_reduction){FH_SUM, dtype};
    step->axes = 3U << (out.view.rank - 2);
    fh_add_operand(step, &out, FH_WRITE);
    fh_add_operand(step, &a, FH_READ);
    fh_add_operand(step, &b, FH_READ);
    return 0;
}

int fh_plan_matmul(struct fh_call *call)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, call->given, 2, &dtype));
    FH_TRY(fh_check_dtype(call, call->out->name, call->out->view.dtype,
                          FH_DTYPE(dtype) | (dtype == ACL_FLOAT16 ? FH_F32 : 0), ""));
    return multiply(call, 1, MOST_RANK, 0);
}

int fh_plan_mm(struct fh_call *call)
{
    return multiply(call, 2, 2, -1);
}

int fh_plan_batch_matmul(struct fh_call *call)
{
    return multiply(call, 3, 3, 0);
}
