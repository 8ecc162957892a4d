/* Cat and stack: a copy for each input. Threads share the inputs if all are small, and else each
 * copy in turn. */
#include "cpu/machine/parallel.h"
#include "cpu/step.h"

/* What finding the layout of an input costs. */
enum { PLANNING_COST = 2 * FH_KIB };

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *out = fh_step_output(step);
    return fh_cost_of(out->count, 2 * out->width) + fh_cost_of(step->operand_count, PLANNING_COST);
}

static void copy_inputs(void *data, int64_t begin, int64_t end)
{
    const struct fh_step *cat = data;
    struct fh_step_storage storage;
    int64_t start = 0;
    for (int i = 1; i <= begin; i++)
        start += cat->operands[i].view.dims[__builtin_ctz(cat->axes)];
    for (int i = (int)begin + 1; i <= end; i++)
        fh_cpu_copy_step.run(fh_cat_part(&storage, cat, i, &start));
}

static void cat(const struct fh_step *step)
{
    int threads = fh_threads_for(cost(step));
    for (int i = 1; i < step->operand_count && threads > 1; i++)
        if (fh_threads_for(fh_cost_of(step->operands[i].view.count, 2 * FH_STRIDED_COST)) > 1)
            threads = 1;
    fh_parallel_for(step->operand_count - 1, threads, copy_inputs, (void *)step);
}

const struct fh_cpu_step fh_cpu_cat_step = {cat, .cost = cost, .takes = fh_cat_only_copies,
                                            .only_moves_bytes = true};
