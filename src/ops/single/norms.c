/* Single operators that normalise. Most save a variance where aclnn saves its inverse root. */
#include "base/integers.h"
#include "ops/single/table.h"

static const aclDataType dtype = ACL_FLOAT;

#define EPSILON REAL("epsilon", 1e-5)

static fh_value floats(struct fh_call *call, fh_value value)
{
    if (call->status == 0)
        fh_succeeds(call, fh_check_dtype(call, value, FH_FLT));
    return value;
}

#define VECTOR(position) floats(call, fh_flat(call, IN(position)))
#define OUT_VECTOR(position) floats(call, fh_flat(call, OUT(position)))

static fh_value rstd_of(struct fh_call *call, fh_value variance)
{
    return fh_materialise(call,
                          FH_OF(RSQRT, FH_OF(ADD, floats(call, variance), FH_NUMBER(EPSILON))));
}

static fh_value variance_of(struct fh_call *call, fh_value rstd, double epsilon)
{
    return FH_OF(RELU, FH_OF(SUB, FH_OF(RECIPROCAL_SQUARE, rstd), FH_NUMBER(epsilon)));
}

static double count_in_channel(fh_value input)
{
    return (double)input->view.count / (double)fh_max(1, input->view.dims[1]);
}

static int train_batch_norm(struct fh_call *call)
{
    fh_value input = IN(0), mean = fh_temporary_like(call, VECTOR(1), dtype),
             rstd = fh_temporary_like(call, mean, dtype), factor = SCALAR("factor", 0.1);
    double count = count_in_channel(input);
    /* The sums that come as inputs lose digits to cancellation, so the statistics are found anew.
     */
    FH_TRY(aclnnBatchNorm_steps(call, input, VECTOR(3), VECTOR(4), NULL, NULL, true, 0, EPSILON,
                                fh_shaped_like(call, OUT(0), input), mean, rstd));
    fh_value variance = fh_materialise(call, variance_of(call, rstd, EPSILON));
    FH_TRY(fh_deliver(call, OUT_VECTOR(1),
                      FH_OF(LERP, fh_shaped_like(call, VECTOR(5), mean), mean, factor)));
    FH_TRY(fh_deliver(call, OUT_VECTOR(2),
                      FH_OF(LERP, fh_shaped_like(call, VECTOR(6), mean),
                            FH_OF(MUL, variance, FH_NUMBER(count / (count - 1))), factor)));
    FH_TRY(fh_deliver(call, OUT_VECTOR(3), mean));
    return fh_deliver(call, OUT_VECTOR(4), variance);
}

/* The gradients of the weight and the bias. */
static int find_update_gradients(struct fh_call *call)
{
    return aclnnBatchNormBackward_steps(
        call, IN(0), IN(1), NULL, NULL, NULL, VECTOR(2), rstd_of(call, VECTOR(3)), true, EPSILON,
        MASK(false, true, true), NULL, OUT_VECTOR(0), OUT_VECTOR(1));
}

/* The gradient of the input, from those two. */
static int find_input_gradient(struct fh_call *call)
{
    fh_value rstd = rstd_of(call, VECTOR(6)), input = IN(1),
             count = fh_in_memory(call, FH_NUMBER(count_in_channel(input))),
             sum_dy_xmu = FH_OF(DIV, fh_shaped_like(call, VECTOR(2), rstd), rstd);
    return aclnnBatchNormElemtBackward_steps(
        call, IN(0), input, VECTOR(5), rstd, VECTOR(4), VECTOR(3), fh_materialise(call, sum_dy_xmu),
        fh_converted(call, count, dtype), fh_shaped_like(call, OUT(0), input));
}

FH_ROW(BNTrainingReduce, aclnnBatchNormReduce, IN(0), OUT_VECTOR(0), OUT_VECTOR(1))
FH_ROW(BN3DTrainingReduce, aclnnBatchNormReduce, IN(0), OUT_VECTOR(0), OUT_VECTOR(1))
FH_ROW(BNInfer, aclnnBatchNorm, IN(0), VECTOR(1), VECTOR(2), VECTOR(3), VECTOR(4), false, 0,
       EPSILON, fh_shaped_like(call, OUT(0), IN(0)), NULL, NULL)
FH_ROW(BNInferGrad, aclnnBatchNormBackward, IN(0), IN(0), VECTOR(1), VECTOR(2), VECTOR(2), NULL,
       NULL, false, EPSILON, MASK(true, false, false), fh_shaped_like(call, OUT(0), IN(0)), NULL,
       NULL)

FH_SINGLE(BNTrainingUpdate)
{
    return train_batch_norm(call);
}

FH_SINGLE(BN3DTrainingUpdate)
{
    return train_batch_norm(call);
}

FH_SINGLE(BNTrainingUpdateGrad)
{
    return find_update_gradients(call);
}

FH_SINGLE(BN3DTrainingUpdateGrad)
{
    return find_update_gradients(call);
}

FH_SINGLE(BNTrainingReduceGrad)
{
    return find_input_gradient(call);
}

FH_SINGLE(BN3DTrainingReduceGrad)
{
    return find_input_gradient(call);
}

/* The parts of SyncBatchNorm. Their inputs broadcast to the first. */
static int check_inputs(struct fh_call *call, int count)
{
    for (int i = 0; i < count && call->status == 0; i++)
        fh_succeeds(call, fh_check_dtype(call, IN(i), FH_FLT | FH_I32));
    for (int i = 0; i < fh_single_output_count(call); i++)
        floats(call, OUT(i));
    for (int i = 1; i < count && call->status == 0; i++)
        FH_TRY(fh_check_broadcasts_to(IN(i), IN(0)->name, IN(0)->view.rank, IN(0)->view.dims));
    return call->status;
}

FH_SINGLE(ReduceMeanWithCount)
{
    unsigned axes;
    FH_TRY(check_inputs(call, 3));
    FH_TRY(fh_find_axes(INTEGERS("axes"), IN(0)->view.rank, &axes));
    return fh_deliver(
        call, OUT(0),
        fh_reduce(call, FH_SUM, dtype, FH_OF(DIV, FH_OF(MUL, IN(0), IN(1)), IN(2)), axes));
}

FH_SINGLE(SyncBNTrainingUpdate)
{
    FH_TRY(check_inputs(call, 2));
    return fh_deliver(call, OUT(0), FH_OF(LERP, IN(1), IN(0), SCALAR("momentum", 0.1)));
}

/* The inputs are each device's mean, inverse root and count; the whole mean and count; and the
 * running variance. */
FH_SINGLE(SyncBatchNormGatherStatsWithCounts)
{
    FH_TRY(check_inputs(call, 6));
    fh_value squares = FH_OF(ADD, variance_of(call, IN(1), EPSILON),
                             FH_OF(SQUARE, FH_OF(SUB, IN(0), IN(3)))),
             sum = fh_materialise(call,
                                  fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, squares, IN(2)), 1U));
    FH_TRY(fh_deliver(call, OUT(0), rstd_of(call, FH_OF(DIV, sum, IN(4)))));
    return fh_deliver(
        call, OUT(1),
        FH_OF(LERP, IN(5), FH_OF(DIV, sum, FH_OF(SUB, IN(4), ONE)), SCALAR("momentum", 0.1)));
}

FH_SINGLE(SyncBatchNormBackwardReduce)
{
    FH_TRY(check_inputs(call, 4));
    fh_value sum_dy_xmu = fh_materialise(call, FH_OF(SUB_SCALED, IN(1), IN(2), IN(0)));
    FH_TRY(fh_deliver(call, OUT(0), sum_dy_xmu));
    return fh_deliver(call, OUT(1), FH_OF(MUL, sum_dy_xmu, IN(3)));
}

/* The last two inputs are the means of dy and of dy * (x - mean). */
FH_SINGLE(SyncBatchNormBackwardElemt)
{
    FH_TRY(check_inputs(call, 7));
    fh_value scale = fh_materialise(call, FH_OF(MUL, IN(3), IN(4)));
    return fh_deliver(call, OUT(0),
                      FH_OF(NORM_GRADIENT, IN(0), IN(1), IN(2), scale,
                            FH_OF(MUL, FH_OF(MUL, IN(6), scale), FH_OF(SQUARE, IN(3))),
                            FH_OF(MUL, IN(5), scale)));
}

/* A temporary with one number for each line of the last `count` axes. */
static fh_value statistic_of(struct fh_call *call, fh_value input, int64_t count)
{
    struct fh_view shape = input->view;
    for (int64_t axis = fh_max(shape.rank - count, 0); axis < shape.rank; axis++)
        shape.dims[axis] = 1;
    return fh_temporary(call, dtype, shape.rank, shape.dims);
}

static int layer_norm(struct fh_call *call, bool saves_variance)
{
    fh_value input = IN(0), out = OUT(0);
    int64_t begin = INTEGER("begin_norm_axis", 0);
    int first;
    /* PyTorch normalises lines of one element over no axis. */
    if (begin == input->view.rank && begin < FH_MAX_RANK) {
        input = fh_with_axis_at(call, input, (int)begin);
        out = fh_shaped_like(call, out, input);
    }
    FH_TRY(fh_find_axis("begin_norm_axis", begin, input->view.rank, &first));
    struct fh_items line = fh_sizes_of(input, first);
    fh_value mean = statistic_of(call, input, line.size),
             rstd = statistic_of(call, input, line.size);
    FH_TRY(aclnnLayerNorm_steps(
        call, input, line, fh_reshaped(call, IN(1), (int)line.size, line.integers),
        fh_reshaped(call, IN(2), (int)line.size, line.integers), EPSILON, out, mean, rstd));
    FH_TRY(fh_deliver(call, floats(call, OUT(1)), mean));
    return fh_deliver(call, floats(call, OUT(2)),
                      saves_variance ? variance_of(call, rstd, EPSILON) : rstd);
}

FH_SINGLE(LayerNorm)
{
    return layer_norm(call, true);
}

FH_SINGLE(LayerNormV3)
{
    return layer_norm(call, false);
}

FH_SINGLE(LayerNormGrad)
{
    fh_value weight = IN(4), statistic = statistic_of(call, IN(1), weight->view.rank);
    return aclnnLayerNormBackward_steps(
        call, IN(0), IN(1), fh_sizes_of(weight, 0),
        fh_converted(call, floats(call, fh_shaped_like(call, IN(3), statistic)), dtype),
        rstd_of(call, fh_shaped_like(call, IN(2), statistic)), weight, weight,
        MASK(true, true, true), OUT(0), fh_shaped_like(call, OUT(1), weight),
        fh_shaped_like(call, OUT(2), weight));
}

static int group_norm(struct fh_call *call, bool saves_variance)
{
    fh_value input = IN(0);
    FH_TRY(fh_check_rank(input, 2, FH_MAX_RANK));
    int64_t images = input->view.dims[0], channels = input->view.dims[1],
            groups = fh_max(0, fh_min(INTEGER("num_groups", 1), channels));
    double epsilon = REAL("eps", 1e-5);
    fh_value mean = fh_temporary(call, input->view.dtype, 2, (int64_t[]){images, groups}),
             rstd = fh_temporary_like(call, mean, input->view.dtype);
    FH_TRY(aclnnGroupNorm_steps(call, input, IN(1), IN(2), images, channels,
                                input->view.count / fh_max(images * channels, 1),
                                INTEGER("num_groups", 1), epsilon, OUT(0), mean, rstd));
    FH_TRY(fh_deliver(call, floats(call, OUT(1)), mean));
    return fh_deliver(call, floats(call, OUT(2)),
                      saves_variance ? variance_of(call, rstd, epsilon) : rstd);
}

FH_SINGLE(GroupNorm)
{
    return group_norm(call, true);
}

FH_SINGLE(GroupNormSwish)
{
    FH_TRY(fh_check_supported("the attribute activate_swish", INTEGER("activate_swish", 1), 0, 0,
                              "false"));
    return group_norm(call, false);
}

FH_ROW(RmsNorm, aclnnRmsNorm, IN(0), IN(1), REAL("epsilon", 1e-6), OUT(0), OUT(1))
FH_ROW(RmsNormGrad, aclnnRmsNormGrad, IN(0), IN(1), IN(2), IN(3), OUT(0), OUT(1))
FH_ROW(AddRmsNorm, aclnnAddRmsNorm, IN(0), IN(1), IN(2), REAL("epsilon", 1e-6), OUT(0), OUT(1),
       OUT(2))
FH_ROW(AddLayerNorm, aclnnAddLayerNorm, IN(0), IN(1), IN(2), IN(3), NULL, EPSILON,
       INTEGER("additional_output", 0), OUT(0), OUT(1), OUT(2), OUT(3))
