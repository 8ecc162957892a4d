/* A check of data that stops the launch, with no wait on the host. */
#include "cuda/grid.cuh"

namespace foothill
{
namespace
{

struct assert_kernel {
    const char *number;
    stream_context context;
    const char *call, *assertion;

    FH_DEVICE void run(place here) const
    {
        auto value = bits_as<int64_t>(load<8>(number, false));
        if (here.thread == 0 && value != 0)
            post_fault(context, {call, context.launch, 0, value, {}, nullptr, assertion});
    }
};

int run_assert(const stream_context &context, const fh_step &step)
{
    return launch(
        context, 1,
        assert_kernel{fh_view_data(&step.operands[0].view), context, step.call, step.assertion});
}

} // namespace

const step_kernels assert_step = {run_assert};

} // namespace foothill
