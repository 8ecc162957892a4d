#include "ops/core/resample.h"

/* A sparse matrix in CSR form, which a gradient transposes. The taps are listed twice: to count
 * them, and then, once `sources` is allocated, to store them. */
struct fh_taps {
    bool is_transposed, is_single;
    int64_t output, length;
    int64_t *bounds, *sources;
    void *weights;
};

void fh_add_tap(struct fh_taps *taps, int64_t input, double weight)
{
    int64_t element = taps->is_transposed ? input : taps->output;
    if (!taps->sources) {
        taps->bounds[element + 2]++;
        return;
    }
    int64_t slot = taps->bounds[element + 1]++;
    taps->sources[slot] = taps->is_transposed ? taps->output : input;
    if (taps->is_single)
        ((float *)taps->weights)[slot] = (float)weight;
    else
        ((double *)taps->weights)[slot] = weight;
}

static void list_taps(struct fh_taps *taps, const struct fh_axis *axis)
{
    for (taps->output = 0; taps->output < axis->outputs; taps->output++)
        axis->list(axis, taps->output, taps);
}

/* False if the call has failed. */
static bool find_taps(struct fh_call *call, const struct fh_axis *axis, struct fh_taps *taps)
{
    size_t bytes = (size_t)(taps->length + 2) * sizeof(int64_t);
    taps->bounds = fh_call_memory(call, bytes);
    if (!taps->bounds)
        return false;
    memset(taps->bounds, 0, bytes);
    list_taps(taps, axis);
    for (int64_t i = 2; i < taps->length + 2; i++)
        taps->bounds[i] += taps->bounds[i - 1];
    bytes = (size_t)(taps->bounds[taps->length + 1] + 1) * sizeof(int64_t);
    taps->sources = fh_call_memory(call, bytes);
    taps->weights = fh_call_memory(call, bytes);
    if (!taps->sources || !taps->weights)
        return false;
    list_taps(taps, axis);
    return true;
}

static bool changes_nothing(const struct fh_taps *taps, const struct fh_axis *axis)
{
    bool is_same = axis->inputs == axis->outputs;
    for (int64_t i = 0; is_same && i < taps->length; i++)
        is_same =
            taps->bounds[i + 1] == i + 1 && taps->sources[i] == i &&
            (taps->is_single ? ((float *)taps->weights)[i] : ((double *)taps->weights)[i]) == 1;
    return is_same;
}

struct resampling {
    struct fh_lazy lazy;
    struct fh_resampling parameters;
    fh_value operands[FH_EARLIER_INDICES + 1];
};

static void add_resampling(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct resampling *own = (const struct resampling *)lazy;
    struct fh_step *step = fh_begin_step(call, FH_STEP_RESAMPLE);
    step->resampling = own->parameters;
    fh_add_operand(step, out, FH_WRITE);
    for (int i = FH_RESAMPLE_INPUT; i <= FH_EARLIER_INDICES && own->operands[i]; i++)
        fh_add_operand(step, own->operands[i],
                       own->parameters.takes_max && i == FH_MAX_INDICES ? FH_WRITE : FH_READ);
    fh_end_step(call, step);
}

enum mode { NEAREST, WEIGHTED_SUM, BACKWARD, MAXIMUM };

struct pass {
    enum mode mode;
    fh_value value, indices;
};

static fh_value gather_along(struct fh_call *call, fh_value value, int along,
                             const struct fh_view *shape, fh_value sources)
{
    struct fh_selection selection = {
        .index_count = 1, .index_end = along + 1, .indexed_axes = {along}};
    for (int axis = 0; axis < shape->rank; axis++)
        selection.own_axes[axis] = axis == along ? -1 : axis;
    return fh_gather(call, &selection, shape, value, &sources);
}

static void resample_axis(struct fh_call *call, struct pass *pass, const struct fh_axes *axes,
                          int number, fh_value indices)
{
    const struct fh_axis *axis = &axes->each[number];
    struct fh_view shape = pass->value->view;
    struct fh_taps taps = {pass->mode == BACKWARD, shape.dtype != ACL_DOUBLE,
                           .length = pass->mode == BACKWARD ? axis->inputs : axis->outputs};
    if (!find_taps(call, axis, &taps) || (pass->mode != MAXIMUM && changes_nothing(&taps, axis)))
        return;
    int along = shape.rank - axes->count + number;
    int64_t count = taps.bounds[taps.length];
    shape.dims[along] = taps.length;
    fh_value sources = fh_host_vector(call, "the taps", ACL_INT64, count, taps.sources);
    if (pass->mode == NEAREST) {
        pass->value = gather_along(call, pass->value, along, &shape, sources);
        return;
    }
    struct resampling own = {{.add_steps = add_resampling},
                             {along, pass->mode == MAXIMUM, 1},
                             .operands[FH_TAP_SOURCES] = sources};
    own.operands[FH_RESAMPLE_INPUT] = fh_in_memory(call, pass->value);
    own.operands[FH_TAP_BOUNDS] =
        fh_host_vector(call, "the taps", ACL_INT64, taps.length + 1, taps.bounds);
    if (pass->mode == MAXIMUM) {
        for (int later = number + 1; later < axes->count; later++)
            own.parameters.index_scale *= (int32_t)axes->each[later].inputs;
        own.operands[FH_EARLIER_INDICES] = pass->indices;
        own.operands[FH_MAX_INDICES] = pass->indices =
            indices ? indices : fh_temporary(call, ACL_INT32, shape.rank, shape.dims);
    } else {
        own.operands[FH_TAP_WEIGHTS] =
            fh_host_vector(call, "the taps", shape.dtype, count, taps.weights);
    }
    pass->value = fh_defer(call, &own.lazy, sizeof own, shape.dtype, &shape);
}

/* The last axis is the slowest to work along, so its pass runs when the value is smallest.
 * The last pass of a maximum writes into the INT32 `indices`, if there are any. */
static struct pass resample(struct fh_call *call, enum mode mode, fh_value value,
                            const struct fh_axes *axes, fh_value indices)
{
    struct fh_view shape = value->view;
    bool is_empty = shape.count == 0;
    for (int i = 0; i < axes->count; i++) {
        int64_t size = mode == BACKWARD ? axes->each[i].inputs : axes->each[i].outputs;
        shape.dims[shape.rank - axes->count + i] = size;
        is_empty |= size == 0;
    }
    if (is_empty) {
        fh_value zeros = fh_broadcast(call, fh_integer(call, 0), shape.rank, shape.dims);
        return (struct pass){mode, zeros, zeros};
    }
    bool grows = shape.dims[shape.rank - 1] > value->view.dims[shape.rank - 1];
    /* The temporaries are row-major, and a copy transposes faster than a pass does. */
    if (value->source >= 0 && value->view.strides[shape.rank - 1] > 1)
        value = fh_dense_copy(call, value,
                              mode == NEAREST ? shape.dtype : fh_computing_dtype(shape.dtype));
    struct pass pass = {
        mode, mode == NEAREST ? value : fh_cast(call, value, fh_computing_dtype(shape.dtype)),
        NULL};
    for (int i = 0; i < axes->count && call->status == 0; i++)
        resample_axis(call, &pass, axes, grows ? axes->count - 1 - i : i,
                      i == axes->count - 1 ? indices : NULL);
    return call->status == 0 ? pass : (struct pass){mode, &call->spare, &call->spare};
}

fh_value fh_resample_nearest(struct fh_call *call, fh_value value, const struct fh_axes *axes)
{
    return resample(call, NEAREST, value, axes, NULL).value;
}

fh_value fh_resample(struct fh_call *call, fh_value value, const struct fh_axes *axes)
{
    return resample(call, WEIGHTED_SUM, value, axes, NULL).value;
}

fh_value fh_resample_backward(struct fh_call *call, fh_value gradient, const struct fh_axes *axes)
{
    return resample(call, BACKWARD, gradient, axes, NULL).value;
}

void fh_store_resampled_max(struct fh_call *call, fh_value out, fh_value indices, fh_value value,
                            const struct fh_axes *axes)
{
    struct pass pass = resample(call, MAXIMUM, value, axes,
                                indices && indices->view.dtype == ACL_INT32 ? indices : NULL);
    fh_store(call, out, pass.value);
    if (indices && pass.indices != indices)
        fh_store(call, indices, pass.indices);
}
