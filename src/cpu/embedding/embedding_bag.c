/* embedding_bag: the indices and offsets are checked first, and then threads share the bags. */
#include "cpu/indexing/index_check.h"
#include "cpu/kernels/bags.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "math/number.h"

static const struct fh_view *view_of(const struct fh_step *step, int operand)
{
    return &step->operands[operand].view;
}

/* NULL if the operand is absent or empty. */
static char *element_at(const struct fh_step *step, int operand, int64_t position)
{
    const struct fh_view *view = view_of(step, operand);
    return view->count > 0 ? fh_view_data(view) + position * view->width : NULL;
}

/* A bag past the last offset starts at the end of the indices. */
static int64_t start_of(const struct fh_step *step, int64_t bag)
{
    return bag < view_of(step, FH_BAG_OFFSETS)->count
               ? (int64_t) * (const fh_x64 *)element_at(step, FH_BAG_OFFSETS, bag)
               : view_of(step, FH_BAG_INDICES)->count;
}

static void mark_indices(const struct fh_step *step, int64_t bag)
{
    fh_x64 *bags = (fh_x64 *)element_at(step, FH_BAG_OF_EACH, 0);
    for (int64_t i = start_of(step, bag), end = start_of(step, bag + 1); bags && i < end; i++)
        bags[i] = (uint64_t)bag;
}

static void reduce_bags(void *data, int64_t begin, int64_t end)
{
    const struct fh_step *step = data;
    const struct fh_view *table = view_of(step, FH_BAG_TABLE);
    int64_t length = table->dims[1], padding = step->embedding_bag.padding;
    for (int64_t number = begin; number < end; number++) {
        int64_t start = start_of(step, number), count = start_of(step, number + 1) - start;
        struct fh_bag bag = {element_at(step, 0, number * length),
                             element_at(step, FH_BAG_WINNERS, number * length),
                             element_at(step, FH_BAG_INDICES, start),
                             element_at(step, FH_BAG_FACTORS, start),
                             element_at(step, FH_BAG_TABLE, 0),
                             count,
                             count,
                             length,
                             table->dims[0] > 1 ? table->strides[0] * table->width : 0,
                             table->dtype,
                             step->embedding_bag};
        for (int64_t i = 0; padding >= 0 && bag.indices && i < count; i++)
            bag.size -= ((const fh_x64 *)bag.indices)[i] == (uint64_t)padding;
        fh_machine.kernels->bags->reduce(&bag);
        *(fh_x64 *)element_at(step, FH_BAG_SIZES, number) = (uint64_t)bag.size;
        mark_indices(step, number);
    }
}

static bool lies_within(const struct fh_step *step, int operand, int64_t count, int64_t bound,
                        struct fh_fault *fault)
{
    const struct fh_layout layout = {1, {count}, {{sizeof(int64_t)}}};
    struct fh_index_list list;
    struct fh_view view = *view_of(step, operand);
    if (count == 0)
        return true;
    view.count = view.dims[0] = count;
    fh_open_index_list(&list, &view, &layout);
    struct fh_index_rule rule = {step->operands[operand].name, .bound = bound};
    return !(fh_check_indices(&list, &rule, fault) & FH_SOME_INVALID);
}

static bool check(const struct fh_step *step, struct fh_fault *fault)
{
    int64_t indices = view_of(step, FH_BAG_INDICES)->count,
            offsets = view_of(step, FH_BAG_OFFSETS)->count, falls = 0;
    if (!lies_within(step, FH_BAG_INDICES, indices, view_of(step, FH_BAG_TABLE)->dims[0], fault) ||
        !lies_within(step, FH_BAG_OFFSETS, offsets, indices + 1, fault) ||
        !lies_within(step, FH_BAG_OFFSETS, 1, 1, fault))
        return false;
    for (int64_t i = 1; i < offsets; i++)
        falls += start_of(step, i) < start_of(step, i - 1);
    *fault = (struct fh_fault){.index = falls, .assertion = FH_BAD_OFFSETS};
    return falls == 0;
}

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *out = fh_step_output(step);
    return fh_cost_of(view_of(step, FH_BAG_INDICES)->count + out->dims[0],
                      out->dims[1] * out->width + FH_UPDATE_COST);
}

static bool run(const struct fh_step *step, struct fh_fault *fault)
{
    int64_t bags = fh_step_output(step)->dims[0];
    if (!check(step, fault))
        return false;
    fh_parallel_for(bags, fh_threads_for(cost(step)), reduce_bags, (void *)step);
    mark_indices(step, bags);
    return true;
}

/* The kernel keeps the index of a maximum in 32 bits. */
static bool takes(const struct fh_step *step)
{
    return view_of(step, FH_BAG_TABLE)->dims[0] <= INT32_MAX;
}

const struct fh_cpu_step fh_cpu_embedding_bag_step = {
    .run_or_fault = run, .cost = cost, .takes = takes};
