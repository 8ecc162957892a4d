#include "ops/single/table.h"

#define SIZES(value) fh_sizes_of(value, 2)
#define SHAPE(value) fh_sizes_of(value, 0)

/* PyTorch's pixels have their centres at halves, unless the corners are aligned. */
static bool aligns_corners(struct fh_call *call)
{
    bool aligns = INTEGER("align_corners", 0);
    if (!aligns && !INTEGER("half_pixel_centers", 1) && call->status == 0)
        fh_succeeds(call, FH_REFUSE_AS_GAP("the attribute align_corners or half_pixel_centers must "
                                           "be true"));
    return aligns;
}

FH_ROW(ResizeBilinearV2, aclnnUpsampleBilinear2d, fh_converted(call, IN(0), OUT(0)->view.dtype),
       SIZES(OUT(0)), aligns_corners(call), 0, 0, OUT(0))
FH_ROW(ResizeBilinearV2Grad, aclnnUpsampleBilinear2dBackward,
       fh_converted(call, IN(0), OUT(0)->view.dtype), SIZES(IN(0)), SHAPE(OUT(0)),
       aligns_corners(call), 0, 0, OUT(0))
FH_ROW(UpsampleNearest3d, aclnnUpsampleNearest3d, IN(0), SIZES(OUT(0)), 0, 0, 0, OUT(0))
FH_ROW(UpsampleNearest3dGrad, aclnnUpsampleNearest3dBackward, IN(0), SIZES(IN(0)), SHAPE(OUT(0)), 0,
       0, 0, OUT(0))
FH_ROW(UpsampleTrilinear3d, aclnnUpsampleTrilinear3d, IN(0), SIZES(OUT(0)), aligns_corners(call), 0,
       0, 0, OUT(0))
FH_ROW(UpsampleTrilinear3dGrad, aclnnUpsampleTrilinear3dBackward, IN(0), SIZES(IN(0)),
       SHAPE(OUT(0)), aligns_corners(call), 0, 0, 0, OUT(0))

/* A line comes as an image of one row. */
static fh_value as_image(struct fh_call *call, fh_value value)
{
    return value->view.rank == 3 ? fh_with_axis_at(call, value, 2) : value;
}

static int resize_nearest(struct fh_call *call, bool is_gradient)
{
    fh_value input = as_image(call, IN(0)), out = as_image(call, OUT(0));
    CHOICE("mode", "nearest");
    CHOICE("nearest_mode", "floor");
    if (INTEGER("align_corners", 0) || INTEGER("half_pixel_centers", 0))
        return FH_REFUSE_AS_GAP(
            "the attributes align_corners and half_pixel_centers must be false");
    return is_gradient ? aclnnUpsampleNearest2dBackward_steps(call, input, SIZES(input), SHAPE(out),
                                                              0, 0, out)
                       : aclnnUpsampleNearest2d_steps(call, input, SIZES(out), out);
}

FH_SINGLE(Resize)
{
    return resize_nearest(call, false);
}

FH_SINGLE(ResizeGrad)
{
    return resize_nearest(call, true);
}

FH_SINGLE(ResizeNearestNeighborV2)
{
    return resize_nearest(call, false);
}

FH_SINGLE(ResizeNearestNeighborV2Grad)
{
    return resize_nearest(call, true);
}

struct resizing {
    bool is_cubic, aligns_corners;
    double rows, columns; /* the scales, or 0 */
};

static struct resizing read_resizing(struct fh_call *call)
{
    struct fh_items scales = fh_floats_attribute(call, "scales");
    return (struct resizing){
        CHOICE("mode", "linear", "cubic"),
        CHOICE("coordinate_transformation_mode", "half_pixel", "align_corners"),
        scales.size > 1 ? scales.floats[scales.size - 2] : 0,
        scales.size > 0 ? scales.floats[scales.size - 1] : 0};
}

FH_SINGLE(ResizeD)
{
    struct resizing own = read_resizing(call);
    fh_value out = as_image(call, OUT(0));
    return (own.is_cubic ? aclnnUpsampleBicubic2d_steps : aclnnUpsampleBilinear2d_steps)(
        call, as_image(call, IN(0)), SIZES(out), own.aligns_corners, own.rows, own.columns, out);
}

static fh_value from_hwnc(struct fh_call *call, fh_value value)
{
    return fh_with_axes_swapped(call, fh_with_axes_swapped(call, value, 0, 2), 1, 3);
}

FH_SINGLE(ResizeGradD)
{
    struct resizing own = read_resizing(call);
    fh_value gradient = as_image(call, IN(0)), out = as_image(call, OUT(0));
    FH_TRY(fh_check_rank(gradient, 4, 4));
    FH_TRY(fh_check_rank(out, 4, 4));
    if (CHOICE("data_format", "NCHW", "HWNC")) {
        gradient = from_hwnc(call, gradient);
        out = from_hwnc(call, out);
    }
    return (own.is_cubic ? aclnnUpsampleBicubic2dBackward_steps
                         : aclnnUpsampleBilinear2dBackward_steps)(call, gradient, SIZES(gradient),
                                                                  SHAPE(out), own.aligns_corners,
                                                                  own.rows, own.columns, out);
}

#define SAMPLING                                                                                   \
    CHOICE("interpolation_mode", "bilinear", "nearest", "bicubic"),                                \
        CHOICE("padding_mode", "zeros", "border", "reflection"), INTEGER("align_corners", 0)

FH_ROW(GridSampler2D, aclnnGridSampler2D, IN(0), IN(1), SAMPLING, OUT(0))
FH_ROW(GridSampler3D, aclnnGridSampler3D, IN(0), IN(1), SAMPLING, OUT(0))
FH_ROW(GridSampler2DGrad, aclnnGridSampler2DBackward, IN(0), IN(1), IN(2), SAMPLING,
       MASK(true, true), OUT(0), OUT(1))
FH_ROW(GridSampler3DGrad, aclnnGridSampler3DBackward, IN(0), IN(1), IN(2), SAMPLING,
       MASK(true, true), OUT(0), OUT(1))

/* The output may have its spatial axes merged. */
FH_SINGLE(AffineGrid)
{
    struct fh_items size = HOST_INTEGERS(1);
    int64_t dims[5];
    FH_TRY(call->status);
    FH_TRY(fh_check_choice("the length of the size", size.size, 4, 5, "4 or 5"));
    dims[0] = size.integers[0];
    memcpy(dims + 1, size.integers + 2, (size_t)(size.size - 2) * sizeof *dims);
    dims[size.size - 1] = size.size - 2;
    return aclnnAffineGrid_steps(call, IN(0), size, INTEGER("align_corners", 0),
                                 fh_reshaped(call, OUT(0), (int)size.size, dims));
}
