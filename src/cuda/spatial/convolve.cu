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
    walker<2> places, terms;
    int64_t count, channels, section;

    explicit convolution_kernel(const fh_plan &plan)
        : places(plan.layouts[FH_PLACES]), terms(plan.layouts[FH_TERMS]),
          count(fh_plan_count(&plan)), channels(fh_plan_output(&plan)->dims[FH_CHANNEL_AXIS]),
          section(fh_convolution_section(terms.count))
    {
        for (int i = 0; i < plan.operand_count; i++) {
            const fh_view &view = plan.operands[i].view;
            int axis = i == FH_FILTERS ? 0 : FH_GROUP_AXIS;
            memory[i] = typed_memory(view);
            group_strides[i] = view.dims[axis] > 1 ? view.strides[axis] * view.width : 0;
            if (i != FH_CONVOLVED && channels > 1)
                channel_strides[i] = view.strides[axis + 1] * view.width;
        }
        memory[FH_CONVOLVED].data = const_cast<char *>(fh_convolution_origin(
            &plan.convolution, &plan.operands[FH_CONVOLVED].view, &plan.operands[FH_FILTERS].view));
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

int run_convolution(const lane &lane, const fh_plan &plan)
{
    return launch(lane, blocks_for(fh_plan_count(&plan)), convolution_kernel(plan));
}

} // namespace

const step convolve_step = {run_convolution};

} // namespace foothill
