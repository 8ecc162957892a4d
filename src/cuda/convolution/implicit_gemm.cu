/* The step of a decomposed convolution: a thread for each element, which sums in the CPU's order.
 */
#include "cuda/numbers.cuh"

namespace foothill
{
namespace
{

struct implicit_gemm_kernel {
    static constexpr int OPERANDS = FH_CONV_BIAS + 1;
    typed_memory memory[OPERANDS];
    int64_t group_strides[OPERANDS] = {}, channel_strides[OPERANDS] = {};
    offset_calculator<2> rows, ks;
    int64_t count, channels, k_block;

    explicit implicit_gemm_kernel(const fh_step &step)
        : rows(step.layouts[FH_CONV_M]), ks(step.layouts[FH_CONV_K]), count(fh_step_count(&step)),
          channels(fh_step_output(&step)->dims[FH_CHANNEL_AXIS]), k_block(fh_conv_k_block(ks.count))
    {
        for (int i = 0; i < step.operand_count; i++) {
            const fh_view &view = step.operands[i].view;
            int axis = i == FH_CONV_WEIGHT ? 0 : FH_GROUP_AXIS;
            memory[i] = typed_memory(view);
            group_strides[i] = view.dims[axis] > 1 ? view.strides[axis] * view.width : 0;
            if (i != FH_CONV_INPUT && channels > 1)
                channel_strides[i] = view.strides[axis + 1] * view.width;
        }
        memory[FH_CONV_INPUT].data = const_cast<char *>(
            fh_convolution_origin(&step.implicit_gemm, &step.operands[FH_CONV_INPUT].view,
                                  &step.operands[FH_CONV_WEIGHT].view));
    }

    FH_DEVICE float read(int operand, int64_t offset) const
    {
        return memory[operand].read(offset, memory[operand].dtype).single;
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= count)
            return;
        int64_t channel = here.item() / rows.count, starts[OPERANDS], row[2], k[2];
#pragma unroll
        for (int i = 0; i < OPERANDS; i++)
            starts[i] =
                channel / channels * group_strides[i] + channel % channels * channel_strides[i];
        rows.locate(here.item() % rows.count, row);
        float total = 0;
        for (int64_t first = 0; first < ks.count; first += k_block) {
            float sum = 0;
            for (int64_t i = first; i < fh_min(first + k_block, ks.count); i++) {
                ks.locate(i, k);
                sum = fmaf(read(FH_CONV_INPUT, starts[FH_CONV_INPUT] + row[1] + k[1]),
                           read(FH_CONV_WEIGHT, starts[FH_CONV_WEIGHT] + k[0]), sum);
            }
            total += sum;
        }
        if (memory[FH_CONV_BIAS].data)
            total += read(FH_CONV_BIAS, starts[FH_CONV_BIAS]);
        memory[0].write(starts[0] + row[0], fh_single_number(total), memory[0].dtype);
    }
};

int run_implicit_gemm(const stream_context &context, const fh_step &step)
{
    return launch(context, blocks_for(fh_step_count(&step)), implicit_gemm_kernel(step));
}

} // namespace

const step_kernels implicit_gemm_step = {run_implicit_gemm};

} // namespace foothill
