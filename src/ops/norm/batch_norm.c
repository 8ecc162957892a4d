/* Batch norm, whose channels are axis 1. */
#include "ops/core/expressions.h"
#include "ops/core/spatial_axes.h"
#include "ops/norm/norm_gradient_step.h"

#define OP_INFO FH_FLT

static const unsigned OTHER_AXES = ~2U;
static const aclDataType dtype = ACL_FLOAT;

static int check_input(const struct fh_call *call, fh_value input)
{
    FH_TRY(fh_check_listed(call, input));
    return fh_check_rank(input, 2, FH_MAX_RANK);
}

/* Checks vectors with an element for each channel, and gives those that are present the input's
 * rank. The list ends with NULL. */
static int find_channels(struct fh_call *call, fh_value input, fh_value *const *vectors)
{
    for (; *vectors; vectors++) {
        FH_TRY(fh_check_listed(call, **vectors));
        if (**vectors) {
            FH_TRY(fh_check_shape(**vectors, 1, &input->view.dims[1]));
            FH_TRY(fh_find_reduced_output(call, input, OTHER_AXES, false, *vectors));
        }
    }
    return 0;
}

static int check_present(const char *name, fh_value value, const char *condition)
{
    return value
               ? 0
               : FH_FAIL(ACLNN_ERR_PARAM_NULLPTR, "%s is NULL, but is needed %s", name, condition);
}

static double count_in_channel(fh_value input)
{
    return (double)input->view.count / (double)fh_max(1, input->view.dims[1]);
}

static fh_value rstd_of(struct fh_call *call, fh_value variance, double eps)
{
    return FH_OF(RSQRT, FH_OF(ADD, variance, FH_NUMBER(eps)));
}

static void update_running(struct fh_call *call, fh_value average, fh_value latest, double momentum)
{
    if (average)
        fh_store(call, average,
                 FH_OF(ADD_SCALED, FH_OF(MUL, latest, FH_NUMBER(momentum)), average,
                       FH_NUMBER(1 - momentum)));
}

static fh_value times(struct fh_call *call, fh_value value, fh_value weight)
{
    return weight ? FH_OF(MUL, value, weight) : value;
}

static void store_normalised(struct fh_call *call, fh_value out, fh_value input,
                             struct fh_norm_operands statistics)
{
    fh_value scale = times(call, statistics.rstd, statistics.weight),
             shift = FH_OF(SUB_SCALED, statistics.bias ? statistics.bias : FH_NUMBER(0),
                           statistics.mean, scale);
    fh_store(call, out, FH_OF(ADD_SCALED, shift, input, scale));
}

/* Only training updates the running statistics. Otherwise they become saveMean and saveInvstd. */
FH_OPERATOR(aclnnBatchNorm, ("aclnn_batch_norm.h", OP_INFO), FH_IN(input), FH_OPTIONAL_IN(weight),
            FH_OPTIONAL_IN(bias),
            FH_TENSOR(runningMean, aclTensor *, FH_READ | FH_WRITE | FH_OPTIONAL),
            FH_TENSOR(runningVar, aclTensor *, FH_READ | FH_WRITE | FH_OPTIONAL),
            FH_PLAIN(bool, training), FH_PLAIN(double, momentum), FH_PLAIN(double, eps),
            FH_OUT(output), FH_OPTIONAL_OUT(saveMean), FH_OPTIONAL_OUT(saveInvstd))
{
    FH_TRY(check_input(call, input));
    FH_TRY(fh_check_same_dtype(output, input));
    FH_TRY(fh_check_same_shape(output, input));
    /* PyTorch saves nothing outside training, in tensors of the shape [0]. */
    if (!training && saveMean && saveMean->view.count == 0)
        saveMean = NULL;
    if (!training && saveInvstd && saveInvstd->view.count == 0)
        saveInvstd = NULL;
    FH_TRY(find_channels(
        call, input,
        (fh_value *[]){&weight, &bias, &runningMean, &runningVar, &saveMean, &saveInvstd, NULL}));
    struct fh_norm_operands operands = {weight, bias, .mean = runningMean};
    if (training) {
        int64_t kept[FH_MAX_RANK] = {1, input->view.dims[1], 1, 1, 1, 1, 1, 1};
        operands.mean = fh_temporary(call, dtype, input->view.rank, kept);
        operands.rstd = fh_temporary(call, dtype, input->view.rank, kept);
        fh_store(call, output, fh_normalise(call, FH_LAYER_NORM, input, OTHER_AXES, eps, operands));
    } else {
        FH_TRY(check_present("runningMean", runningMean, "unless training"));
        FH_TRY(check_present("runningVar", runningVar, "unless training"));
        operands.rstd = rstd_of(call, runningVar, eps);
        store_normalised(call, output, input, operands);
    }
    double count = count_in_channel(input);
    if (training && count > 0) {
        fh_value variance = FH_OF(SUB, FH_OF(RECIPROCAL_SQUARE, operands.rstd), FH_NUMBER(eps));
        update_running(call, runningMean, operands.mean, momentum);
        update_running(call, runningVar,
                       FH_OF(MUL, FH_OF(RELU, variance), FH_NUMBER(count / (count - 1))), momentum);
    }
    if (saveMean)
        fh_store(call, saveMean, operands.mean);
    if (saveInvstd)
        fh_store(call, saveInvstd, operands.rstd);
    return 0;
}

static fh_value sum_dy_xmu_of(struct fh_call *call, fh_value gradOut, fh_value input, fh_value mean)
{
    return fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, gradOut, FH_OF(SUB, input, mean)), OTHER_AXES);
}

struct sums {
    fh_value sum_dy, sum_dy_xmu; /* of the gradient, and of its products with input - mean */
    fh_value count;
};

static fh_value input_gradient(struct fh_call *call, fh_value gradOut, fh_value input,
                               struct fh_norm_operands statistics, struct sums sums)
{
    fh_value scale = times(call, statistics.rstd, statistics.weight),
             scale_over_count = FH_OF(DIV, scale, sums.count),
             x_coefficient = FH_OF(MUL, FH_OF(MUL, sums.sum_dy_xmu, scale_over_count),
                                   FH_OF(SQUARE, statistics.rstd));
    return FH_OF(NORM_GRADIENT, gradOut, input, statistics.mean, scale, x_coefficient,
                 FH_OF(MUL, sums.sum_dy, scale_over_count));
}

static void decompose_gradients(struct fh_call *call, const struct fh_step *step,
                                const fh_value *operands)
{
    fh_value grad_input = operands[FH_NORM_GRAD_INPUT], grad_weight = operands[FH_NORM_GRAD_WEIGHT],
             grad_bias = operands[FH_NORM_GRAD_BIAS], grad_output = operands[FH_NORM_GRAD_OUTPUT],
             input = operands[FH_NORM_INPUT];
    struct fh_norm_operands statistics = {operands[FH_NORM_WEIGHT], .mean = operands[FH_NORM_MEAN],
                                          operands[FH_NORM_RSTD]};
    bool training = step->norm_gradient == FH_BATCH_NORM_GRADIENT;
    struct sums sums = {.count = FH_NUMBER(count_in_channel(input))};
    bool needs_both = training && grad_input;
    if (grad_bias || needs_both)
        sums.sum_dy = fh_materialise(call, fh_reduce(call, FH_SUM, dtype, grad_output, OTHER_AXES));
    if (grad_weight || needs_both)
        sums.sum_dy_xmu = sum_dy_xmu_of(call, grad_output, input, statistics.mean);
    if (grad_bias)
        fh_store(call, grad_bias, sums.sum_dy);
    if (grad_weight)
        fh_store(call, grad_weight, FH_OF(MUL, sums.sum_dy_xmu, statistics.rstd));
    if (grad_input)
        fh_store(call, grad_input,
                 training
                     ? input_gradient(call, grad_output, input, statistics, sums)
                     : FH_OF(MUL, grad_output, times(call, statistics.rstd, statistics.weight)));
}

static int check_gradients(const struct fh_call *call, fh_value gradOut, fh_value input,
                           fh_value gradInput)
{
    FH_TRY(fh_check_listed(call, gradOut));
    FH_TRY(check_input(call, input));
    FH_TRY(fh_check_same_shape(gradOut, input));
    FH_TRY(fh_check_listed(call, gradInput));
    return fh_check_same_shape(gradInput, input);
}

FH_OPERATOR(aclnnBatchNormBackward, ("aclnn_batch_norm_backward.h", OP_INFO), FH_IN(gradOut),
            FH_IN(input), FH_OPTIONAL_IN(weight), FH_OPTIONAL_IN(runningMean),
            FH_OPTIONAL_IN(runningVar), FH_OPTIONAL_IN(saveMean), FH_OPTIONAL_IN(saveInvstd),
            FH_PLAIN(bool, training), FH_PLAIN(double, eps), FH_BOOLS(outputMask),
            FH_OPTIONAL_OUT(gradInput), FH_OPTIONAL_OUT(gradWeight), FH_OPTIONAL_OUT(gradBias))
{
    FH_TRY(fh_apply_output_mask(outputMask, 3,
                                (struct fh_masked_output[]){FH_MASKED(gradInput),
                                                            FH_MASKED(gradWeight),
                                                            FH_MASKED(gradBias)}));
    FH_TRY(check_gradients(call, gradOut, input, gradInput));
    struct fh_list given = FH_VALUES(runningMean, runningVar, saveMean, saveInvstd);
    for (int i = 0; i < given.size; i++)
        FH_TRY(fh_check_listed(call, given.items[i]));
    fh_value mean = training ? saveMean : runningMean,
             statistic = training ? saveInvstd : runningVar;
    const char *condition = training ? "in training" : "unless training";
    FH_TRY(check_present(training ? "saveMean" : "runningMean", mean, condition));
    FH_TRY(check_present(training ? "saveInvstd" : "runningVar", statistic, condition));
    FH_TRY(find_channels(call, input,
                         (fh_value *[]){&weight, &mean, &statistic, &gradWeight, &gradBias, NULL}));
    fh_value rstd = training ? statistic : fh_materialise(call, rstd_of(call, statistic, eps));
    fh_store_norm_gradients(call, training ? FH_BATCH_NORM_GRADIENT : FH_FROZEN_BATCH_NORM_GRADIENT,
                            OTHER_AXES, FH_VALUES(gradInput, gradWeight, gradBias),
                            FH_VALUES(gradOut, input, weight, mean, rstd), decompose_gradients);
    return 0;
}

/* The rest are the parts of SyncBatchNorm, whose batch lies on several devices. */

FH_OPERATOR(aclnnBatchNormStats, ("aclnn_batch_norm_stats.h", OP_INFO), FH_IN(input),
            FH_PLAIN(double, eps), FH_OUT(mean), FH_OUT(invstd))
{
    FH_TRY(check_input(call, input));
    FH_TRY(find_channels(call, input, (fh_value *[]){&mean, &invstd, NULL}));
    fh_value batch_mean = fh_materialise(call, fh_reduce(call, FH_MEAN, dtype, input, OTHER_AXES)),
             squares = FH_OF(SQUARE, FH_OF(SUB, input, batch_mean));
    fh_store(call, invstd,
             rstd_of(call, fh_reduce(call, FH_MEAN, dtype, squares, OTHER_AXES), eps));
    fh_store(call, mean, batch_mean);
    return 0;
}

/* `eps` is in `invstd` already. */
FH_OPERATOR(aclnnBatchNormElemt, ("aclnn_batch_norm_elemt.h", OP_INFO), FH_IN(input),
            FH_OPTIONAL_IN(weight), FH_OPTIONAL_IN(bias), FH_IN(mean), FH_IN(invstd),
            FH_PLAIN(double, eps), FH_OUT(output))
{
    (void)eps;
    FH_TRY(check_gradients(call, input, input, output));
    FH_TRY(find_channels(call, input, (fh_value *[]){&weight, &bias, &mean, &invstd, NULL}));
    store_normalised(call, output, input, (struct fh_norm_operands){weight, bias, mean, invstd});
    return 0;
}

FH_OPERATOR(aclnnBatchNormReduceBackward, ("aclnn_batch_norm_backward_reduce.h", OP_INFO),
            FH_IN(gradOut), FH_IN(input), FH_IN(mean), FH_IN(invstd), FH_OPTIONAL_IN(weight),
            FH_PLAIN(bool, inputG), FH_PLAIN(bool, weightG), FH_PLAIN(bool, biasG),
            FH_OPTIONAL_OUT(sumDy), FH_OPTIONAL_OUT(sumDyXmu), FH_OPTIONAL_OUT(gradWeight),
            FH_OPTIONAL_OUT(gradBias))
{
    const bool wanted[] = {inputG, inputG, weightG, biasG};
    FH_TRY(fh_apply_output_mask(
        (struct fh_items){"{inputG, inputG, weightG, biasG}", 4, .bools = wanted}, 4,
        (struct fh_masked_output[]){FH_MASKED(sumDy), FH_MASKED(sumDyXmu), FH_MASKED(gradWeight),
                                    FH_MASKED(gradBias)}));
    FH_TRY(check_gradients(call, gradOut, input, NULL));
    FH_TRY(find_channels(
        call, input,
        (fh_value *[]){&mean, &invstd, &weight, &sumDy, &sumDyXmu, &gradWeight, &gradBias, NULL}));
    fh_value sum_dy = fh_materialise(call, fh_reduce(call, FH_SUM, dtype, gradOut, OTHER_AXES)),
             sum_dy_xmu = fh_materialise(call, sum_dy_xmu_of(call, gradOut, input, mean));
    if (inputG) {
        fh_store(call, sumDy, sum_dy);
        fh_store(call, sumDyXmu, sum_dy_xmu);
    }
    if (weightG)
        fh_store(call, gradWeight, FH_OF(MUL, sum_dy_xmu, invstd));
    if (biasG)
        fh_store(call, gradBias, sum_dy);
    return 0;
}

FH_OPERATOR(aclnnBatchNormElemtBackward, ("aclnn_batch_norm_elemt_backward.h", OP_INFO),
            FH_IN(gradOut), FH_IN(input), FH_IN(mean), FH_IN(invstd), FH_OPTIONAL_IN(weight),
            FH_IN(sumDy), FH_IN(sumDyXmu), FH_IN(counter), FH_OUT(gradInput))
{
    FH_TRY(check_gradients(call, gradOut, input, gradInput));
    FH_TRY(fh_check_dtype(call, counter, FH_FLT | FH_I32 | FH_I64));
    FH_TRY(find_channels(call, input,
                         (fh_value *[]){&mean, &invstd, &weight, &sumDy, &sumDyXmu, NULL}));
    struct sums sums = {sumDy, sumDyXmu,
                        fh_as_one_element(call, fh_reduce(call, FH_SUM, dtype, counter, ~0U))};
    fh_store(call, gradInput,
             input_gradient(call, gradOut, input,
                            (struct fh_norm_operands){weight, .mean = mean, invstd}, sums));
    return 0;
}

FH_OPERATOR(aclnnBatchNormReduce, ("aclnn_batch_norm_reduce.h", OP_INFO), FH_IN(x), FH_OUT(sum),
            FH_OUT(squareSum))
{
    FH_TRY(check_input(call, x));
    FH_TRY(find_channels(call, x, (fh_value *[]){&sum, &squareSum, NULL}));
    fh_value sum_x = fh_materialise(call, fh_reduce(call, FH_SUM, dtype, x, OTHER_AXES));
    fh_store(call, squareSum, fh_reduce(call, FH_SUM, dtype, FH_OF(SQUARE, x), OTHER_AXES));
    fh_store(call, sum, sum_x);
    return 0;
}

/* The two matrices have a row for each device, and `counts` an element. */
struct gathering {
    fh_value first, second, counts, running_mean, running_variance, mean, rstd;
    double momentum, eps;
};

static int check_gathering(struct fh_call *call, struct gathering *own)
{
    FH_TRY(fh_check_listed(call, own->first));
    FH_TRY(fh_check_rank(own->first, 2, 2));
    FH_TRY(fh_check_listed(call, own->second));
    FH_TRY(fh_check_same_shape(own->second, own->first));
    FH_TRY(fh_check_dtype(call, own->counts, FH_FLT | FH_I32 | FH_I64));
    FH_TRY(fh_check_shape(own->counts, 1, own->first->view.dims));
    own->counts = fh_with_axis_at(call, own->counts, 1);
    return find_channels(
        call, own->first,
        (fh_value *[]){&own->running_mean, &own->running_variance, &own->mean, &own->rstd, NULL});
}

static fh_value over_devices(struct fh_call *call, fh_value value)
{
    return fh_reduce(call, FH_SUM, dtype, value, 1U);
}

static void store_gathered(struct fh_call *call, const struct gathering *own, fh_value count,
                           fh_value mean, fh_value variance)
{
    mean = fh_materialise(call, mean);
    fh_value rstd = fh_materialise(call, rstd_of(call, variance, own->eps)),
             correction = FH_OF(DIV, count, FH_OF(SUB, count, FH_NUMBER(1)));
    update_running(call, own->running_variance, FH_OF(MUL, variance, correction), own->momentum);
    update_running(call, own->running_mean, mean, own->momentum);
    fh_store(call, own->mean, mean);
    fh_store(call, own->rstd, rstd);
}

/* From what aclnnBatchNormReduce gave on each device. */
FH_OPERATOR(aclnnSyncBatchNormGatherStats, ("aclnn_sync_batch_norm_gather_stats.h", OP_INFO),
            FH_IN(totalSum), FH_IN(totalSquareSum), FH_IN(sampleCount), FH_INOUT(mean),
            FH_INOUT(variance), FH_PLAIN(float, momentum), FH_PLAIN(float, eps), FH_OUT(batchMean),
            FH_OUT(batchInvstd))
{
    struct gathering own = {totalSum,  totalSquareSum, sampleCount, mean, variance,
                            batchMean, batchInvstd,    momentum,    eps};
    FH_TRY(check_gathering(call, &own));
    fh_value count = over_devices(call, own.counts),
             batch_mean = FH_OF(DIV, over_devices(call, totalSum), count),
             square = FH_OF(DIV, over_devices(call, totalSquareSum), count);
    store_gathered(call, &own, count, batch_mean,
                   FH_OF(RELU, FH_OF(SUB_SCALED, square, batch_mean, batch_mean)));
    return 0;
}

/* From what aclnnBatchNormStats gave on each device. */
FH_OPERATOR(aclnnBatchNormGatherStatsWithCounts,
            ("aclnn_batch_norm_gather_stats_with_counts.h", OP_INFO), FH_IN(input), FH_IN(mean),
            FH_IN(invstd), FH_TENSOR(runningMean, aclTensor *, FH_READ | FH_WRITE | FH_OPTIONAL),
            FH_TENSOR(runningVar, aclTensor *, FH_READ | FH_WRITE | FH_OPTIONAL),
            FH_PLAIN(double, momentum), FH_PLAIN(double, eps), FH_IN(counts), FH_OUT(meanAll),
            FH_OUT(invstdAll))
{
    struct gathering own = {mean,    invstd,    counts,   runningMean, runningVar,
                            meanAll, invstdAll, momentum, eps};
    FH_TRY(check_input(call, input));
    FH_TRY(check_gathering(call, &own));
    FH_TRY(fh_check_shape(mean, 2, (int64_t[]){mean->view.dims[0], input->view.dims[1]}));
    fh_value count = over_devices(call, own.counts),
             batch_mean = FH_OF(DIV, over_devices(call, FH_OF(MUL, mean, own.counts)), count),
             within = FH_OF(SUB, FH_OF(RECIPROCAL_SQUARE, invstd), FH_NUMBER(eps)),
             squares = FH_OF(ADD, FH_OF(RELU, within), FH_OF(SQUARE, FH_OF(SUB, mean, batch_mean)));
    store_gathered(call, &own, count, batch_mean,
                   FH_OF(DIV, over_devices(call, FH_OF(MUL, squares, own.counts)), count));
    return 0;
}
