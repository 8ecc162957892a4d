/* Softmax and the norms. The variant is the normaliser. */
#include "ops/planners.h"
#include "ops/steps.h"
#include "plan/overlap.h"

static struct fh_plan *add_normalisation(struct fh_call *call, unsigned axes, double epsilon)
{
    struct fh_plan *step = fh_add_step(call, FH_STEP_NORMALISE);
    step->normalisation =
        (struct fh_normalisation){(enum fh_normaliser)call->op->variant, .epsilon = epsilon};
    step->axes = axes;
    fh_add_operand(step, call->out, FH_WRITE);
    fh_add_operand(step, call->given[0].tensor, FH_READ | FH_MAY_BE_OUTPUT);
    return step;
}

int fh_plan_softmax(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor;
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, call->out));
    FH_TRY(fh_find_axis("dim", call->given[1].number.integer, self->view.rank, &axis));
    FH_TRY(fh_check_same_shape(call->out, self));
    add_normalisation(call, 1U << axis, 0);
    return 0;
}

struct norm {
    int rank; /* of the tail that is normalised */
    const int64_t *dims;
    const char *shape_name;
    const struct fh_operand *weight, *bias, *mean, *rstd;
    double epsilon;
};

static int check_tail(const struct fh_operand *input, const struct norm *norm, int64_t rank)
{
    const struct fh_view *view = &input->view;
    if (rank > 0 && rank <= view->rank &&
        memcmp(norm->dims, view->dims + view->rank - rank, (size_t)rank * sizeof *norm->dims) == 0)
        return 0;
    return FH_REFUSE("%s is %s; it must be the last one or more sizes of %s, %s", norm->shape_name,
                     fh_list_text(norm->dims, rank).chars, input->name,
                     fh_list_text(view->dims, view->rank).chars);
}

/* It has the input's dtype or FLOAT. */
static int check_companion(const struct fh_call *call, const struct fh_operand *tensor, int rank,
                           const int64_t *dims)
{
    if (!tensor)
        return 0;
    FH_TRY(fh_check_dtype(call, tensor->name, tensor->view.dtype,
                          FH_DTYPE(call->out->view.dtype) | FH_F32, ""));
    return fh_check_shape(tensor, rank, dims);
}

static int check_apart(const struct fh_operand *output, const struct fh_operand *other)
{
    if (!output || !other || !output->view.storage ||
        fh_views_overlap(&output->view, &other->view) == FH_DISJOINT)
        return 0;
    return FH_REFUSE("%s overlaps %s; each output needs memory of its own", output->name,
                     other->name);
}

static int check_norm(const struct fh_call *call, const struct norm *norm)
{
    const struct fh_view *input = &call->given[0].tensor->view;
    int64_t kept[FH_MAX_RANK];
    bool has_no_rows = false;
    for (int axis = 0; axis < input->rank; axis++) {
        kept[axis] = axis < input->rank - norm->rank ? input->dims[axis] : 1;
        has_no_rows |= kept[axis] == 0;
    }
    FH_TRY(fh_check_same_shape(call->out, call->given[0].tensor));
    FH_TRY(check_companion(call, norm->weight, norm->rank, norm->dims));
    FH_TRY(check_companion(call, norm->bias, norm->rank, norm->dims));
    if (norm->weight && norm->bias)
        FH_TRY(fh_check_same_dtype(norm->bias, norm->weight));
    const struct fh_operand *statistics[] = {norm->mean, norm->rstd};
    for (int i = 0; i < 2; i++) {
        /* PyTorch gives the statistics of no rows the shape [0]. */
        bool is_flat = has_no_rows && statistics[i] && statistics[i]->view.rank == 1;
        FH_TRY(is_flat ? check_companion(call, statistics[i], 1, (int64_t[]){0})
                       : check_companion(call, statistics[i], input->rank, kept));
        FH_TRY(statistics[i] ? fh_check_distinct_elements(statistics[i]) : 0);
        FH_TRY(check_apart(statistics[i], call->out));
    }
    return check_apart(norm->mean, norm->rstd);
}

static int add_optional(struct fh_plan *step, const struct fh_operand *tensor, unsigned access)
{
    if (!tensor)
        return 0;
    fh_add_operand(step, tensor, access);
    return step->operand_count - 1;
}

static int plan_norm(struct fh_call *call, struct norm *norm, int64_t rank)
{
    const struct fh_operand *input = call->given[0].tensor;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(check_tail(input, norm, rank));
    norm->rank = (int)rank;
    FH_TRY(check_norm(call, norm));
    if (input->view.count == 0) {
        FH_TRY(fh_reserve_steps(call->work, 2));
        if (norm->mean)
            fh_add_fill(call, norm->mean, fh_double_scalar(0));
        if (norm->rstd)
            fh_add_fill(call, norm->rstd, fh_double_scalar(NAN));
        return 0;
    }
    struct fh_plan *step = add_normalisation(call, ~0U << (input->view.rank - rank), norm->epsilon);
    step->normalisation.weight = add_optional(step, norm->weight, FH_READ);
    step->normalisation.bias = add_optional(step, norm->bias, FH_READ);
    step->normalisation.mean = add_optional(step, norm->mean, FH_WRITE);
    step->normalisation.rstd = add_optional(step, norm->rstd, FH_WRITE);
    return 0;
}

int fh_plan_layer_norm(struct fh_call *call)
{
    const struct fh_given *given = call->given;
    struct norm norm = {0,
                        given[1].items,
                        given[1].name,
                        given[2].tensor,
                        given[3].tensor,
                        given[6].tensor,
                        given[7].tensor,
                        given[4].number.real};
    return plan_norm(call, &norm, given[1].size);
}

int fh_plan_rms_norm(struct fh_call *call)
{
    const struct fh_given *given = call->given;
    const struct fh_operand *gamma = given[1].tensor, *rstd = given[4].tensor;
    FH_TRY(fh_check_dtype(call, rstd->name, rstd->view.dtype, FH_F32, ""));
    struct norm norm = {0,    gamma->view.dims,    "the shape of gamma", gamma, NULL, NULL,
                        rstd, given[2].number.real};
    return plan_norm(call, &norm, gamma->view.rank);
}
