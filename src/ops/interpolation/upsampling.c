/* Resizing by interpolation, to any size, and the gradients of that. */
#include "ops/interpolation/weights.h"

#define FLOATS (FH_FLT | FH_F64)

struct resizing {
    int count;
    enum fh_interpolation interpolation;
    struct fh_items output_size;
    bool aligns_corners;
    double scales[FH_SPATIAL_AXES];
};

static int find_resizing(fh_value input, const struct resizing *own, struct fh_axes *axes)
{
    FH_TRY(fh_find_axes_of(input, own->count, false, axes));
    FH_TRY(fh_read_output_size(own->output_size, 1, axes));
    for (int i = 0; i < own->count; i++)
        fh_interpolate_axis(&axes->each[i], own->interpolation, own->aligns_corners,
                            own->scales[i]);
    return 0;
}

static void store_resampled(struct fh_call *call, enum fh_interpolation interpolation,
                            bool is_gradient, fh_value out, fh_value value,
                            const struct fh_axes *axes)
{
    fh_store(call, out,
             (is_gradient                 ? fh_resample_backward
              : interpolation < FH_LINEAR ? fh_resample_nearest
                                          : fh_resample)(call, value, axes));
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    const struct fh_line_interpolation *own = &step->line_interpolation;
    struct fh_axes axes = {1,
                           {fh_interpolated_axis(own, operands[own->is_gradient]->view.dims[2])}};
    store_resampled(call, own->interpolation, own->is_gradient, operands[0], operands[1], &axes);
}

static void store_resized(struct fh_call *call, enum fh_interpolation interpolation,
                          bool is_gradient, fh_value out, fh_value value,
                          const struct fh_axes *axes)
{
    enum { FEW_LINES = 32 };
    const struct fh_axis *axis = axes->each;
    aclDataType dtype = fh_computing_dtype(out->view.dtype);
    if (axes->count > 1 || axis->inputs == axis->outputs || !fh_dtype_in(dtype, FLOATS) ||
        out->view.dims[0] * out->view.dims[1] > FEW_LINES) {
        store_resampled(call, interpolation, is_gradient, out, value, axes);
        return;
    }
    fh_value dense = fh_dense_output(call, out, dtype);
    value = fh_dense_input(call, value, dtype);
    struct fh_step *step = fh_begin_step(call, FH_STEP_LINE_INTERPOLATION);
    step->line_interpolation =
        (struct fh_line_interpolation){interpolation, is_gradient, fh_scaling_of(axis)};
    fh_add_operand(step, dense, FH_WRITE);
    fh_add_operand(step, value, FH_READ);
    fh_end_coarse_step(call, step, decompose);
    fh_finish_dense_output(call, out, dense);
}

static int resize(struct fh_call *call, struct resizing own, fh_value self, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(find_resizing(self, &own, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    store_resized(call, own.interpolation, false, out, self, &axes);
    return 0;
}

static int resize_backward(struct fh_call *call, struct resizing own, fh_value gradOut,
                           struct fh_items inputSize, fh_value gradInput)
{
    struct fh_axes axes;
    FH_TRY(fh_check_kept_dtype(call, gradOut, gradInput));
    if (inputSize.size != own.count + 2)
        return FH_REFUSE("inputSize has %" PRId64 " items; it must have %d", inputSize.size,
                         own.count + 2);
    FH_TRY(fh_check_shape(gradInput, own.count + 2, inputSize.integers));
    FH_TRY(find_resizing(gradInput, &own, &axes));
    FH_TRY(fh_check_spatial_output(call, gradInput, &axes, gradOut));
    store_resized(call, own.interpolation, true, gradInput, gradOut, &axes);
    return 0;
}

#define SCALES_1(type) FH_PLAIN(type, scales)
#define SCALES_2(type) FH_PLAIN(type, scalesH), FH_PLAIN(type, scalesW)
#define SCALES_3(type) FH_PLAIN(type, scalesD), SCALES_2(type)
#define GIVEN_1 scales
#define GIVEN_2 scalesH, scalesW
#define GIVEN_3 scalesD, scalesH, scalesW

/* The variable arguments are the operator's parameters between the sizes and the output. */
#define RESIZING(name, header, dtypes, count, interpolation, aligns, ...)                          \
    FH_OPERATOR(name, (header, dtypes), FH_IN(self), FH_INTEGERS(outputSize), __VA_ARGS__,         \
                FH_OUT(out))                                                                       \
    {                                                                                              \
        struct resizing own = {count, interpolation, outputSize, aligns, {GIVEN_##count}};         \
        return resize(call, own, self, out);                                                       \
    }
#define GRADIENT(name, header, count, interpolation, aligns, ...)                                  \
    FH_OPERATOR(name, (header, FLOATS), FH_IN(gradOut), FH_INTEGERS(outputSize),                   \
                FH_INTEGERS(inputSize), __VA_ARGS__, FH_OUT(gradInput))                            \
    {                                                                                              \
        struct resizing own = {count, interpolation, outputSize, aligns, {GIVEN_##count}};         \
        return resize_backward(call, own, gradOut, inputSize, gradInput);                          \
    }

#define NEAREST(name, gradient, stem, count, interpolation, type)                                  \
    RESIZING(name, stem ".h", FLOATS | FH_U8, count, interpolation, false, SCALES_##count(type))   \
    GRADIENT(gradient, stem "_backward.h", count, interpolation, false, SCALES_##count(double))
#define INTERPOLATING(name, gradient, stem, count, interpolation)                                  \
    RESIZING(name, stem ".h", FLOATS, count, interpolation, alignCorners,                          \
             FH_PLAIN(bool, alignCorners), SCALES_##count(double))                                 \
    GRADIENT(gradient, stem "_backward.h", count, interpolation, alignCorners,                     \
             FH_PLAIN(bool, alignCorners), SCALES_##count(double))

NEAREST(aclnnUpsampleNearest1dV2, aclnnUpsampleNearest1dBackward, "aclnn_upsample_nearest_1d", 1,
        FH_NEAREST, float)
NEAREST(aclnnUpsampleNearest2dV2, aclnnUpsampleNearest2dBackward, "aclnn_upsample_nearest_2d", 2,
        FH_NEAREST, float)
NEAREST(aclnnUpsampleNearest3d, aclnnUpsampleNearest3dBackward, "aclnn_upsample_nearest_3d", 3,
        FH_NEAREST, double)
NEAREST(aclnnUpsampleNearestExact1d, aclnnUpsampleNearestExact1dBackward,
        "aclnn_upsample_nearest_exact1d", 1, FH_NEAREST_EXACT, double)
NEAREST(aclnnUpsampleNearestExact2d, aclnnUpsampleNearestExact2dBackward,
        "aclnn_upsample_nearest_exact2d", 2, FH_NEAREST_EXACT, double)
NEAREST(aclnnUpsampleNearestExact3d, aclnnUpsampleNearestExact3dBackward,
        "aclnn_upsample_nearest_exact3d", 3, FH_NEAREST_EXACT, double)
INTERPOLATING(aclnnUpsampleLinear1d, aclnnUpsampleLinear1dBackward, "aclnn_upsample_linear_1d", 1,
              FH_LINEAR)
INTERPOLATING(aclnnUpsampleBilinear2d, aclnnUpsampleBilinear2dBackward,
              "aclnn_upsample_bilinear_2d", 2, FH_LINEAR)
INTERPOLATING(aclnnUpsampleTrilinear3d, aclnnUpsampleTrilinear3dBackward,
              "aclnn_upsample_trilinear_3d", 3, FH_LINEAR)
INTERPOLATING(aclnnUpsampleBicubic2d, aclnnUpsampleBicubic2dBackward, "aclnn_upsample_bicubic_2d",
              2, FH_CUBIC)
INTERPOLATING(aclnnUpsampleBilinear2dAA, aclnnUpsampleBilinear2dAABackward,
              "aclnn_upsample_bilinear2d_aa", 2, FH_ANTIALIASED_LINEAR)
INTERPOLATING(aclnnUpsampleBicubic2dAA, aclnnUpsampleBicubic2dAAGrad, "aclnn_upsample_bicubic2d_aa",
              2, FH_ANTIALIASED_CUBIC)
GRADIENT(aclnnUpsampleBilinear2dBackwardV2, "aclnn_upsample_bilinear_2d_backward.h", 2, FH_LINEAR,
         alignCorners, FH_PLAIN(bool, alignCorners), SCALES_2(double))

FH_OPERATOR(aclnnUpsampleNearest1d, ("aclnn_upsample_nearest_1d.h", FLOATS | FH_U8), FH_IN(self),
            FH_INTEGERS(outputSize), FH_OUT(out))
{
    return resize(call, (struct resizing){1, FH_NEAREST, .output_size = outputSize}, self, out);
}

FH_OPERATOR(aclnnUpsampleNearest2d, ("aclnn_upsample_nearest_2d.h", FLOATS | FH_U8), FH_IN(self),
            FH_INTEGERS(outputSize), FH_OUT(out))
{
    return resize(call, (struct resizing){2, FH_NEAREST, .output_size = outputSize}, self, out);
}
