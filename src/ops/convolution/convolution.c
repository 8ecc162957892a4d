/* Convolutions and their gradients. `cubeMathType` never lowers their precision. */
#include "ops/convolution/convolution_step.h"

struct convolution {
    fh_value input, weight;
    struct fh_items stride, padding, dilation;
    bool is_transposed;
    struct fh_items output_padding;
    int64_t groups;
    int8_t math_type;

    /* What the checks find: the windows, and the output's shape. */
    int64_t merged_padding[2];
    struct fh_sliding_window window;
    struct fh_view shape;
};

static int check_channels(const struct convolution *own)
{
    const int64_t *sizes = own->weight->view.dims;
    int64_t channels = own->input->view.dims[1];
    FH_TRY(fh_check_choice("groups", own->groups, 1, INT32_MAX, "1 to 2147483647"));
    if (sizes[0] % own->groups != 0 || sizes[1] > INT64_MAX / own->groups)
        return FH_REFUSE("%s has shape %s; its first size must be a multiple of groups, %" PRId64,
                         own->weight->name, fh_shape_text(own->weight).chars, own->groups);
    int64_t wanted = own->is_transposed ? sizes[0] : sizes[1] * own->groups;
    if (channels != wanted)
        return FH_REFUSE("%s has shape %s; with %" PRId64 " groups and %s of shape %s it must have "
                         "%" PRId64 " channels",
                         own->input->name, fh_shape_text(own->input).chars, own->groups,
                         own->weight->name, fh_shape_text(own->weight).chars, wanted);
    return 0;
}

/* A transposed convolution's input has an element for each window, and its output is the image. */
static int size_transposed(const struct convolution *own, struct fh_axes *axes)
{
    int64_t extra[FH_SPATIAL_AXES];
    FH_TRY(fh_read_numbers(own->output_padding, axes->count, 0, extra));
    for (int i = 0; i < axes->count; i++) {
        struct fh_axis *axis = &axes->each[i];
        if (extra[i] >= fh_max(axis->stride, axis->dilation))
            return FH_REFUSE("%s has the item %" PRId64
                             "; it must be less than the stride or the dilation",
                             own->output_padding.name, extra[i]);
        axis->inputs = (axis->outputs - 1) * axis->stride + (axis->kernel - 1) * axis->dilation +
                       1 + extra[i] - 2 * axis->before;
        if (axis->inputs < 1)
            return FH_REFUSE("%s has the item %" PRId64 "; it must leave some of the output",
                             own->padding.name, axis->before);
    }
    return 0;
}

/* An image's padding may also be given for each of its four sides. */
static int merge_sides(struct fh_items *padding, int64_t *merged)
{
    for (int64_t i = 0; i < 2; i++) {
        merged[i] = padding->integers[2 * i];
        if (padding->integers[2 * i + 1] != merged[i])
            return FH_REFUSE_AS_GAP("%s differs between the two sides of an axis", padding->name);
    }
    *padding = (struct fh_items){padding->name, 2, {merged}};
    return 0;
}

static int check_convolution(struct fh_call *call, struct convolution *own, fh_value output)
{
    const struct fh_view *weight = &own->weight->view;
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, own->input));
    FH_TRY(fh_check_listed(call, own->weight));
    FH_TRY(fh_check_listed(call, output));
    FH_TRY(fh_check_math_type(call, own->math_type, 0, FH_VALUES(own->input, own->weight, output)));
    FH_TRY(fh_check_rank(own->weight, 3, 2 + FH_SPATIAL_AXES));
    FH_TRY(fh_find_axes_of(own->input, weight->rank - 2, false, &axes));
    FH_TRY(check_channels(own));
    FH_TRY(
        fh_check_case(call, "groups in three dimensions, other than one or one for each channel",
                      axes.count == 3 && own->groups > 1 && own->groups != own->input->view.dims[1],
                      own->weight));
    struct fh_items kernel = {"the kernel of weight", axes.count, {weight->dims + 2}};
    if (axes.count == 2 && own->padding.size == 4)
        FH_TRY(merge_sides(&own->padding, own->merged_padding));
    FH_TRY(fh_read_numbers(own->stride, axes.count, 1, (int64_t[FH_SPATIAL_AXES]){0}));
    FH_TRY(fh_read_windows(
        (struct fh_window_arrays){kernel, own->stride, own->padding, own->dilation}, &axes));
    FH_TRY(own->is_transposed ? size_transposed(own, &axes)
                              : fh_count_windows(own->input, false, &axes));
    own->shape = own->input->view;
    own->shape.dims[1] = own->is_transposed ? weight->dims[1] * own->groups : weight->dims[0];
    own->window = fh_window_of(&axes);
    for (int i = 0; i < axes.count; i++)
        own->shape.dims[2 + i] = own->is_transposed ? axes.each[i].inputs : axes.each[i].outputs;
    return fh_check_shape(output, own->shape.rank, own->shape.dims);
}

static int check_bias(const struct fh_call *call, const struct convolution *own, fh_value bias)
{
    FH_TRY(fh_check_listed(call, bias));
    return fh_check_shape(bias, 1, &own->shape.dims[1]);
}

static struct fh_convolution towards(const struct convolution *own,
                                     enum fh_convolution_direction direction)
{
    return (struct fh_convolution){direction, (int32_t)own->groups, own->window};
}

static int convolve(struct fh_call *call, struct convolution *own, fh_value bias, fh_value output)
{
    FH_TRY(check_convolution(call, own, output));
    FH_TRY(check_bias(call, own, bias));
    fh_store_convolution(
        call, towards(own, own->is_transposed ? FH_CONV_INPUT_GRADIENT : FH_CONV_FORWARD), output,
        FH_VALUES(own->input, own->weight, bias));
    return 0;
}

static int store_gradients(struct fh_call *call, struct convolution *own, fh_value gradOutput,
                           fh_value gradInput, fh_value gradWeight, fh_value gradBias)
{
    FH_TRY(check_convolution(call, own, gradOutput));
    FH_TRY(fh_check_listed(call, gradInput));
    FH_TRY(fh_check_same_shape(gradInput, own->input));
    FH_TRY(fh_check_listed(call, gradWeight));
    FH_TRY(fh_check_same_shape(gradWeight, own->weight));
    FH_TRY(check_bias(call, own, gradBias));
    if (gradInput)
        fh_store_convolution(
            call, towards(own, own->is_transposed ? FH_CONV_FORWARD : FH_CONV_INPUT_GRADIENT),
            gradInput, FH_VALUES(gradOutput, own->weight, NULL));
    if (gradWeight)
        fh_store_convolution(call, towards(own, FH_CONV_WEIGHT_GRADIENT), gradWeight,
                             own->is_transposed ? FH_VALUES(gradOutput, own->input)
                                                : FH_VALUES(own->input, gradOutput));
    if (gradBias) {
        const unsigned all_but_channels = ~2U;
        FH_TRY(fh_find_reduced_output(call, gradOutput, all_but_channels, false, &gradBias));
        fh_store(call, gradBias, fh_reduce(call, FH_SUM, ACL_FLOAT, gradOutput, all_but_channels));
    }
    return 0;
}

FH_OPERATOR(aclnnConvolution, ("aclnn_convolution.h", FH_FLT), FH_IN(input), FH_IN(weight),
            FH_OPTIONAL_IN(bias), FH_INTEGERS(stride), FH_INTEGERS(padding), FH_INTEGERS(dilation),
            FH_PLAIN(bool, transposed), FH_INTEGERS(outputPadding), FH_PLAIN(int64_t, groups),
            FH_OUT(output), FH_PLAIN(int8_t, cubeMathType))
{
    struct convolution own = {input,         weight,   stride,
                              padding,       dilation, transposed,
                              outputPadding, groups,   .math_type = cubeMathType};
    return convolve(call, &own, bias, output);
}

FH_OPERATOR(aclnnConvDepthwise2d, ("aclnn_convolution.h", FH_FLT), FH_IN(self), FH_IN(weight),
            FH_INTEGERS(kernelSize), FH_OPTIONAL_IN(bias), FH_INTEGERS(stride),
            FH_INTEGERS(padding), FH_INTEGERS(dilation), FH_OUT(out),
            FH_PLAIN(int8_t, cubeMathType))
{
    int64_t dims[] = {weight->view.dims[0], 1, 0, 0};
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_rank(self, 4, 4));
    FH_TRY(fh_read_numbers(kernelSize, 2, 1, dims + 2));
    FH_TRY(fh_check_shape(weight, 4, dims));
    struct convolution own = {
        self, weight, stride, padding, dilation, .groups = self->view.dims[1], cubeMathType};
    return convolve(call, &own, bias, out);
}

FH_OPERATOR(aclnnConvolutionBackward, ("aclnn_convolution_backward.h", FH_FLT), FH_IN(gradOutput),
            FH_IN(input), FH_IN(weight), FH_OPTIONAL_INTEGERS(biasSizes), FH_INTEGERS(stride),
            FH_INTEGERS(padding), FH_INTEGERS(dilation), FH_PLAIN(bool, transposed),
            FH_INTEGERS(outputPadding), FH_PLAIN(int, groups), FH_BOOLS(outputMask),
            FH_PLAIN(int8_t, cubeMathType), FH_OPTIONAL_OUT(gradInput), FH_OPTIONAL_OUT(gradWeight),
            FH_OPTIONAL_OUT(gradBias))
{
    struct convolution own = {input,         weight,   stride,
                              padding,       dilation, transposed,
                              outputPadding, groups,   .math_type = cubeMathType};
    FH_TRY(fh_apply_output_mask(outputMask, 3,
                                (struct fh_masked_output[]){FH_MASKED(gradInput),
                                                            FH_MASKED(gradWeight),
                                                            FH_MASKED(gradBias)}));
    if (biasSizes.size == 1)
        FH_TRY(fh_check_shape(gradBias, 1, biasSizes.integers));
    return store_gradients(call, &own, gradOutput, gradInput, gradWeight, gradBias);
}

/* Signals are [time, batch, channels] here, and filters [time, inputs, outputs]. */
static int describe_tbc(struct fh_call *call, fh_value input, fh_value weight, const int64_t *pad,
                        fh_value *output, struct convolution *own)
{
    static const int64_t one = 1;
    FH_TRY(fh_check_listed(call, *output));
    FH_TRY(fh_check_listed(call, input));
    FH_TRY(fh_check_rank(input, 3, 3));
    FH_TRY(fh_check_rank(weight, 3, 3));
    FH_TRY(fh_check_choice("pad", *pad, 0, INT32_MAX, "0 to 2147483647"));
    const int64_t *sizes = input->view.dims;
    int64_t steps = fh_min(sizes[0], INT32_MAX) + 2 * *pad - weight->view.dims[0] + 1;
    FH_TRY(fh_check_shape(*output, 3, (int64_t[]){steps, sizes[1], weight->view.dims[2]}));
    own->input = fh_with_axes_swapped(call, fh_with_axes_swapped(call, input, 0, 1), 1, 2);
    own->weight = fh_with_axes_swapped(call, weight, 0, 2);
    own->stride = own->dilation = (struct fh_items){"a step", 1, {&one}};
    own->padding = (struct fh_items){"pad", 1, {pad}};
    *output = fh_with_axes_swapped(call, fh_with_axes_swapped(call, *output, 0, 1), 1, 2);
    return call->status;
}

FH_OPERATOR(aclnnConvTbc, ("aclnn_convolution.h", FH_FLT), FH_IN(self), FH_IN(weight), FH_IN(bias),
            FH_PLAIN(int64_t, pad), FH_OUT(output), FH_PLAIN(int8_t, cubeMathType))
{
    struct convolution own = {.groups = 1, cubeMathType};
    FH_TRY(describe_tbc(call, self, weight, &pad, &output, &own));
    return convolve(call, &own, bias, output);
}

FH_OPERATOR(aclnnConvTbcBackward, ("aclnn_convolution_backward.h", FH_FLT), FH_IN(self),
            FH_IN(input), FH_IN(weight), FH_IN(bias), FH_PLAIN(int64_t, pad),
            FH_PLAIN(int8_t, cubeMathType), FH_OUT(gradInput), FH_OUT(gradWeight), FH_OUT(gradBias))
{
    struct convolution own = {.groups = 1, cubeMathType};
    FH_TRY(describe_tbc(call, input, weight, &pad, &self, &own));
    FH_TRY(fh_check_listed(call, bias));
    FH_TRY(fh_check_same_shape(gradInput, input));
    FH_TRY(fh_check_same_shape(gradWeight, weight));
    FH_TRY(fh_check_same_shape(gradBias, bias));
    gradInput = fh_with_axes_swapped(call, fh_with_axes_swapped(call, gradInput, 0, 1), 1, 2);
    return store_gradients(call, &own, self, gradInput,
                           fh_with_axes_swapped(call, gradWeight, 0, 2), gradBias);
}
