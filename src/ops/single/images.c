/* Single operators on images: convolution and pooling. Their attributes have a number for
 * every axis, and their paddings one for each end. */
#include "base/integers.h"
#include "ops/single/table.h"

static fh_value channels_first(struct fh_call *call, fh_value value)
{
    aclFormat format = value->format;
    CHOICE("data_format", "NCHW", "NCDHW");
    if (call->status == 0 && fh_is_dense(&value->view) &&
        (format == ACL_FORMAT_NHWC || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_HWCN) &&
        value->view.count > value->view.dims[0] * value->view.dims[1] && value->view.dims[1] > 1)
        fh_succeeds(call, FH_REFUSE_AS_GAP("%s has format %d; its axes must be NCHW or NCDHW",
                                           value->name, (int)format));
    return value;
}

#define IMAGE(position) channels_first(call, IN(position))

/* The numbers of the last `count` axes, from a list that may start with the batch's and the
 * channels'. An absent one is all `otherwise`. */
static struct fh_items spatial(struct fh_call *call, const char *name, int count, int otherwise)
{
    static const int64_t same[2][3] = {{0, 0, 0}, {1, 1, 1}};
    struct fh_items list = INTEGERS(name);
    int first = list.size == count ? 0 : 2;
    return list.size == 0 ? (struct fh_items){name, count, {same[otherwise]}}
                          : fh_pick_items(call, list, first + count, first, 1, count);
}

static struct fh_items leading_pads(struct fh_call *call, int count)
{
    return fh_pick_items(call, INTEGERS("pads"), 2 * count, 0, 2, count);
}

static bool has_even_pads(struct fh_call *call, int count)
{
    return memcmp(leading_pads(call, count).integers,
                  fh_pick_items(call, INTEGERS("pads"), 2 * count, 1, 2, count).integers,
                  (size_t)count * sizeof(int64_t)) == 0;
}

/* A pool's ceil_mode explains a longer padding at the end of an axis. */
static struct fh_items pads(struct fh_call *call, int count)
{
    if (!INTEGER("ceil_mode", 0) && !has_even_pads(call, count) && call->status == 0)
        fh_succeeds(call,
                    FH_REFUSE_AS_GAP("the attribute pads is %s; both ends of an axis must "
                                     "have the same",
                                     fh_list_text(INTEGERS("pads").integers, 2L * count).chars));
    return leading_pads(call, count);
}

#define WINDOWS(count)                                                                             \
    spatial(call, "strides", count, 1), pads(call, count), spatial(call, "dilations", count, 1)

/* A depthwise filter comes as [1, C, H, W]. */
static fh_value filter_of(struct fh_call *call, fh_value filter, bool is_depthwise)
{
    const int64_t *dims = channels_first(call, filter)->view.dims;
    return is_depthwise && filter->view.rank == 4
               ? fh_reshaped(call, filter, 4, (int64_t[]){dims[0] * dims[1], 1, dims[2], dims[3]})
               : filter;
}

static int64_t groups_of(struct fh_call *call, fh_value image, bool is_depthwise)
{
    return is_depthwise ? image->view.dims[1] : INTEGER("groups", 1);
}

/* What a transposed convolution's output has beyond the least, which only its shape says. */
static struct fh_items output_padding(struct fh_call *call, int count, fh_value image,
                                      fh_value filter)
{
    const struct fh_items lists[] = {WINDOWS(count)};
    int64_t *extra = fh_call_memory(call, (size_t)count * sizeof *extra);
    for (int i = 0; extra && i < count; i++)
        extra[i] =
            (int64_t)((uint64_t)OUT(0)->view.dims[2 + i] - 1 + 2 * (uint64_t)lists[1].integers[i] -
                      (uint64_t)lists[0].integers[i] * (uint64_t)(image->view.dims[2 + i] - 1) -
                      (uint64_t)lists[2].integers[i] * (uint64_t)(filter->view.dims[2 + i] - 1));
    return (struct fh_items){"the output's padding", count, {extra}};
}

/* A transposed convolution's first input is the shape of its output. */
static int convolve(struct fh_call *call, int count, bool is_transposed, bool is_depthwise)
{
    fh_value image = IMAGE(is_transposed),
             filter = filter_of(call, IN(is_transposed + 1), is_depthwise);
    aclDataType dtype = image->view.dtype;
    return aclnnConvolution_steps(
        call, image, fh_converted(call, filter, dtype),
        fh_converted(call, OPTIONAL(is_transposed + 2), dtype), WINDOWS(count), is_transposed,
        is_transposed ? output_padding(call, count, image, filter)
                      : spatial(call, "output_padding", count, 0),
        groups_of(call, image, is_depthwise), OUT_AS(0, dtype), FH_KEEP_DTYPE);
}

/* The inputs are the image, the filter and the gradient. The one that is wanted is only a shape. */
static int convolve_backward(struct fh_call *call, int count, bool for_filter, bool is_depthwise)
{
    fh_value gradient = IMAGE(2),
             given = for_filter ? IMAGE(0) : filter_of(call, IN(1), is_depthwise);
    aclDataType dtype = gradient->view.dtype;
    fh_value out = filter_of(call, OUT_AS(0, dtype), for_filter && is_depthwise),
             shape = fh_zeros_like(call, out);
    given = fh_converted(call, given, dtype);
    return aclnnConvolutionBackward_steps(
        call, gradient, for_filter ? given : shape, for_filter ? shape : given,
        (struct fh_items){NULL, 0, {NULL}}, WINDOWS(count), false,
        spatial(call, "output_padding", count, 0),
        (int)groups_of(call, for_filter ? given : shape, is_depthwise),
        MASK(!for_filter, for_filter, false), FH_KEEP_DTYPE, for_filter ? NULL : out,
        for_filter ? out : NULL, NULL);
}

FH_SINGLE(Conv2D)
{
    return convolve(call, 2, false, false);
}

FH_SINGLE(Conv3D)
{
    return convolve(call, 3, false, false);
}

FH_SINGLE(Conv2DTranspose)
{
    return convolve(call, 2, true, false);
}

FH_SINGLE(Conv3DTranspose)
{
    return convolve(call, 3, true, false);
}

FH_SINGLE(DepthwiseConv2D)
{
    return convolve(call, 2, false, true);
}

FH_SINGLE(Conv2DBackpropInput)
{
    return convolve_backward(call, 2, false, false);
}

FH_SINGLE(Conv2DBackpropFilter)
{
    return convolve_backward(call, 2, true, false);
}

FH_SINGLE(Conv3DBackpropInput)
{
    return convolve_backward(call, 3, false, false);
}

FH_SINGLE(Conv3DBackpropFilter)
{
    return convolve_backward(call, 3, true, false);
}

FH_SINGLE(DepthwiseConv2DBackpropInput)
{
    return convolve_backward(call, 2, false, true);
}

FH_SINGLE(DepthwiseConv2DBackpropFilter)
{
    return convolve_backward(call, 2, true, true);
}

FH_SINGLE(BiasAddGrad)
{
    fh_value gradient = IMAGE(0);
    FH_TRY(fh_check_dtype(call, gradient, FH_ON_FLOATS));
    FH_TRY(fh_check_dtype(call, OUT(0), FH_ON_FLOATS));
    FH_TRY(fh_check_rank(gradient, 2, FH_MAX_RANK));
    return fh_deliver(
        call, OUT(0),
        fh_reduce(call, FH_SUM, fh_computing_dtype(gradient->view.dtype), gradient, ~2U));
}

/* The columns come as [N, C, window, places]. */
static fh_value as_columns(struct fh_call *call, fh_value value, int64_t window)
{
    const int64_t *dims = value->view.dims;
    int64_t rows = value->view.rank == 4 && window == 0 ? dims[1] * dims[2] : dims[1];
    return fh_reshaped(call, value, 3,
                       (int64_t[]){dims[0], rows, value->view.count / fh_max(dims[0] * rows, 1)});
}

FH_ROW(Im2col, aclnnIm2col, IMAGE(0), INTEGERS("ksizes"), INTEGERS("dilations"), pads(call, 2),
       INTEGERS("strides"), as_columns(call, OUT(0), 1))
FH_ROW(Col2im, aclnnIm2colBackward, as_columns(call, IN(0), 0), HOST_INTEGERS(1),
       INTEGERS("kernel_size"), INTEGERS("dilation"), INTEGERS("padding"), INTEGERS("stride"),
       OUT(0))

/* One image may come with a batch axis or without. */
static fh_value batched_like(struct fh_call *call, fh_value value, fh_value model)
{
    return value->view.rank > model->view.rank && value->view.dims[0] == 1
               ? fh_without_axis(call, value, 0)
               : fh_with_rank(call, value, model->view.rank);
}

#define POOLS(count)                                                                               \
    spatial(call, "ksize", count, 1), spatial(call, "strides", count, 1), pads(call, count)
#define AVERAGES(counts_padding)                                                                   \
    INTEGER("ceil_mode", 0), counts_padding, INTEGER("divisor_override", 0)
#define COUNTS_PADDING INTEGER("count_include_pad", 1)
#define OUT_LIKE(model) batched_like(call, OUT(0), model)

FH_ROW(AvgPoolV2, aclnnAvgPool2d, IMAGE(0), POOLS(2), AVERAGES(!INTEGER("exclusive", 1)),
       FH_KEEP_DTYPE, OUT_LIKE(IN(0)))
FH_ROW(AvgPoolV2Grad, aclnnAvgPool2dBackward, IMAGE(1), fh_zeros_like(call, OUT_LIKE(IN(1))),
       POOLS(2), AVERAGES(!INTEGER("exclusive", 1)), FH_KEEP_DTYPE, OUT_LIKE(IN(1)))
FH_ROW(AvgPool3D, aclnnAvgPool3d, IMAGE(0), POOLS(3), AVERAGES(COUNTS_PADDING), OUT_LIKE(IN(0)))
FH_ROW(AvgPool3DGrad, aclnnAvgPool3dBackward, IMAGE(1), fh_zeros_like(call, OUT_LIKE(IN(1))),
       POOLS(3), AVERAGES(COUNTS_PADDING), OUT_LIKE(IN(1)))
FH_ROW(AdaptiveAvgPool2d, aclnnAdaptiveAvgPool2d, IMAGE(0), INTEGERS("output_size"), OUT(0))
FH_ROW(AdaptiveAvgPool2dGrad, aclnnAdaptiveAvgPool2dBackward, IMAGE(0), fh_zeros_like(call, OUT(0)),
       OUT(0))

struct pools {
    struct fh_items kernel, stride, padding, dilation;
    bool ceil_mode;
};

/* These attributes are [1, H, W, 1]. The gradient spells one of them differently. */
static struct pools flat_pools(struct fh_call *call, const char *dilation)
{
    return (struct pools){fh_pick_items(call, INTEGERS("ksize"), 4, 1, 1, 2),
                          fh_pick_items(call, INTEGERS("strides"), 4, 1, 1, 2),
                          fh_pick_items(call, INTEGERS("pads"), 4, 1, 1, 2),
                          fh_pick_items(call, INTEGERS(dilation), 4, 1, 1, 2),
                          INTEGER("ceil_mode", 0)};
}

static struct pools deep_pools(struct fh_call *call)
{
    return (struct pools){spatial(call, "ksize", 3, 1), spatial(call, "strides", 3, 1),
                          leading_pads(call, 3), spatial(call, "dilation", 3, 1),
                          !has_even_pads(call, 3)};
}

static int find_maxima(struct fh_call *call, struct pools pools, fh_value out, fh_value *indices)
{
    *indices = fh_temporary_like(call, out, ACL_INT32);
    return (pools.kernel.size == 2 ? aclnnMaxPool2dWithIndices_steps
                                   : aclnnMaxPool3dWithArgmax_steps)(
        call, IMAGE(0), pools.kernel, pools.stride, pools.padding, pools.dilation, pools.ceil_mode,
        out, *indices);
}

/* Finds the maxima again, so it needs nothing of the forward pass. */
static int max_pool_backward(struct fh_call *call, struct pools pools, fh_value gradient)
{
    fh_value indices;
    gradient = batched_like(call, gradient, IN(0));
    FH_TRY(
        find_maxima(call, pools, fh_temporary_like(call, gradient, IN(0)->view.dtype), &indices));
    return (pools.kernel.size == 2 ? aclnnMaxPool2dWithIndicesBackward_steps
                                   : aclnnMaxPool3dWithArgmaxBackward_steps)(
        call, gradient, IN(0), indices, pools.kernel, pools.stride, pools.padding, pools.dilation,
        pools.ceil_mode, fh_shaped_like(call, OUT(0), IN(0)));
}

/* On a card the second output is a mask of bits that only the gradient can read. */
FH_SINGLE(MaxPoolWithArgmaxV1)
{
    fh_value indices;
    FH_TRY(find_maxima(call, flat_pools(call, "dilation"), OUT_LIKE(IN(0)), &indices));
    return aclnnInplaceZero_steps(call, fh_single_output(call, 1, FH_WRITE | FH_AS_BYTES));
}

FH_SINGLE(MaxPoolGradWithArgmaxV1)
{
    return max_pool_backward(call, flat_pools(call, "dilations"), IN(1));
}

FH_SINGLE(MaxPool3D)
{
    fh_value indices;
    return find_maxima(call, deep_pools(call), OUT_LIKE(IN(0)), &indices);
}

FH_SINGLE(MaxPool3DGrad)
{
    return max_pool_backward(call, deep_pools(call), IN(2));
}
