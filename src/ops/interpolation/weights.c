#include "ops/interpolation/weights.h"

static double rounded(const struct fh_axis *axis, double number)
{
    return axis->is_single ? (float)number : number;
}

static int64_t clamped_index(const struct fh_axis *axis, double coordinate)
{
    return fh_input_before(axis->inputs, coordinate);
}

struct fh_scaling fh_scaling_of(const struct fh_axis *axis)
{
    return (struct fh_scaling){axis->inputs, axis->scale, axis->aligns_corners, axis->is_single};
}

static void list_itself(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    (void)axis;
    fh_add_tap(taps, output, 1);
}

static void list_nearest(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    fh_add_tap(taps, fh_nearest_input(fh_scaling_of(axis), false, output), 1);
}

static void list_nearest_exact(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    fh_add_tap(taps, fh_nearest_input(fh_scaling_of(axis), true, output), 1);
}

static void list_linear(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    struct fh_linear_taps own = fh_linear_taps_of(fh_scaling_of(axis), output);
    fh_add_tap(taps, own.left, 1 - own.fraction);
    fh_add_tap(taps, own.right, own.fraction);
}

/* Keys' cubic convolution filter, with its parameter `a`. */
static double cubic(double distance, double a)
{
    double x = fabs(distance);
    return x < 1   ? ((a + 2) * x - (a + 3)) * x * x + 1
           : x < 2 ? (((x - 5) * x + 8) * x - 4) * a
                   : 0;
}

static void list_cubic(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    double coordinate = fh_source_coordinate(fh_scaling_of(axis), output),
           left = fmin(floor(coordinate), (double)(axis->inputs - 1)),
           fraction = fmin(coordinate - left, 1);
    for (int i = -1; i <= 2; i++)
        fh_add_tap(taps, clamped_index(axis, left + i), cubic(i - fraction, -0.75));
}

/* `axis->kernel` is the filter's width, before the scale widens it. */
static double antialias_weight(const struct fh_axis *axis, int64_t input, double centre)
{
    double distance = ((double)input + 0.5 - centre) / fmax(axis->scale, 1);
    return axis->kernel == 2 ? fmax(0, 1 - fabs(distance)) : cubic(distance, -0.5);
}

static void list_antialiased(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    double centre = rounded(axis, axis->scale * ((double)output + 0.5)),
           support = (double)axis->kernel / 2 * fmax(axis->scale, 1), total = 0;
    int64_t first = clamped_index(axis, centre - support + 0.5),
            last = clamped_index(axis, centre + support - 0.5);
    for (int64_t input = first; input <= last; input++)
        total += antialias_weight(axis, input, centre);
    for (int64_t input = first; input <= last && total != 0; input++)
        fh_add_tap(taps, input, antialias_weight(axis, input, centre) / total);
}

static void (*const lists[])(const struct fh_axis *, int64_t, struct fh_taps *) = {
    list_nearest, list_nearest_exact, list_linear, list_cubic, list_antialiased, list_antialiased};

struct fh_axis fh_interpolated_axis(const struct fh_line_interpolation *step, int64_t outputs)
{
    struct fh_scaling scaling = step->scaling;
    return (struct fh_axis){scaling.inputs,
                            outputs,
                            lists[step->interpolation],
                            .scale = scaling.scale,
                            scaling.aligns_corners,
                            scaling.is_single};
}

void fh_interpolate_axis(struct fh_axis *axis, enum fh_interpolation interpolation,
                         bool aligns_corners, double scale)
{
    double inputs = (double)axis->inputs, outputs = (double)axis->outputs;
    bool keeps_size = axis->inputs == axis->outputs,
         heeds_scale = interpolation == FH_NEAREST_EXACT || interpolation == FH_CUBIC;
    if (interpolation == FH_NEAREST && axis->outputs == 2 * axis->inputs)
        scale = 2;
    axis->list = keeps_size && (!heeds_scale || !(scale > 0) || scale == 1) ? list_itself
                                                                            : lists[interpolation];
    axis->kernel = interpolation == FH_ANTIALIASED_CUBIC ? 4 : 2;
    axis->aligns_corners = aligns_corners;
    axis->scale = rounded(axis, aligns_corners ? (outputs > 1 ? (inputs - 1) / (outputs - 1) : 0)
                                : scale > 0    ? fmin(1 / scale, INT32_MAX)
                                               : inputs / outputs);
}
