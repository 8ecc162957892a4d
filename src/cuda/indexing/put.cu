#include "cuda/indexing/updates.cuh"

namespace foothill
{
namespace
{

struct put_updates {
    int64_t count;
    flat_view target, source;
    index_list index;

    FH_DEVICE int64_t destination(int64_t i) const
    {
        return fh_wrap_index(index.view.read_index(i), index.rule.bound);
    }

    template <int WIDTH> FH_DEVICE piece<WIDTH> value(int64_t i) const
    {
        return source.read<WIDTH>(i);
    }
};

/* Up to a block of updates in one launch: the first update of each element makes them all. */
template <int WIDTH> struct apply_few {
    static constexpr int PHASES = 2;
    struct shared {
        int64_t destinations[THREADS]; /* negative for a bad index */
    };

    put_updates updates;
    fh_update update;
    foothill::lane lane;
    const char *call;

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        int me = here.thread;
        if (me >= updates.count)
            return;
        if (phase == 0) {
            bool is_valid = fh_obeys(&updates.index.rule, updates.index.view.read_index(me));
            memory.destinations[me] = is_valid ? updates.destination(me) : -1;
            return;
        }
        int64_t mine = memory.destinations[me];
        for (int i = 0; i < updates.count; i++) {
            if (memory.destinations[i] < 0 && me == 0)
                post_bad_index(lane, call, updates.index, i);
            if (memory.destinations[i] < 0 || (i < me && memory.destinations[i] == mine))
                return;
        }
        char *target = updates.target.at(mine);
        piece<WIDTH> result = load<WIDTH>(target, updates.target.aligned);
        for (int i = me; i < updates.count; i++)
            if (memory.destinations[i] == mine)
                result = combine(update, result, updates.value<WIDTH>(i));
        store(target, result, updates.target.aligned);
    }
};

int put_scratch_bytes(const fh_plan &plan, int64_t *bytes)
{
    const fh_view &target = *fh_plan_output(&plan);
    if (fh_plan_count(&plan) <= THREADS || !needs_sorting(plan.update, target))
        return 0;
    return sorter_for(fh_plan_count(&plan), target.count, target.width).measure(bytes);
}

int run_put(const lane &lane, const fh_plan &plan)
{
    auto view = [&](int operand) {
        return flat_view(plan.operands[operand].view, plan.layouts[operand]);
    };
    fh_selector selector;
    fh_prepare_selector(&selector, &plan);
    put_updates updates = {fh_plan_count(&plan),
                           view(FH_PUT_TARGET),
                           view(FH_PUT_SOURCE),
                           {view(FH_PUT_INDEX), selector.indices[0].rule}};
    if (updates.count <= THREADS)
        return with_width(updates.target.width, [&](auto width) {
            return launch(lane, 1, apply_few<width>{updates, plan.update, lane, plan.call});
        });
    return with_checked_indices(lane, plan, selector, [&](const foothill::lane &guarded) {
        return apply_updates(guarded, plan, plan.update, updates);
    });
}

} // namespace

const step put_step = {run_put, put_scratch_bytes};

} // namespace foothill
