/* Fills, copies and cat. */
#include "cuda/elementwise/unary.cuh"

namespace foothill
{
namespace
{

template <int BYTES> struct repeat_value {
    static constexpr int WIDTH = BYTES;
    static constexpr bool READS = false;
    vec<VECTOR> pattern;

    template <int N> FH_DEVICE vec<N> operator()(vec<N>) const
    {
        return bits_as<vec<N>>(pattern);
    }
};

template <int BYTES> struct keep_bytes {
    static constexpr int WIDTH = BYTES;
    static constexpr bool READS = true;

    template <int N> FH_DEVICE vec<N> operator()(vec<N> value) const
    {
        return value;
    }
};

int run_fill(const stream_context &context, const fh_step &step)
{
    const fh_view *output = fh_step_output(&step);
    vec<VECTOR> pattern;
    for (int done = 0; done < VECTOR; done += output->width)
        memcpy(reinterpret_cast<char *>(&pattern) + done, &step.value, output->width);
    fh_layout layout = step.layouts[0];
    std::copy_n(layout.stride_bytes[0], layout.rank, layout.stride_bytes[1]);
    return with_width(output->width, [&](auto width) {
        return run_operation(context, repeat_value<width>{pattern}, fh_view_data(output),
                             fh_view_data(output), layout);
    });
}

int run_copy(const stream_context &context, const fh_step &step)
{
    const fh_view *output = fh_step_output(&step);
    return with_width(output->width, [&](auto width) {
        return run_operation(context, keep_bytes<width>{}, fh_view_data(output),
                             fh_view_data(fh_step_input(&step)), step.layouts[0]);
    });
}

int run_cat(const stream_context &context, const fh_step &step)
{
    fh_step_storage storage;
    int64_t start = 0;
    for (int i = 1; i < step.operand_count; i++)
        FH_TRY(run_copy(context, *fh_cat_part(&storage, &step, i, &start)));
    return 0;
}

} // namespace

const step_kernels cat_step = {run_cat, nullptr, fh_cat_only_copies};
const step_kernels fill_step = {run_fill};
const step_kernels copy_step = {run_copy};

} // namespace foothill
