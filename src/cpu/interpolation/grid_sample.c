/* grid_sample and its gradients. Threads share the points, except for the image's gradient. There
 * they share the channels, so that one thread makes all the updates of an element, in order. */
#include "cpu/kernels/grid_sample.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

struct job {
    const struct fh_step *step;
    int result; /* the operand */
    fh_grid_kernel kernel;
    bool shares_channels;
    struct fh_grid_part whole;
};

static char *part_of_image(const struct fh_step *step, int operand, int64_t image)
{
    const struct fh_view *view = &step->operands[operand].view;
    return view->count > 0
               ? fh_view_data(view) + image * (view->count / view->dims[0]) * view->width
               : NULL;
}

/* The range counts through the channels, or the points, of every image. */
static void run_parts(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct fh_grid_part part = job->whole;
    struct fh_range *shared = job->shares_channels ? &part.channels : &part.points;
    for (int64_t each = shared->end, image = begin / each; image * each < end; image++) {
        *shared =
            (struct fh_range){fh_max(begin - image * each, 0), fh_min(end - image * each, each)};
        part.image = part_of_image(job->step, FH_SAMPLED_IMAGE, image);
        part.grid = part_of_image(job->step, FH_GRID, image);
        part.samples_gradient = part_of_image(job->step, FH_SAMPLES_GRADIENT, image);
        part.out = part_of_image(job->step, job->result, image);
        job->kernel(&part);
    }
}

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *image = &step->operands[FH_SAMPLED_IMAGE].view;
    return fh_cost_of(fh_step_count(step), (image->dims[1] + 2) * FH_LIBRARY_COST) +
           (step->grid_sample.is_gradient ? fh_cost_of(image->count, image->width) : 0);
}

static void make_result(const struct fh_step *step, int result, const fh_grid_kernel *kernels,
                        bool shares_channels)
{
    const struct fh_view *image = &step->operands[FH_SAMPLED_IMAGE].view;
    int64_t images = image->dims[0], channels = image->dims[1];
    int axes = image->rank - 2;
    int64_t points = fh_step_count(step) / images / axes;
    struct job job = {step,
                      result,
                      kernels[image->dtype == ACL_DOUBLE],
                      shares_channels,
                      {step->grid_sample, axes, .plane = image->count / images / channels,
                       .point_count = points, .points = {0, points}, .channels = {0, channels}}};
    for (int axis = 0; axis < axes; axis++)
        job.whole.sizes[axis] = (int)image->dims[2 + axis];
    if (step->operands[result].access)
        fh_parallel_for(images * (shares_channels ? channels : points), fh_threads_for(cost(step)),
                        run_parts, &job);
}

static void run(const struct fh_step *step)
{
    const struct fh_grid_kernels *kernels = fh_machine.kernels->grids;
    if (step->grid_sample.is_gradient) {
        make_result(step, 0, kernels->image_gradient, true);
        make_result(step, FH_GRID_GRADIENT, kernels->grid_gradient, false);
    } else {
        make_result(step, 0, kernels->sample, false);
    }
}

/* The kernels have offsets of 32 bits, and sizes that a FLOAT must hold exactly. */
static bool takes(const struct fh_step *step)
{
    const struct fh_view *image = &step->operands[FH_SAMPLED_IMAGE].view;
    for (int axis = 2; axis < image->rank; axis++)
        if (image->dims[axis] > 1 << 24)
            return false;
    return image->count > 0 && image->count / image->dims[0] / image->dims[1] <= INT32_MAX;
}

const struct fh_cpu_step fh_cpu_grid_sample_step = {run, .cost = cost, .takes = takes};
