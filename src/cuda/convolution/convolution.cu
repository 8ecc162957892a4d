/* Convolutions: a thread for each element, which sums in the CPU's order. */
#include "cuda/numbers.cuh"

namespace foothill
{
namespace
{

struct convolution_kernel {
    static constexpr int OPERANDS = FH_FILTER_BIAS + 1;
    typed_memory memory[OPERANDS];
    int64_t group_strides[OPERANDS] = {}, channel_strides[OPERANDS] = {};
    offset_calculator<2> places, terms;
    int64_t count, channels, section;

    explicit convolution_kernel(const fh_step &step)
        : places(step.layouts[FH_PLACES]), terms(step.layouts[FH_TERMS]),
          count(fh_step_count(&step)), channels(fh_step_output(&step)->dims[FH_CHANNEL_AXIS]),
          section(fh_convolution_section(terms.count))
    {
        for (int i = 0; i < step.operand_count; i++) {
            const fh_view &view = step.operands[i].view;
            int axis = i == FH_FILTERS ? 0 : FH_GROUP_AXIS;
            memory[i] = typed_memory(view);
            group_strides[i] = view.dims[axis] > 1 ? view.strides[axis] * view.width : 0;
            if (i != FH_CONVOLVED && channels > 1)
                channel_strides[i] = view.strides[axis + 1] * view.width;
        }
        memory[FH_CONVOLVED].data = const_cast<char *>(fh_convolution_origin(
            &step.convolution, &step.operands[FH_CONVOLVED].view, &step.operands[FH_FILTERS].view));
    }

    FH_DEVICE float read(int operand, int64_t offset) const
    {
        return memory[operand].read(offset, memory[operand].dtype).single;
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= count)
            return;
        int64_t channel = here.item() / places.count, starts[OPERANDS], row[2], term[2];
#pragma unroll
        for (int i = 0; i < OPERANDS; i++)
            starts[i] =
                channel / channels * group_strides[i] + channel % channels * channel_strides[i];
        places.locate(here.item() % places.count, row);
        float total = 0;
        for (int64_t first = 0; first < terms.count; first += section) {
            float sum = 0;
            for (int64_t i = first; i < fh_min(first + section, terms.count); i++) {
                terms.locate(i, term);
                sum = fmaf(read(FH_CONVOLVED, starts[FH_CONVOLVED] + row[1] + term[1]),
                           read(FH_FILTERS, starts[FH_FILTERS] + term[0]), sum);
            }
            total += sum;
        }
        if (memory[FH_FILTER_BIAS].data)
            total += read(FH_FILTER_BIAS, starts[FH_FILTER_BIAS]);
        memory[0].write(starts[0] + row[0], fh_single_number(total), memory[0].dtype);
    }
};

int run_convolution(const stream_context &context, const fh_step &step)
{
    return launch(context, blocks_for(fh_step_count(&step)), convolution_kernel(step));
}

} // namespace

const step_kernels convolve_step = {run_convolution};

} // namespace foothill
