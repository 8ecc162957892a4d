/* A convolution's decomposition: every direction becomes implicit GEMMs on a padded FLOAT image,
 * unless it is better as a matmul.
 *
 * Here images are [N, G, C, D, H, W], filters [G, O, C, D, H, W] and a bias [1, G, O, 1, 1, 1]. */
#include "ops/convolution/convolution_step.h"

#include "ops/convolution/pointwise.h"

/* The padded FLOAT image that the GEMM reads: `sizes` along each axis, with `before` zeros first.
 * It is the image itself if that will do. */
static fh_value padded(struct fh_call *call, fh_value image, const int64_t *before,
                       const int64_t *sizes, int64_t filters_in_group)
{
    enum { FEW_FILTERS = 8 };
    int64_t dims[FH_CONVOLUTION_RANK], shifts[FH_CONVOLUTION_RANK] = {0};
    bool fits = image->view.dtype == ACL_FLOAT;
    memcpy(dims, image->view.dims, sizeof dims);
    for (int i = 0, axis = FH_FIRST_SPATIAL_AXIS; i < FH_SPATIAL_AXES; i++, axis++) {
        fits &= before[i] == 0 && sizes[i] <= dims[axis];
        dims[axis] = sizes[i];
        shifts[axis] = before[i];
    }
    /* Vectors run along the filters of a group or, where those are few, along the groups. */
    bool has_groups_last =
        filters_in_group < FEW_FILTERS && dims[FH_GROUP_AXIS] > 2 * filters_in_group;
    if (fits && (!has_groups_last || image->view.strides[FH_GROUP_AXIS] == 1))
        return image;
    struct fh_value_data *copy =
        fh_derive(call, fh_temporary(call, ACL_FLOAT, FH_CONVOLUTION_RANK, dims));
    if (has_groups_last) {
        for (int axis = FH_CHANNEL_AXIS; axis < FH_CONVOLUTION_RANK; axis++)
            copy->view.strides[axis] *= dims[FH_GROUP_AXIS];
        copy->view.strides[FH_GROUP_AXIS] = 1;
    }
    fh_store_padded(call, copy, image, shifts, fh_integer(call, 0));
    return copy;
}

static fh_value padded_for_windows(struct fh_call *call, fh_value image, struct fh_axes axes,
                                   int64_t filters_in_group)
{
    int64_t before[FH_SPATIAL_AXES], sizes[FH_SPATIAL_AXES];
    for (int i = 0; i < FH_SPATIAL_AXES; i++) {
        const struct fh_axis *axis = &axes.each[i];
        before[i] = axis->before;
        sizes[i] = (axis->outputs - 1) * axis->stride + (axis->kernel - 1) * axis->dilation + 1;
    }
    return padded(call, image, before, sizes, filters_in_group);
}

static void add_implicit_gemm(struct fh_call *call, fh_value out, fh_value image, fh_value filters,
                              fh_value bias, const struct fh_implicit_gemm *convolution)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_IMPLICIT_GEMM);
    step->implicit_gemm = *convolution;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, image, FH_READ);
    fh_add_operand(step, filters, FH_READ);
    if (bias)
        fh_add_operand(step, bias, FH_READ);
    fh_end_step(call, step);
}

static void store_bias(struct fh_call *call, fh_value out, fh_value bias)
{
    fh_store(call, out, bias ? bias : fh_integer(call, 0));
}

static void store_forward(struct fh_call *call, fh_value out, fh_value image, fh_value filters,
                          fh_value bias, struct fh_axes axes)
{
    struct fh_implicit_gemm convolution;
    for (int i = 0; i < FH_SPATIAL_AXES; i++) {
        convolution.strides[i] = axes.each[i].stride;
        convolution.dilations[i] = axes.each[i].dilation;
    }
    image = padded_for_windows(call, image, axes, out->view.dims[FH_CHANNEL_AXIS]);
    add_implicit_gemm(call, out, image, filters, bias, &convolution);
}

/* The weight gradient is a convolution too, of the image by the output's gradient. The batch takes
 * the part of the channels, and the stride and the dilation change places. */
static void store_weight_gradient(struct fh_call *call, fh_value filters, fh_value image,
                                  fh_value windows, struct fh_axes axes)
{
    struct fh_implicit_gemm convolution;
    for (int i = 0; i < FH_SPATIAL_AXES; i++) {
        convolution.strides[i] = axes.each[i].dilation;
        convolution.dilations[i] = axes.each[i].stride;
    }
    image = padded_for_windows(call, image, axes, windows->view.dims[FH_CHANNEL_AXIS]);
    add_implicit_gemm(call,
                      fh_with_axes_swapped(call, fh_with_axes_swapped(call, filters, 1, 2), 0, 1),
                      fh_with_axes_swapped(call, image, 0, FH_CHANNEL_AXIS),
                      fh_with_axes_swapped(call, fh_with_axes_swapped(call, windows, 0, 1), 1, 2),
                      NULL, &convolution);
}

/* A transposed convolution is split into phases (the polyphase, or sub-pixel, decomposition). The
 * elements of the image that are a stride apart meet the same taps of a filter, so each such phase
 * is a plain convolution, and no inserted zeros are multiplied. */
struct phase {
    int64_t first, count;       /* of the image's elements */
    int64_t taps, tap_step;     /* from the tap that numbers the phase */
    int64_t earliest, dilation; /* the first window that it reads, and the step between them */
};

static int64_t gcd(int64_t a, int64_t b)
{
    for (int64_t rest; b != 0; a = b, b = rest)
        rest = a % b;
    return a;
}

static struct phase phase_of(const struct fh_axis *axis, int64_t tap)
{
    int64_t common = gcd(axis->stride, axis->dilation), start = tap * axis->dilation - axis->before;
    struct phase phase = {(start % axis->stride + axis->stride) % axis->stride,
                          .tap_step = axis->stride / common, .dilation = axis->dilation / common};
    phase.count = fh_divide_up(fh_max(0, axis->inputs - phase.first), axis->stride);
    phase.taps = fh_divide_up(axis->kernel - tap, phase.tap_step);
    phase.earliest = (phase.first - start) / axis->stride - (phase.taps - 1) * phase.dilation;
    return phase;
}

static int64_t count_phases(const struct fh_axis *axis)
{
    return fh_min(axis->kernel, phase_of(axis, 0).tap_step);
}

/* The range of windows that the phases read. It may pass both ends of those that exist. */
static struct fh_range reach_of(const struct fh_axis *axis)
{
    struct fh_range reach = {0, 1};
    for (int64_t tap = 0; tap < count_phases(axis); tap++) {
        struct phase phase = phase_of(axis, tap);
        if (phase.count == 0)
            continue;
        reach.begin = fh_min(reach.begin, phase.earliest);
        reach.end =
            fh_max(reach.end, phase.earliest + (phase.taps - 1) * phase.dilation + phase.count);
    }
    return reach;
}

static void store_transposed(struct fh_call *call, fh_value image, fh_value windows,
                             fh_value filters, fh_value bias, struct fh_axes axes)
{
    int64_t before[FH_SPATIAL_AXES], sizes[FH_SPATIAL_AXES], phases = 1;
    bool has_gaps = false;
    for (int i = 0; i < FH_SPATIAL_AXES; i++) {
        struct fh_range reach = reach_of(&axes.each[i]);
        before[i] = -reach.begin;
        sizes[i] = reach.end - reach.begin;
        phases *= count_phases(&axes.each[i]);
        has_gaps |= count_phases(&axes.each[i]) < axes.each[i].stride;
    }
    windows = padded(call, windows, before, sizes, image->view.dims[FH_CHANNEL_AXIS]);
    filters = fh_with_axes_swapped(call, filters, 1, 2);
    if (has_gaps)
        store_bias(call, image, bias);
    for (int64_t number = 0; number < phases && call->status == 0; number++) {
        struct fh_implicit_gemm convolution = {.strides = {1, 1, 1}};
        fh_value out = image, read = windows, taps = filters;
        int64_t rest = number;
        for (int i = 0, along = FH_FIRST_SPATIAL_AXIS; i < FH_SPATIAL_AXES; i++, along++) {
            const struct fh_axis *axis = &axes.each[i];
            int64_t tap = rest % count_phases(axis);
            struct phase phase = phase_of(axis, tap);
            rest /= count_phases(axis);
            if (phase.count == 0) {
                out = NULL;
                break;
            }
            convolution.dilations[i] = -phase.dilation;
            out = fh_every_nth(call, out, along, phase.first, axis->stride, phase.count);
            taps = fh_every_nth(call, taps, along, tap, phase.tap_step, phase.taps);
            read = fh_slice(call, read, along, before[i] + phase.earliest,
                            (phase.taps - 1) * phase.dilation + phase.count);
        }
        if (out)
            add_implicit_gemm(call, out, read, taps, bias, &convolution);
    }
}

/* With three spatial axes, and an axis for the groups at `axis`. */
static fh_value in_groups(struct fh_call *call, fh_value value, int axis, int64_t groups)
{
    for (int rank = value->view.rank; rank < FH_CONVOLUTION_RANK - 1; rank++)
        value = fh_with_axis_at(call, value, 2);
    return fh_split_axis(call, value, axis, groups, value->view.dims[axis] / groups);
}

static struct fh_axes three_axes(const struct fh_step *step, fh_value x, fh_value y)
{
    const struct fh_axis single = {1, 1, .kernel = 1, .stride = 1, .dilation = 1};
    struct fh_axes given = fh_axes_of(&step->convolution.window, x, y),
                   axes = {FH_SPATIAL_AXES, {single, single, single}};
    for (int i = 0; i < given.count; i++)
        axes.each[FH_SPATIAL_AXES - given.count + i] = given.each[i];
    return axes;
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    enum fh_convolution_direction direction = step->convolution.direction;
    int64_t groups = step->convolution.groups;
    bool writes_weight = direction == FH_CONV_WEIGHT_GRADIENT;
    fh_value out = in_groups(call, operands[0], writes_weight ? 0 : 1, groups),
             first = in_groups(call, operands[1], 1, groups),
             second = in_groups(call, operands[2], writes_weight ? 1 : 0, groups),
             bias = writes_weight ? NULL : operands[FH_CONV_BIAS];
    if (bias)
        bias = in_groups(call, fh_with_axis_at(call, bias, 0), 1, groups);
    if (out->view.count == 0 || second->view.count == 0)
        store_bias(call, out, bias);
    else if (fh_is_better_as_matmul(step, operands))
        fh_store_pointwise(call, step, operands);
    else if (direction == FH_CONV_FORWARD)
        store_forward(call, out, first, second, bias, three_axes(step, operands[1], operands[0]));
    else if (direction == FH_CONV_INPUT_GRADIENT)
        store_transposed(call, out, first, second, bias,
                         three_axes(step, operands[0], operands[1]));
    else
        store_weight_gradient(call, out, first, second, three_axes(step, operands[1], operands[2]));
}

void fh_store_convolution(struct fh_call *call, struct fh_convolution convolution, fh_value out,
                          struct fh_list inputs)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_CONVOLUTION);
    step->convolution = convolution;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operands(step, inputs, FH_READ);
    fh_end_coarse_step(call, step, decompose);
}
