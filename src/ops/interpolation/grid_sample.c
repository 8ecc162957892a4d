/* PyTorch's grid_sample and affine_grid. A grid has coordinates from -1 to 1 along each axis of the
 * image, the last axis first. */
#include "ops/core/expressions.h"
#include "ops/core/spatial_axes.h"

struct sampling {
    int count;
    fh_value input, grid;
    int64_t interpolation, padding;
    bool aligns_corners;

    /* For the decomposition. */
    aclDataType dtype;
    struct fh_view shape; /* of the output */
    struct fh_selection selection;
};

/* Values that are computed from the grid are [N, 1, ...]. Derivatives are by the grid's
 * coordinate. */
struct coordinate {
    fh_value at, derivative;
};

struct tap {
    fh_value index, is_inside, weight, derivative;
};

static struct coordinate reflected(struct fh_call *call, const struct sampling *own,
                                   struct coordinate coordinate, double size)
{
    aclDataType dtype = own->dtype;
    double span = own->aligns_corners ? size - 1 : size, edge = own->aligns_corners ? 0 : -0.5;
    if (span == 0)
        return coordinate;
    fh_value distance = FH_OF(SUB, coordinate.at, FH_NUMBER(edge)),
             rest = FH_OF(FMOD, FH_OF(ABS, distance), FH_NUMBER(2 * span)),
             is_mirrored = FH_OF(GE, rest, FH_NUMBER(span)),
             flips_sign = fh_map(call, FH_LOGICAL_XOR, ACL_BOOL, is_mirrored,
                                 FH_OF(LT, distance, FH_NUMBER(0)));
    rest = FH_OF(SELECT, is_mirrored, FH_OF(SUB, FH_NUMBER(2 * span), rest), rest);
    return (struct coordinate){
        FH_OF(ADD, rest, FH_NUMBER(edge)),
        FH_OF(SELECT, flips_sign, FH_OF(NEG, coordinate.derivative), coordinate.derivative)};
}

static struct coordinate padded(struct fh_call *call, const struct sampling *own,
                                struct coordinate coordinate, double size)
{
    aclDataType dtype = own->dtype;
    if (own->padding == FH_GRID_ZEROS)
        return coordinate;
    if (own->padding == FH_GRID_REFLECTION)
        coordinate = reflected(call, own, coordinate, size);
    return (struct coordinate){FH_OF(CLAMP, coordinate.at, FH_NUMBER(0), FH_NUMBER(size - 1)),
                               FH_OF(CLAMP_GRADIENT, coordinate.derivative, coordinate.at,
                                     FH_NUMBER(0), FH_NUMBER(size - 1))};
}

static struct tap tap_at(struct fh_call *call, aclDataType dtype, fh_value whole, double size,
                         fh_value weight, fh_value derivative)
{
    fh_value kept = FH_OF(CLAMP, whole, FH_NUMBER(0), FH_NUMBER(size - 1));
    /* A float may round the last index up. */
    fh_value index = fh_map(call, FH_MINIMUM, ACL_INT64, kept, fh_integer(call, (int64_t)size - 1));
    return (struct tap){index, FH_OF(EQ, kept, whole), weight, derivative};
}

/* Horner's rule. The coefficients run from the highest power down. */
static fh_value polynomial(struct fh_call *call, aclDataType dtype, fh_value x,
                           const double *coefficients, int count)
{
    fh_value sum = FH_NUMBER(coefficients[0]);
    for (int i = 1; i < count; i++)
        sum = FH_OF(ADD_SCALED, FH_NUMBER(coefficients[i]), sum, x);
    return sum;
}

/* In cubic mode the padding applies to each tap, and not to the coordinate. */
static void find_cubic_taps(struct fh_call *call, const struct sampling *own,
                            struct coordinate coordinate, double size, struct tap *taps)
{
    static const double filter[FH_MOST_GRID_TAPS][4] = FH_CUBIC_FILTER;
    aclDataType dtype = own->dtype;
    fh_value left = FH_OF(FLOOR, coordinate.at), fraction = FH_OF(SUB, coordinate.at, left);
    for (int i = 0; i < FH_MOST_GRID_TAPS; i++) {
        const double filter_derivative[] = {3 * filter[i][0], 2 * filter[i][1], filter[i][2]};
        struct coordinate whole = {FH_OF(ADD, left, FH_NUMBER(i - 1)), coordinate.derivative};
        taps[i] = tap_at(call, dtype, padded(call, own, whole, size).at, size,
                         polynomial(call, dtype, fraction, filter[i], 4),
                         FH_OF(MUL, polynomial(call, dtype, fraction, filter_derivative, 3),
                               coordinate.derivative));
    }
}

static void find_taps(struct fh_call *call, const struct sampling *own, int axis, struct tap *taps)
{
    aclDataType dtype = own->dtype;
    int last = own->count + 1;
    double size = (double)own->input->view.dims[2 + axis], half = (size - own->aligns_corners) / 2;
    fh_value given =
        fh_without_axis(call, fh_slice(call, own->grid, last, own->count - 1 - axis, 1), last);
    fh_value from_edge = FH_OF(ADD, fh_with_axis_at(call, given, 1), FH_NUMBER(1));
    struct coordinate coordinate = {
        FH_OF(ADD_SCALED, FH_NUMBER(own->aligns_corners ? 0 : -0.5), from_edge, FH_NUMBER(half)),
        FH_NUMBER(half)};
    if (own->interpolation == FH_GRID_CUBIC) {
        find_cubic_taps(call, own, coordinate, size, taps);
        return;
    }
    coordinate = padded(call, own, coordinate, size);
    if (own->interpolation == FH_GRID_NEAREST) {
        taps[0] =
            tap_at(call, dtype, FH_OF(ROUND, coordinate.at), size, FH_NUMBER(1), FH_NUMBER(0));
        return;
    }
    fh_value left = FH_OF(FLOOR, coordinate.at), fraction = FH_OF(SUB, coordinate.at, left);
    taps[0] = tap_at(call, dtype, left, size, FH_OF(SUB, FH_NUMBER(1), fraction),
                     FH_OF(NEG, coordinate.derivative));
    taps[1] =
        tap_at(call, dtype, FH_OF(ADD, left, FH_NUMBER(1)), size, fraction, coordinate.derivative);
}

/* One element of the image that a sample reads: a tap of each axis. */
struct corner {
    fh_value indices[FH_SPATIAL_AXES], is_inside, weight, derivatives[FH_SPATIAL_AXES];
};

struct corners {
    int count, each;
    struct tap taps[FH_SPATIAL_AXES][FH_MOST_GRID_TAPS];
};

static void find_corners(struct fh_call *call, const struct sampling *own, struct corners *corners)
{
    corners->each = own->interpolation == FH_GRID_CUBIC    ? 4
                    : own->interpolation == FH_GRID_LINEAR ? 2
                                                           : 1;
    corners->count = 1;
    for (int axis = 0; axis < own->count; axis++, corners->count *= corners->each)
        find_taps(call, own, axis, corners->taps[axis]);
}

static struct corner corner_of(struct fh_call *call, const struct sampling *own,
                               const struct corners *corners, int number)
{
    aclDataType dtype = own->dtype;
    const struct tap *tap = &corners->taps[0][number % corners->each];
    struct corner corner = {{tap->index}, tap->is_inside, tap->weight, {tap->derivative}};
    for (int axis = 1; axis < own->count; axis++) {
        number /= corners->each;
        tap = &corners->taps[axis][number % corners->each];
        corner.indices[axis] = tap->index;
        corner.is_inside = fh_map(call, FH_LOGICAL_AND, ACL_BOOL, corner.is_inside, tap->is_inside);
        for (int earlier = 0; earlier < axis; earlier++)
            corner.derivatives[earlier] = FH_OF(MUL, corner.derivatives[earlier], tap->weight);
        corner.derivatives[axis] = FH_OF(MUL, corner.weight, tap->derivative);
        corner.weight = FH_OF(MUL, corner.weight, tap->weight);
    }
    return corner;
}

static fh_value elements_at(struct fh_call *call, const struct sampling *own,
                            const struct corner *corner)
{
    fh_value elements = fh_gather(call, &own->selection, &own->shape, own->input, corner->indices);
    return fh_map(call, FH_SELECT, own->dtype, corner->is_inside, elements, FH_NUMBER(0));
}

static int check_sampling(const struct fh_call *call, const struct sampling *own, fh_value out)
{
    struct fh_axes axes;
    int rank = own->count + 2;
    FH_TRY(fh_check_kept_dtype(call, out, own->input));
    FH_TRY(fh_check_listed(call, own->grid));
    FH_TRY(own->count == 2 ? fh_check_choice("interpolationMode", own->interpolation, 0, 2,
                                             "0 (linear), 1 (nearest) or 2 (cubic)")
                           : fh_check_choice("interpolationMode", own->interpolation, 0, 1,
                                             "0 (linear) or 1 (nearest)"));
    FH_TRY(fh_check_choice("paddingMode", own->padding, 0, 2,
                           "0 (zeros), 1 (border) or 2 (reflection)"));
    FH_TRY(fh_find_axes_of(own->input, own->count, false, &axes));
    FH_TRY(fh_check_rank(own->grid, rank, rank));
    struct fh_view grid = own->grid->view;
    grid.dims[0] = own->input->view.dims[0];
    grid.dims[rank - 1] = own->count;
    FH_TRY(fh_check_shape(own->grid, rank, grid.dims));
    for (int i = 0; i < own->count; i++)
        axes.each[i].outputs = grid.dims[1 + i];
    return fh_check_spatial_output(call, own->input, &axes, out);
}

static void store_samples(struct fh_call *call, const struct sampling *own,
                          const struct corners *corners, fh_value out)
{
    fh_value sum = FH_NUMBER(0);
    for (int i = 0; i < corners->count; i++) {
        struct corner corner = corner_of(call, own, corners, i);
        sum = fh_materialise(call, sum);
        sum = fh_map(call, FH_ADD_SCALED, own->dtype, sum, elements_at(call, own, &corner),
                     corner.weight);
    }
    fh_store(call, out, sum);
}

static void store_input_gradient(struct fh_call *call, const struct sampling *own,
                                 const struct corners *corners, fh_value gradOutput,
                                 fh_value inputGrad)
{
    aclDataType dtype = own->dtype;
    fh_value sums = fh_temporary(call, dtype, inputGrad->view.rank, inputGrad->view.dims);
    fh_store(call, sums, FH_NUMBER(0));
    for (int i = 0; i < corners->count; i++) {
        struct corner corner = corner_of(call, own, corners, i);
        fh_value updates =
            FH_OF(SELECT, corner.is_inside, FH_OF(MUL, gradOutput, corner.weight), FH_NUMBER(0));
        fh_store_scattered(call, sums, sums, &own->selection, FH_ADDS, updates, corner.indices);
    }
    fh_store(call, inputGrad, sums);
}

static void store_grid_gradient(struct fh_call *call, const struct sampling *own,
                                const struct corners *corners, fh_value gradOutput,
                                fh_value gridGrad)
{
    aclDataType dtype = own->dtype;
    fh_value sums[] = {FH_NUMBER(0), FH_NUMBER(0), FH_NUMBER(0)};
    int last = own->count + 1;
    for (int i = 0; i < corners->count && own->interpolation != FH_GRID_NEAREST; i++) {
        struct corner corner = corner_of(call, own, corners, i);
        fh_value weight_gradient = fh_reduce(
            call, FH_SUM, dtype, FH_OF(MUL, gradOutput, elements_at(call, own, &corner)), 1U << 1);
        for (int axis = 0; axis < own->count; axis++)
            sums[axis] = FH_OF(ADD_SCALED, sums[axis], weight_gradient, corner.derivatives[axis]);
    }
    for (int axis = 0; axis < own->count; axis++) {
        fh_value part =
            fh_without_axis(call, fh_slice(call, gridGrad, last, own->count - 1 - axis, 1), last);
        fh_store(call, fh_with_axis_at(call, part, 1), sums[axis]);
    }
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    const struct fh_grid_sample *parameters = &step->grid_sample;
    fh_value image = operands[FH_SAMPLED_IMAGE], gradient = operands[FH_SAMPLES_GRADIENT];
    int count = image->view.rank - 2;
    struct sampling own = {count,
                           image,
                           operands[FH_GRID],
                           parameters->interpolation,
                           parameters->padding,
                           parameters->aligns_corners,
                           image->view.dtype,
                           (gradient ? gradient : operands[0])->view,
                           {.index_count = count,
                            .index_end = count + 2,
                            .own_axes = {0, 1, -1, -1, -1},
                            .indexed_axes = {2, 3, 4}}};
    struct corners corners;
    find_corners(call, &own, &corners);
    if (!gradient)
        store_samples(call, &own, &corners, operands[0]);
    else if (operands[0])
        store_input_gradient(call, &own, &corners, gradient, operands[0]);
    if (operands[FH_GRID_GRADIENT])
        store_grid_gradient(call, &own, &corners, gradient, operands[FH_GRID_GRADIENT]);
}

/* With the gradient of the samples, `out` is that of the image. */
static void add_step(struct fh_call *call, const struct sampling *own, fh_value out,
                     fh_value grid_gradient, fh_value samples_gradient)
{
    aclDataType dtype = fh_computing_dtype(own->input->view.dtype);
    struct fh_list inputs =
        FH_VALUES(fh_dense_input(call, own->input, dtype), fh_dense_input(call, own->grid, dtype),
                  fh_dense_input(call, samples_gradient, dtype));
    struct fh_list results =
        FH_VALUES(fh_dense_output(call, out, dtype), fh_dense_output(call, grid_gradient, dtype));
    struct fh_step *step = fh_begin_step(call, FH_STEP_GRID_SAMPLE);
    step->grid_sample = (struct fh_grid_sample){(enum fh_grid_interpolation)own->interpolation,
                                                (enum fh_grid_padding)own->padding,
                                                own->aligns_corners, samples_gradient};
    fh_add_operands(step, results, FH_WRITE);
    fh_add_operands(step, inputs, FH_READ);
    fh_end_coarse_step(call, step, decompose);
    fh_finish_dense_output(call, out, results.items[0]);
    fh_finish_dense_output(call, grid_gradient, results.items[FH_GRID_GRADIENT]);
}

static int sample(struct fh_call *call, struct sampling own, fh_value out)
{
    FH_TRY(fh_check_listed(call, own.input));
    FH_TRY(check_sampling(call, &own, out));
    add_step(call, &own, out, NULL, NULL);
    return 0;
}

static int sample_backward(struct fh_call *call, struct sampling own, fh_value gradOutput,
                           struct fh_items mask, fh_value inputGrad, fh_value gridGrad)
{
    FH_TRY(fh_apply_output_mask(
        mask, 2, (struct fh_masked_output[]){FH_MASKED(inputGrad), FH_MASKED(gridGrad)}));
    FH_TRY(check_sampling(call, &own, gradOutput));
    FH_TRY(fh_check_listed(call, inputGrad));
    FH_TRY(fh_check_same_shape(inputGrad, own.input));
    FH_TRY(fh_check_listed(call, gridGrad));
    FH_TRY(fh_check_same_shape(gridGrad, own.grid));
    add_step(call, &own, inputGrad, gridGrad, gradOutput);
    return 0;
}

#define SAMPLING_PARAMETERS                                                                        \
    FH_IN(input), FH_IN(grid), FH_PLAIN(int64_t, interpolationMode),                               \
        FH_PLAIN(int64_t, paddingMode), FH_PLAIN(bool, alignCorners)
#define SAMPLING(count)                                                                            \
    ((struct sampling){count, input, grid, interpolationMode, paddingMode,                         \
                       .aligns_corners = alignCorners})

#define GRID_SAMPLER(name, header, count)                                                          \
    FH_OPERATOR(name, (header ".h", FH_ON_FLOATS), SAMPLING_PARAMETERS, FH_OUT(out))               \
    {                                                                                              \
        return sample(call, SAMPLING(count), out);                                                 \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),           \
                SAMPLING_PARAMETERS, FH_BOOLS(outputMask), FH_OPTIONAL_OUT(inputGrad),             \
                FH_OPTIONAL_OUT(gridGrad))                                                         \
    {                                                                                              \
        return sample_backward(call, SAMPLING(count), gradOutput, outputMask, inputGrad,           \
                               gridGrad);                                                          \
    }

GRID_SAMPLER(aclnnGridSampler2D, "aclnn_grid_sampler2d", 2)
GRID_SAMPLER(aclnnGridSampler3D, "aclnn_grid_sampler3d", 3)

/* One column of the matrices, in the shape of the grid. */
static fh_value column_of(struct fh_call *call, fh_value theta, int count, int column)
{
    fh_value part = fh_without_axis(call, fh_slice(call, theta, 2, column, 1), 2);
    for (int i = 0; i < count; i++)
        part = fh_with_axis_at(call, part, 1);
    return part;
}

FH_OPERATOR(aclnnAffineGrid, ("aclnn_affine_grid.h", FH_ON_FLOATS), FH_IN(theta), FH_INTEGERS(size),
            FH_PLAIN(bool, alignCorners), FH_OUT(out))
{
    aclDataType dtype = fh_computing_dtype(theta->view.dtype);
    int64_t dims[FH_MAX_RANK];
    FH_TRY(fh_check_kept_dtype(call, theta, out));
    FH_TRY(fh_check_choice("the number of items in size", size.size, 4, 5, "4 or 5"));
    int count = (int)size.size - 2;
    FH_TRY(fh_read_numbers(size, count + 2, 0, dims));
    FH_TRY(fh_check_shape(theta, 3, (int64_t[]){dims[0], count, count + 1}));
    memmove(dims + 1, dims + 2, (size_t)count * sizeof *dims);
    dims[count + 1] = count;
    FH_TRY(fh_check_shape(out, count + 2, dims));
    fh_value sum = column_of(call, theta, count, count);
    for (int axis = 1; axis <= count; axis++) {
        struct fh_view line = {.rank = count + 2, .dims = {1, 1, 1, 1, 1}};
        double steps = (double)(line.dims[axis] = dims[axis]);
        fh_value centred =
            FH_OF(SUB, fh_positions_along(call, &line, axis), FH_NUMBER((steps - 1) / 2));
        fh_value coordinates = FH_OF(DIV, centred, FH_NUMBER(fmax(steps - alignCorners, 1) / 2));
        sum = FH_OF(ADD_SCALED, sum, coordinates, column_of(call, theta, count, count - axis));
    }
    fh_store(call, out, sum);
    return 0;
}
