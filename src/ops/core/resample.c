#include "ops/core/resample.h"

/* The taps are listed twice: to count them, and then, with `sources`, to place them. */
struct fh_taps {
    bool is_turned, is_single;
    int64_t output, length;
    int64_t *bounds, *sources;
    void *weights;
};

void fh_add_tap(struct fh_taps *taps, int64_t input, double weight)
{
    int64_t element = taps->is_turned ? input : taps->output;
    if (!taps->sources) {
        taps->bounds[element + 2]++;
        return;
    }
    int64_t place = taps->bounds[element + 1]++;
    taps->sources[place] = taps->is_turned ? taps->output : input;
    if (taps->is_single)
        ((float *)taps->weights)[place] = (float)weight;
    else
        ((double *)taps->weights)[place] = weight;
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
    fh_value operands[FH_EARLIER_POSITIONS + 1];
};

static void add_resampling(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct resampling *own = (const struct resampling *)lazy;
    struct fh_step *step = fh_begin_step(call, FH_STEP_RESAMPLE);
    step->resampling = own->parameters;
    fh_add_operand(step, out, FH_WRITE);
    for (int i = FH_RESAMPLED; i <= FH_EARLIER_POSITIONS && own->operands[i]; i++)
        fh_add_operand(step, own->operands[i],
                       own->parameters.takes_greatest && i == FH_POSITIONS ? FH_WRITE : FH_READ);
    fh_end_step(call, step);
}

enum way { PICKS, WEIGHS, WEIGHS_BACK, TAKES_GREATEST };

struct pass {
    enum way way;
    fh_value value, positions;
};

static fh_value pick(struct fh_call *call, fh_value value, int along, const struct fh_view *shape,
                     fh_value sources)
{
    struct fh_selection selection = {
        .index_count = 1, .index_end = along + 1, .indexed_axes = {along}};
    for (int axis = 0; axis < shape->rank; axis++)
        selection.own_axes[axis] = axis == along ? -1 : axis;
    return fh_gather(call, &selection, shape, value, &sources);
}

static void resample_axis(struct fh_call *call, struct pass *pass, const struct fh_axes *axes,
                          int number)
{
    const struct fh_axis *axis = &axes->each[number];
    struct fh_view shape = pass->value->view;
    struct fh_taps taps = {pass->way == WEIGHS_BACK, shape.dtype != ACL_DOUBLE,
                           .length = pass->way == WEIGHS_BACK ? axis->inputs : axis->outputs};
    if (!find_taps(call, axis, &taps) ||
        (pass->way != TAKES_GREATEST && changes_nothing(&taps, axis)))
        return;
    int along = shape.rank - axes->count + number;
    int64_t count = taps.bounds[taps.length];
    shape.dims[along] = taps.length;
    fh_value sources = fh_host_vector(call, "the taps", ACL_INT64, count, taps.sources);
    if (pass->way == PICKS) {
        pass->value = pick(call, pass->value, along, &shape, sources);
        return;
    }
    struct resampling own = {{.add_steps = add_resampling},
                             {along, pass->way == TAKES_GREATEST, 1},
                             .operands[FH_TAP_SOURCES] = sources};
    own.operands[FH_RESAMPLED] = fh_in_memory(call, pass->value);
    own.operands[FH_TAP_BOUNDS] =
        fh_host_vector(call, "the taps", ACL_INT64, taps.length + 1, taps.bounds);
    if (pass->way == TAKES_GREATEST) {
        for (int later = number + 1; later < axes->count; later++)
            own.parameters.position_scale *= (int32_t)axes->each[later].inputs;
        own.operands[FH_EARLIER_POSITIONS] = pass->positions;
        own.operands[FH_POSITIONS] = pass->positions =
            fh_temporary(call, ACL_INT32, shape.rank, shape.dims);
    } else {
        own.operands[FH_TAP_WEIGHTS] =
            fh_host_vector(call, "the taps", shape.dtype, count, taps.weights);
    }
    pass->value = fh_defer(call, &own.lazy, sizeof own, shape.dtype, &shape);
}

/* The last axis is the slowest to work along, so its turn is when the value is smallest. */
static struct pass resample(struct fh_call *call, enum way way, fh_value value,
                            const struct fh_axes *axes)
{
    struct fh_view shape = value->view;
    bool is_empty = shape.count == 0;
    for (int i = 0; i < axes->count; i++) {
        int64_t size = way == WEIGHS_BACK ? axes->each[i].inputs : axes->each[i].outputs;
        shape.dims[shape.rank - axes->count + i] = size;
        is_empty |= size == 0;
    }
    if (is_empty) {
        fh_value zeros = fh_broadcast(call, fh_integer(call, 0), shape.rank, shape.dims);
        return (struct pass){way, zeros, zeros};
    }
    bool grows = shape.dims[shape.rank - 1] > value->view.dims[shape.rank - 1];
    struct pass pass = {
        way, way == PICKS ? value : fh_cast(call, value, fh_computing_dtype(shape.dtype)), NULL};
    for (int i = 0; i < axes->count && call->status == 0; i++)
        resample_axis(call, &pass, axes, grows ? axes->count - 1 - i : i);
    return call->status == 0 ? pass : (struct pass){way, &call->spare, &call->spare};
}

fh_value fh_picked(struct fh_call *call, fh_value value, const struct fh_axes *axes)
{
    return resample(call, PICKS, value, axes).value;
}

fh_value fh_weighed(struct fh_call *call, fh_value value, const struct fh_axes *axes)
{
    return resample(call, WEIGHS, value, axes).value;
}

fh_value fh_weighed_back(struct fh_call *call, fh_value gradient, const struct fh_axes *axes)
{
    return resample(call, WEIGHS_BACK, gradient, axes).value;
}

fh_value fh_greatest(struct fh_call *call, fh_value value, const struct fh_axes *axes,
                     fh_value *positions)
{
    struct pass pass = resample(call, TAKES_GREATEST, value, axes);
    *positions = pass.positions;
    return pass.value;
}
