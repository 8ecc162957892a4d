#include "ops/single/table.h"

FH_ROW(Gelu, aclnnGelu, IN(0), OUT(0))
FH_ROW(FastGelu, aclnnFastGelu, IN(0), OUT(0))
FH_ROW(HardSigmoid, aclnnHardsigmoid, IN(0), OUT(0))
FH_ROW(HardSwish, aclnnHardswish, IN(0), OUT(0))
FH_ROW(LogSigmoid, aclnnLogSigmoid, IN(0), OUT(0))
FH_ROW(Mish, aclnnMish, IN(0), OUT(0))
FH_ROW(Relu, aclnnRelu, IN(0), OUT(0))
FH_ROW(Sigmoid, aclnnSigmoid, IN(0), OUT(0))

FH_ROW(FastGeluGrad, aclnnFastGeluBackward, IN(0), IN(1), OUT(0))
FH_ROW(GeluGrad, aclnnGeluBackward, IN(0), IN(1), OUT(0))
FH_ROW(HardSigmoidGrad, aclnnHardsigmoidBackward, IN(0), IN(1), OUT(0))
FH_ROW(HardSwishGrad, aclnnHardswishBackward, IN(0), IN(1), OUT(0))
FH_ROW(MishGrad, aclnnMishBackward, IN(0), IN(1), OUT(0))
FH_ROW(SiluGrad, aclnnSiluBackward, IN(0), IN(1), OUT(0))
FH_ROW(SwishGrad, aclnnSiluBackward, IN(0), IN(1), OUT(0))
FH_ROW(PRelu, aclnnPrelu, IN(0), IN(1), OUT(0))

FH_ROW(SigmoidGrad, aclnnSigmoidBackward, IN(1), IN(0), OUT(0))
FH_ROW(TanhGrad, aclnnTanhBackward, IN(1), IN(0), OUT(0))
FH_ROW(LogSigmoidGrad, aclnnLogSigmoidBackward, IN(0), IN(1), IN(1), OUT(0))
FH_ROW(ReluGrad, aclnnThresholdBackward, IN(0), IN(1), fh_integer(call, 0), OUT(0))
FH_ROW(PReluGrad, aclnnPreluBackward, IN(0), IN(1), IN(2), OUT(0), OUT(1))
FH_ROW(CeluV2, aclnnCelu, IN(0), SCALAR("alpha", 1), OUT(0))
FH_ROW(Elu, aclnnElu, IN(0), SCALAR("alpha", 1), SCALAR("scale", 1), SCALAR("input_scale", 1),
       OUT(0))
FH_ROW(EluGradV2, aclnnEluBackward, IN(0), SCALAR("alpha", 1), SCALAR("scale", 1),
       SCALAR("input_scale", 1), INTEGER("is_result", 0), IN(1), OUT(0))
FH_ROW(GLU, aclnnGlu, IN(0), INTEGER("dim", -1), OUT(0))
FH_ROW(GLUGrad, aclnnGluBackward, IN(0), IN(1), INTEGER("dim", -1), OUT(0))
FH_ROW(HardShrink, aclnnHardshrink, IN(0), SCALAR("lambd", 0.5), OUT(0))
FH_ROW(HardShrinkGrad, aclnnHardshrinkBackward, IN(0), IN(1), SCALAR("lambd", 0.5), OUT(0))
FH_ROW(SoftShrink, aclnnSoftshrink, IN(0), SCALAR("lambd", 0.5), OUT(0))
FH_ROW(SoftShrinkGrad, aclnnSoftshrinkBackward, IN(0), IN(1), SCALAR("lambd", 0.5), OUT(0))
FH_ROW(HardtanhGrad, aclnnHardtanhBackward, IN(1), IN(0), SCALAR("min_val", -1),
       SCALAR("max_val", 1), OUT(0))
FH_ROW(LeakyRelu, aclnnLeakyRelu, IN(0), SCALAR("negative_slope", 0), OUT(0))
FH_ROW(LeakyReluGrad, aclnnLeakyReluBackward, IN(0), IN(1), SCALAR("negative_slope", 0), false,
       OUT(0))
FH_ROW(SoftplusV2, aclnnSoftplus, IN(0), SCALAR("beta", 1), SCALAR("threshold", 20), OUT(0))
FH_ROW(SoftplusV2Grad, aclnnSoftplusBackward, IN(0), IN(1), SCALAR("beta", 1),
       SCALAR("threshold", 20), OUT(0))
FH_ROW(ThresholdV2D, aclnnThreshold, IN(0), SCALAR("threshold", 0), SCALAR("value", 0), OUT(0))
FH_ROW(ThresholdGradV2D, aclnnThresholdBackward, IN(0), IN(1), SCALAR("threshold", 0), OUT(0))

#define SELU_NUMBERS FH_NUMBER(1.6732632423543772), FH_NUMBER(1.0507009873554805), FH_NUMBER(1)
FH_ROW(Selu, aclnnElu, IN(0), SELU_NUMBERS, OUT(0))
FH_ROW(SeluGrad, aclnnEluBackward, IN(0), SELU_NUMBERS, true, IN(1), OUT(0))

FH_SINGLE(Swish)
{
    if (REAL("scale", 1) != 1)
        return FH_REFUSE_AS_GAP("the attribute scale is %g; it must be 1", REAL("scale", 1));
    return aclnnSilu_steps(call, IN(0), OUT(0));
}

FH_ROW(SoftmaxV2, aclnnSoftmax, IN(0), INTEGER("axes", -1), OUT(0))
FH_ROW(SoftmaxGrad, aclnnSoftmaxBackward, IN(1), IN(0), INTEGER("axes", -1), OUT(0))
FH_ROW(LogSoftmaxV2, aclnnLogSoftmax, IN(0), INTEGER("axes", -1), OUT(0))
FH_ROW(LogSoftmaxGrad, aclnnLogSoftmaxBackward, IN(0), IN(1), INTEGER("axis", -1), OUT(0))
FH_ROW(ScaledMaskedSoftmax, aclnnScaledMaskedSoftmax, IN(0), IN(1), REAL("scale", 1),
       INTEGER("fixed_triu_mask", 0), OUT(0))
FH_ROW(ScaledMaskedSoftmaxGrad, aclnnScaledMaskedSoftmaxBackward, IN(0), IN(1), IN(2),
       REAL("scale", 1), INTEGER("fixed_triu_mask", 0), OUT(0))

FH_ROW(RotaryMul, aclnnRotaryPositionEmbedding, IN(0), IN(1), IN(2), 0, OUT(0))
FH_ROW(RotaryMulGrad, aclnnRotaryPositionEmbeddingGrad, IN(3), IN(1), IN(2), IN(0), 0, OUT(0),
       OUT(1), OUT(2))
