/* Finding a bad index before any work, and reporting it after, with no wait on the host. */
#pragma once

#include "cuda/grid.cuh"

namespace foothill
{

struct index_list {
    flat_view view; /* in logical order */
    fh_index_rule rule;
};

inline index_list open_index(const fh_step &step, const fh_selector &selector, int which)
{
    const fh_view *view = &step.operands[selector.indices[which].operand].view;
    fh_layout layout;
    fh_plan_layout(&layout, &view, 1, FH_ORDER_LOGICAL);
    return {flat_view(*view, layout), selector.indices[which].rule};
}

FH_DEVICE void post_bad_index(const stream_context &context, const char *call,
                              const index_list &index, int64_t position)
{
    post_fault(context, {call, context.launch, position, index.view.read_index(position),
                         index.rule, nullptr, nullptr});
}

/* A bad position has its index operand's number in the high bits, so the minimum is the first. */
constexpr int POSITION_BITS = 61;
static_assert(FH_MAX_RANK <= 1 << (64 - POSITION_BITS), "room for the number of every index");

struct find_bad_index {
    index_list index;
    unsigned long long which;
    stream_state *state;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i < index.view.calculator.count && !fh_obeys(&index.rule, index.view.read_index(i)))
            atomicMin(&state->first_bad,
                      which << POSITION_BITS | static_cast<unsigned long long>(i));
    }
};

struct report_bad_index {
    index_list index;
    unsigned long long which;
    foothill::stream_context context;
    const char *call;

    FH_DEVICE void run(place here) const
    {
        if (here.thread != 0 || context.state->first_bad == NO_POSITION ||
            context.state->first_bad >> POSITION_BITS != which)
            return;
        post_bad_index(context, call, index,
                       static_cast<int64_t>(context.state->first_bad - (which << POSITION_BITS)));
        context.state->first_bad = NO_POSITION;
    }
};

/* `work` gets a stream context on which kernels do nothing after a bad index. */
template <class Work>
int with_checked_indices(const stream_context &context, const fh_step &step,
                         const fh_selector &selector, Work work)
{
    for (int i = 0; i < selector.count; i++) {
        index_list index = open_index(step, selector, i);
        FH_TRY(launch(context, blocks_for(index.view.calculator.count),
                      find_bad_index{index, static_cast<unsigned>(i), context.state}));
    }
    foothill::stream_context guarded = context;
    guarded.is_guarded = true;
    int status = work(guarded);
    for (int i = 0; i < selector.count; i++)
        FH_TRY(launch(context, 1,
                      report_bad_index{open_index(step, selector, i), static_cast<unsigned>(i),
                                       context, step.call}));
    return status;
}

} // namespace foothill
