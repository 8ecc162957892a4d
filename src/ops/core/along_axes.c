/* The builders of steps that work along axes: reductions, scans, norms and matmuls. */
#include "ops/core/builders.h"
#include "ops/core/checks.h"
#include "ops/core/scalar_range.h"
#include "ops/core/scalars.h"

struct along {
    struct fh_lazy lazy;
    enum fh_step_kind kind;
    struct fh_reduction reduction;
    unsigned axes;
    fh_value input;
};

static void add_along(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct along *along = (const struct along *)lazy;
    struct fh_step *step = fh_begin_step(call, along->kind);
    step->reduction = along->reduction;
    step->axes = along->axes;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, along->input,
                   FH_READ | (along->kind == FH_STEP_SCAN ? FH_MAY_BE_OUTPUT : 0));
    fh_end_step(call, step);
}

static const struct fh_lazy ALONG = {add_along, .converts = true};

static fh_value everywhere(struct fh_call *call, double number, aclDataType dtype,
                           const struct fh_view *shape)
{
    return fh_broadcast(call, fh_scalar_as(call, fh_double(call, number), dtype), shape->rank,
                        shape->dims);
}

static double of_nothing(enum fh_reducer reducer)
{
    return reducer == FH_MEAN ? NAN : reducer == FH_PRODUCT || reducer == FH_MIN ? 1.0 : 0.0;
}

fh_value fh_reduce(struct fh_call *call, enum fh_reducer reducer, aclDataType dtype, fh_value input,
                   unsigned axes)
{
    struct fh_view shape = input->view;
    bool is_empty = false;
    for (int axis = 0; axis < shape.rank; axis++)
        if (axes & 1U << axis) {
            is_empty = is_empty || shape.dims[axis] == 0;
            shape.dims[axis] = 1;
        }
    if (is_empty)
        return everywhere(call, of_nothing(reducer), dtype, &shape);
    if (reducer <= FH_MEAN && fh_same_shape(&shape, &input->view)) /* each line is one element */
        return fh_map(call, FH_IDENTITY, dtype, fh_in_memory(call, input));
    struct along along = {ALONG, FH_STEP_REDUCE, {reducer, dtype}, axes, fh_in_memory(call, input)};
    return fh_defer(call, &along.lazy, sizeof along, reducer >= FH_ARGMAX ? ACL_INT64 : dtype,
                    &shape);
}

void fh_store_summed(struct fh_call *call, fh_value out, fh_value value)
{
    unsigned axes = 0;
    out = fh_with_rank(call, out, value->view.rank);
    for (int axis = 0; axis < value->view.rank; axis++)
        axes |= (unsigned)(out->view.dims[axis] != value->view.dims[axis]) << axis;
    fh_store(call, out, axes ? fh_reduce(call, FH_SUM, value->view.dtype, value, axes) : value);
}

fh_value fh_cumulative_sum(struct fh_call *call, aclDataType dtype, fh_value input, int axis)
{
    struct along along = {
        ALONG, FH_STEP_SCAN, {FH_SUM, dtype}, 1U << axis, fh_in_memory(call, input)};
    return fh_defer(call, &along.lazy, sizeof along, dtype, &input->view);
}

struct matmul {
    struct fh_lazy lazy;
    struct fh_matmul parameters;
    fh_value a, b, bias, scales, offsets;
};

static void add_matmul(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct matmul *matmul = (const struct matmul *)lazy;
    struct fh_step *step = fh_begin_step(call, FH_STEP_MATMUL);
    step->matmul = matmul->parameters;
    step->axes = 3U << (out->view.rank - 2);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, matmul->a, FH_READ);
    fh_add_operand(step, matmul->b, FH_READ);
    fh_add_optional_operand(step, matmul->bias, FH_READ | FH_MAY_BE_OUTPUT);
    step->matmul.quantisation.scales = fh_add_optional_operand(step, matmul->scales, FH_READ);
    step->matmul.quantisation.offsets = fh_add_optional_operand(step, matmul->offsets, FH_READ);
    fh_end_step(call, step);
}

static fh_value multiply(struct fh_call *call, struct fh_matmul parameters, fh_value a, fh_value b,
                         fh_value bias)
{
    aclDataType sum = fh_computing_dtype(parameters.dtype);
    struct fh_view shape;
    if (call->status != 0 || !fh_succeeds(call, fh_find_matmul_shape(a, b, &shape)))
        return &call->spare;
    if (a->view.dims[a->view.rank - 1] == 0)
        return everywhere(call, 0, sum, &shape);
    struct matmul matmul = {{add_matmul, .converts = true}, parameters, .a = fh_in_memory(call, a)};
    matmul.b = fh_in_memory(call, b);
    matmul.bias =
        bias ? fh_broadcast(call, fh_in_memory(call, bias), shape.rank, shape.dims) : NULL;
    return fh_defer(call, &matmul.lazy, sizeof matmul, sum, &shape);
}

fh_value fh_matmul(struct fh_call *call, aclDataType dtype, fh_value a, fh_value b)
{
    return multiply(call, (struct fh_matmul){dtype, .scale = 1}, a, b, NULL);
}

fh_value fh_matmul_with_bias(struct fh_call *call, aclDataType sum, fh_value bias, fh_value scale,
                             aclDataType dtype, fh_value a, fh_value b)
{
    aclDataType needed = sum;
    scale = fh_widen_for_scalar(call, scale, FH_ADD_SCALED, &needed);
    if (needed != ACL_FLOAT || !fh_dtype_in(dtype, FH_FLT) || a->view.count == 0)
        return fh_map(call, FH_ADD_SCALED, sum, bias, fh_matmul(call, dtype, a, b), scale);
    return multiply(call,
                    (struct fh_matmul){dtype, .scale = fh_convert_scalar(scale, ACL_FLOAT).f32[0]},
                    a, b, bias);
}

fh_value fh_quantised_matmul(struct fh_call *call, fh_value a, struct fh_quantised b, fh_value bias)
{
    struct fh_view shape = a->view;
    shape.dims[1] = b.bytes->view.dims[1] << (b.pairing == FH_PAIRED_COLUMNS);
    bias = bias ? fh_broadcast(call, bias, 2, shape.dims) : NULL;
    if (a->view.dims[1] == 0)
        return bias ? bias : everywhere(call, 0, ACL_FLOAT, &shape);
    struct matmul matmul = {{add_matmul, .converts = true},
                            {ACL_FLOAT, 1, {.pairing = b.pairing, .group = b.group}},
                            fh_in_memory(call, a),
                            b.bytes,
                            bias,
                            b.scales,
                            b.offsets};
    return fh_defer(call, &matmul.lazy, sizeof matmul, ACL_FLOAT, &shape);
}

struct normalising {
    struct fh_lazy lazy;
    struct fh_normalisation normalisation;
    unsigned axes;
    fh_value input;
    struct fh_norm_operands operands;
};

static void add_normalising(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct normalising *own = (const struct normalising *)lazy;
    const struct fh_norm_operands *operands = &own->operands;
    if (own->input->view.count == 0 && operands->mean)
        fh_store(call, operands->mean, fh_double(call, 0));
    if (own->input->view.count == 0 && operands->rstd)
        fh_store(call, operands->rstd, fh_double(call, NAN));
    struct fh_step *step = fh_begin_step(call, FH_STEP_NORMALISE);
    step->normalisation = own->normalisation;
    step->axes = own->axes;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, own->input, FH_READ | FH_MAY_BE_OUTPUT);
    step->normalisation.weight = fh_add_optional_operand(step, operands->weight, FH_READ);
    step->normalisation.bias = fh_add_optional_operand(step, operands->bias, FH_READ);
    step->normalisation.mean = fh_add_optional_operand(step, operands->mean, FH_WRITE);
    step->normalisation.rstd = fh_add_optional_operand(step, operands->rstd, FH_WRITE);
    fh_end_step(call, step);
}

fh_value fh_normalise(struct fh_call *call, enum fh_normaliser normaliser, fh_value input,
                      unsigned axes, double epsilon, struct fh_norm_operands operands)
{
    operands.weight = operands.weight ? fh_in_memory(call, operands.weight) : NULL;
    operands.bias = operands.bias ? fh_in_memory(call, operands.bias) : NULL;
    struct normalising own = {{add_normalising, .converts = true},
                              {normaliser, .epsilon = epsilon},
                              axes,
                              fh_in_memory(call, input),
                              operands};
    return fh_defer(call, &own.lazy, sizeof own, fh_computing_dtype(input->view.dtype),
                    &input->view);
}
