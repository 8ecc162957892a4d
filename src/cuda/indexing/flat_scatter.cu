/* A flat scatter, such as put. */
#include "cuda/indexing/flat_scatter.h"

#include "cuda/indexing/updates.cuh"

namespace foothill
{
namespace
{

struct flat_updates {
    int64_t count;
    flat_view target, source;
    index_list index;

    FH_DEVICE int64_t destination(int64_t i) const
    {
        return fh_wrap_index(index.view.read_index(i), index.rule.bound);
    }

    template <int WIDTH> FH_DEVICE vec<WIDTH> value(int64_t i) const
    {
        return source.read<WIDTH>(i);
    }
};

/* Up to a block of updates in one launch: the first update of each element makes them all. */
template <int WIDTH> struct apply_few {
    flat_updates updates;
    fh_update update;
    foothill::stream_context context;
    const char *call;

    FH_DEVICE void run(place here) const
    {
        __shared__ int64_t destinations[THREADS]; /* negative for a bad index */
        int me = here.thread;
        if (me < updates.count)
            destinations[me] = fh_obeys(&updates.index.rule, updates.index.view.read_index(me))
                                   ? updates.destination(me)
                                   : -1;
        __syncthreads();
        if (me >= updates.count)
            return;
        int64_t mine = destinations[me];
        for (int i = 0; i < updates.count; i++) {
            if (destinations[i] < 0 && me == 0)
                post_bad_index(context, call, updates.index, i);
            if (destinations[i] < 0 || (i < me && destinations[i] == mine))
                return;
        }
        char *target = updates.target.at(mine);
        vec<WIDTH> result = load<WIDTH>(target, updates.target.aligned);
        for (int i = me; i < updates.count; i++)
            if (destinations[i] == mine)
                result = combine(update, result, updates.value<WIDTH>(i));
        store(target, result, updates.target.aligned);
    }
};

bool takes_one_block(const fh_step &step)
{
    return fh_step_count(&step) <= THREADS && step.operand_count == FH_FIRST_INDEX + 1;
}

} // namespace

int flat_scatter_scratch_bytes(const fh_step &step, int64_t *bytes)
{
    const fh_view &target = *fh_step_output(&step);
    if (takes_one_block(step) || !needs_sorting(step.selection.update, target))
        return 0;
    return sorter_for(fh_step_count(&step), target.count, target.width).measure(bytes);
}

int run_flat_scatter(const stream_context &context, const fh_step &step)
{
    auto view = [&](int operand) {
        return flat_view(step.operands[operand].view, step.layouts[operand]);
    };
    fh_selector selector;
    fh_prepare_selector(&selector, &step);
    flat_updates updates = {fh_step_count(&step),
                            view(FH_SCATTER_TARGET),
                            view(FH_SCATTER_VALUES),
                            {view(FH_FIRST_INDEX), selector.indices[0].rule}};
    if (takes_one_block(step))
        return with_width(updates.target.width, [&](auto width) {
            return launch(context, 1,
                          apply_few<width>{updates, step.selection.update, context, step.call});
        });
    return with_checked_indices(
        context, step, selector, [&](const foothill::stream_context &guarded) {
            FH_TRY(copy_start(guarded, step));
            return apply_updates(guarded, step, step.selection.update, updates);
        });
}

} // namespace foothill
