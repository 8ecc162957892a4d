/* One channel at a time, so that it is cleared, summed and rounded while it is in the cache. */
#include "cpu/pooling/max_gradient.h"

#include "cpu/indexing/index_check.h"
#include "cpu/kernels/pooling.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "plan/dense.h"

enum { PIECE = 1024, MOST_AREA = FH_SCRATCH_BYTES / sizeof(float) - FH_POOL_SLACK };

static int64_t area_of(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand].view;
    int64_t area = 1;
    for (int axis = view->rank - step->pooling.window.rank; axis < view->rank; axis++)
        area *= view->dims[axis];
    return area;
}

static struct fh_pool_row row_of(const struct fh_view *view, int64_t first, int64_t count)
{
    return (struct fh_pool_row){fh_view_data(view) + first * view->width, view->dtype, view->width,
                                count};
}

static void make_channels(void *data, int64_t begin, int64_t end)
{
    const struct fh_step *step = data;
    const struct fh_pooling_kernels *kernels = fh_machine.kernels->pooling;
    const struct fh_view *indices = &step->operands[FH_POOL_INDICES].view;
    const char *places = fh_view_data(indices);
    int64_t area = area_of(step, 0), windows = area_of(step, FH_POOL_INPUT);
    float *sums = (float *)fh_borrow_scratch(), terms[PIECE + FH_POOL_SLACK];
    for (int64_t channel = begin; channel < end; channel++) {
        memset(sums, 0, (size_t)area * sizeof *sums);
        for (int64_t first = channel * windows; first < (channel + 1) * windows; first += PIECE) {
            struct fh_pool_row piece = row_of(&step->operands[FH_POOL_INPUT].view, first,
                                              fh_min(PIECE, (channel + 1) * windows - first));
            kernels->add_row(terms, &piece, 1, true);
            for (int64_t i = 0; i < piece.count; i++)
                sums[fh_load_index(places, indices->width, first + i)] += terms[i];
        }
        struct fh_pool_row out = row_of(fh_step_output(step), channel * area, area);
        kernels->store(&out, sums);
    }
    fh_return_scratch((char *)sums);
}

bool fh_takes_max_gradient(const struct fh_step *step)
{
    for (int i = 0; i <= FH_POOL_INDICES; i++)
        if (!fh_is_dense(&step->operands[i].view))
            return false;
    return area_of(step, 0) <= MOST_AREA;
}

bool fh_make_max_gradient(const struct fh_step *step, int threads, struct fh_fault *fault)
{
    const struct fh_operand *indices = &step->operands[FH_POOL_INDICES];
    struct fh_index_rule rule = {indices->name, .bound = area_of(step, 0)};
    struct fh_layout layout;
    struct fh_index_list list;
    fh_plan_layout(&layout, (const struct fh_view *[]){&indices->view}, 1, FH_ORDER_LOGICAL);
    fh_open_index_list(&list, &indices->view, &layout);
    if (fh_check_indices(&list, &rule, fault) & FH_SOME_INVALID)
        return false;
    fh_parallel_for(fh_step_count(step) / rule.bound, threads, make_channels, (void *)step);
    return true;
}
