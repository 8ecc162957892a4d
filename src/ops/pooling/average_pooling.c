#include "ops/core/expressions.h"
#include "ops/pooling/pooling_step.h"

struct averaging {
    int count;
    struct fh_window_arrays arrays;
    bool ceil_mode;
    struct fh_pooling pooling;
};

static int average(struct fh_call *call, const struct averaging *own, fh_value self, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_pools(self, own->count, own->arrays, own->ceil_mode, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    fh_store_pooling(call, own->pooling, &axes, out, self, NULL);
    return 0;
}

static int average_backward(struct fh_call *call, struct averaging *own, fh_value gradOutput,
                            fh_value self, fh_value gradInput)
{
    struct fh_axes axes;
    FH_TRY(fh_find_pools(self, own->count, own->arrays, own->ceil_mode, &axes));
    FH_TRY(fh_check_spatial_gradients(call, self, &axes, gradOutput, gradInput));
    own->pooling.is_gradient = true;
    fh_store_pooling(call, own->pooling, &axes, gradInput, gradOutput, NULL);
    return 0;
}

#define WINDOW_PARAMETERS                                                                          \
    FH_INTEGERS(kernelSize), FH_INTEGERS(stride), FH_INTEGERS(padding), FH_PLAIN(bool, ceilMode),  \
        FH_PLAIN(bool, countIncludePad), FH_PLAIN(int64_t, divisorOverride)
#define AVERAGING(count)                                                                           \
    (&(struct averaging){count,                                                                    \
                         {kernelSize, stride, .padding = padding},                                 \
                         ceilMode,                                                                 \
                         {.counts_padding = countIncludePad, divisorOverride}})

FH_OPERATOR(aclnnAvgPool2d, ("aclnn_avgpool2d.h", FH_ON_FLOATS), FH_IN(self), WINDOW_PARAMETERS,
            FH_PLAIN(int8_t, cubeMathType), FH_OUT(out))
{
    FH_TRY(fh_check_choice("cubeMathType", cubeMathType, 0, 3, "0 to 3"));
    return average(call, AVERAGING(2), self, out);
}

FH_OPERATOR(aclnnAvgPool3d, ("aclnn_avgpool3d.h", FH_ON_FLOATS), FH_IN(self), WINDOW_PARAMETERS,
            FH_OUT(out))
{
    return average(call, AVERAGING(3), self, out);
}

FH_OPERATOR(aclnnAvgPool2dBackward, ("aclnn_avgpool2d_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), WINDOW_PARAMETERS, FH_PLAIN(int8_t, cubeMathType), FH_OUT(gradInput))
{
    FH_TRY(fh_check_choice("cubeMathType", cubeMathType, 0, 3, "0 to 3"));
    return average_backward(call, AVERAGING(2), gradOutput, self, gradInput);
}

FH_OPERATOR(aclnnAvgPool3dBackward, ("aclnn_avgpool3d_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), WINDOW_PARAMETERS, FH_OUT(gradInput))
{
    return average_backward(call, AVERAGING(3), gradOutput, self, gradInput);
}

static int adaptive_average(struct fh_call *call, int count, fh_value self,
                            struct fh_items outputSize, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_axes_of(self, count, true, &axes));
    FH_TRY(fh_read_output_size(outputSize, 0, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    fh_store_pooling(call, (struct fh_pooling){.is_adaptive = true}, &axes, out, self, NULL);
    return 0;
}

static int adaptive_average_backward(struct fh_call *call, int count, fh_value gradOutput,
                                     fh_value self, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, gradOutput));
    FH_TRY(fh_find_axes_of(self, count, true, &axes));
    FH_TRY(fh_read_sizes_of(gradOutput, &axes));
    FH_TRY(fh_check_spatial_gradients(call, self, &axes, gradOutput, out));
    fh_store_pooling(call, (struct fh_pooling){.is_gradient = true, .is_adaptive = true}, &axes,
                     out, gradOutput, NULL);
    return 0;
}

FH_OPERATOR(aclnnAdaptiveAvgPool2d, ("aclnn_adaptive_avg_pool2d.h", FH_ON_FLOATS), FH_IN(self),
            FH_INTEGERS(outputSize), FH_OUT(out))
{
    return adaptive_average(call, 2, self, outputSize, out);
}

FH_OPERATOR(aclnnAdaptiveAvgPool3d, ("aclnn_adaptive_avg_pool3d.h", FH_ON_FLOATS), FH_IN(self),
            FH_INTEGERS(outputSize), FH_OUT(out))
{
    return adaptive_average(call, 3, self, outputSize, out);
}

FH_OPERATOR(aclnnAdaptiveAvgPool2dBackward, ("aclnn_adaptive_avg_pool2d_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_OUT(out))
{
    return adaptive_average_backward(call, 2, gradOutput, self, out);
}

FH_OPERATOR(aclnnAdaptiveAvgPool3dBackward, ("aclnn_adaptive_avg_pool3d_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_OUT(out))
{
    return adaptive_average_backward(call, 3, gradOutput, self, out);
}
