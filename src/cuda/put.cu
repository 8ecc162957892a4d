#include "cuda/updates.cuh"

namespace foothill
{
namespace
{

struct put_updates {
    int64_t count;
    flat_view target, indices, source;

    FH_DEVICE int64_t index(int64_t i) const
    {
        return indices.read_index(i);
    }

    FH_DEVICE int64_t bound(int64_t) const
    {
        return target.walk.count;
    }

    FH_DEVICE int64_t destination(int64_t i) const
    {
        return fh_wrap_index(index(i), bound(i));
    }

    template <int WIDTH> FH_DEVICE piece<WIDTH> value(int64_t i) const
    {
        return source.read<WIDTH>(i);
    }
};

} // namespace

int put_scratch_bytes(const fh_plan &plan, int64_t *bytes)
{
    return update_scratch_bytes(fh_plan_count(&plan), plan.update, *fh_plan_output(&plan), bytes);
}

int run_put(const lane &lane, const fh_plan &plan)
{
    auto view = [&](int operand) {
        return flat_view(plan.operands[operand].view, plan.layouts[operand]);
    };
    return apply_updates(lane, plan,
                         put_updates{fh_plan_count(&plan), view(FH_PUT_TARGET), view(FH_PUT_INDEX),
                                     view(FH_PUT_SOURCE)});
}

} // namespace foothill
