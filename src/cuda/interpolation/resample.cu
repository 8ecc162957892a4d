/* Resampling: a thread for each element. */
#include "cuda/numbers.cuh"

namespace foothill
{
namespace
{

template <class T> struct resampling_kernel {
    static constexpr int OPERANDS = FH_EARLIER_INDICES + 1;
    typed_memory memory[OPERANDS];
    int64_t along[OPERANDS] = {};
    offset_calculator<OPERANDS> lines;
    fh_resampling resampling;
    int64_t length;

    explicit resampling_kernel(const fh_step &step)
        : lines(step.layouts[0], step.resampling.takes_max ? step.operand_count : 2),
          resampling(step.resampling), length(fh_step_output(&step)->dims[resampling.axis])
    {
        for (int i = 0; i < step.operand_count; i++) {
            const fh_view &view = step.operands[i].view;
            memory[i] = typed_memory(view);
            if (resampling.axis < view.rank && view.dims[resampling.axis] > 1)
                along[i] = view.strides[resampling.axis] * view.width;
        }
    }

    template <class Value> FH_DEVICE Value read(int operand, int64_t offset) const
    {
        return bits_as<Value>(
            load<sizeof(Value)>(memory[operand].data + offset, memory[operand].aligned));
    }

    template <class Value> FH_DEVICE Value entry(int table, int64_t number) const
    {
        return read<Value>(table, number * int64_t{sizeof(Value)});
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= lines.count * length)
            return;
        int64_t element = here.item() % length, starts[OPERANDS];
        lines.locate(here.item() / length, starts);
        T result = resampling.takes_max ? -INFINITY : 0;
        int32_t best = INT32_MAX;
        for (int64_t tap = entry<int64_t>(FH_TAP_BOUNDS, element);
             tap < entry<int64_t>(FH_TAP_BOUNDS, element + 1); tap++) {
            int64_t source = entry<int64_t>(FH_TAP_SOURCES, tap);
            T value = read<T>(FH_RESAMPLE_INPUT,
                              starts[FH_RESAMPLE_INPUT] + source * along[FH_RESAMPLE_INPUT]);
            if (!resampling.takes_max) {
                result += entry<T>(FH_TAP_WEIGHTS, tap) * value;
                continue;
            }
            int32_t index = static_cast<int32_t>(source) * resampling.index_scale;
            if (memory[FH_EARLIER_INDICES].data)
                index += read<int32_t>(FH_EARLIER_INDICES, starts[FH_EARLIER_INDICES] +
                                                               source * along[FH_EARLIER_INDICES]);
            if (FH_IS_NEW_MAX(value, index, result, best)) {
                result = value;
                best = index;
            }
        }
        memory[0].write_value(starts[0] + element * along[0], bits_as<fh_element>(result));
        if (resampling.takes_max)
            memory[FH_MAX_INDICES].write_value(starts[FH_MAX_INDICES] +
                                                   element * along[FH_MAX_INDICES],
                                               bits_as<fh_element>(best));
    }
};

int run_resampling(const stream_context &context, const fh_step &step)
{
    int64_t blocks = blocks_for(fh_step_count(&step));
    return fh_step_output(&step)->dtype == ACL_DOUBLE
               ? launch(context, blocks, resampling_kernel<double>(step))
               : launch(context, blocks, resampling_kernel<float>(step));
}

} // namespace

const step_kernels resample_step = {run_resampling};

} // namespace foothill
