/* Chooses the algorithm of a whole convolution. The rest get the decomposition. */
#include "cpu/convolution/algorithms.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

static bool takes(const struct fh_step *step)
{
    if (step->convolution.window.rank > 2 || step->operands[1].view.count == 0)
        return false;
    struct fh_planar_convolution own = fh_planar_convolution_of(step);
    int64_t groups = step->convolution.groups;
    if (groups == 1)
        return fh_suits_winograd(&own);
    return groups == own.x.channels && groups == own.y.channels && fh_suits_depthwise(&own);
}

static int64_t cost(const struct fh_step *step)
{
    struct fh_planar_convolution own = fh_planar_convolution_of(step);
    int64_t outputs = own.y.batch * own.y.channels * own.y.sizes[FH_DOWN] * own.y.sizes[FH_ACROSS];
    return fh_cost_of(outputs, own.w.channels * own.w.sizes[FH_DOWN] * own.w.sizes[FH_ACROSS] +
                                   FH_STRIDED_COST);
}

static void convolve(const struct fh_step *step)
{
    struct fh_planar_convolution own = fh_planar_convolution_of(step);
    int threads = fh_threads_for(cost(step));
    if (step->convolution.groups == 1)
        fh_convolve_winograd(&own, threads);
    else
        fh_convolve_depthwise(&own, threads);
}

const struct fh_cpu_step fh_cpu_convolution_step = {convolve, .cost = cost, .takes = takes};
