/*
 * Masked select, as a stream compaction. Each block counts its stretch of the mask, one block makes
 * the prefix sum of those counts, and each then knows where its elements go.
 */
#include "cuda/teams.cuh"

namespace foothill
{
namespace
{

constexpr int PER_THREAD = 16;

/* With no `out`, it only leaves each block's count in `starts`. */
template <int WIDTH> struct select_kernel {
    offset_calculator<FH_SELECT_COUNT> calculator;
    const char *mask, *values;
    char *out;
    int64_t out_stride;
    int64_t *starts;
    bool aligned;

    FH_DEVICE void run(place here) const
    {
        int64_t first = here.item() * PER_THREAD;
        unsigned chosen = 0;
#pragma unroll 1
        for (int i = 0; i < PER_THREAD && first + i < calculator.count; i++)
            chosen |= unsigned{mask[calculator.offset_of(FH_SELECT_MASK, first + i)] != 0} << i;
        prefix_sum counts = scan_block(__popc(chosen));
        if (!out) {
            if (here.thread == 0)
                starts[here.block] = counts.total;
            return;
        }
        int64_t next = starts[here.block] + counts.before;
#pragma unroll 1
        for (int i = 0; chosen >> i != 0; i++)
            if (chosen >> i & 1)
                store(out + next++ * out_stride,
                      load<WIDTH>(values + calculator.offset_of(FH_SELECT_VALUES, first + i),
                                  aligned),
                      aligned);
    }
};

/* One block: turns each count into the sum of those before it. */
struct sum_counts {
    int64_t *starts;
    int64_t blocks;
    char *total;

    FH_DEVICE void run(place here) const
    {
        int64_t sum = 0;
        for (int64_t first = 0; first < blocks; first += THREADS) {
            int64_t own = first + here.thread;
            prefix_sum counts = scan_block(own < blocks ? starts[own] : 0);
            if (own < blocks)
                starts[own] = sum + counts.before;
            sum += counts.total;
        }
        if (here.thread == 0)
            store(total, bits_as<vec<8>>(sum));
    }
};

int compact_scratch_bytes(const fh_step &step, int64_t *bytes)
{
    *bytes = blocks_for(fh_step_count(&step), PER_THREAD) * int64_t{sizeof(int64_t)} +
             FH_WORKSPACE_ALIGNMENT;
    return 0;
}

int run_compact(const stream_context &context, const fh_step &step)
{
    const fh_view &out = *fh_step_output(&step), &values = step.operands[FH_SELECT_VALUES].view;
    int64_t blocks = blocks_for(fh_step_count(&step), PER_THREAD);
    auto *starts = reinterpret_cast<int64_t *>(aligned_scratch(step.scratch));
    return with_width(out.width, [&](auto width) {
        select_kernel<width> kernel = {offset_calculator<FH_SELECT_COUNT>(step.layouts[0]),
                                       fh_view_data(&step.operands[FH_SELECT_MASK].view),
                                       fh_view_data(&values),
                                       nullptr,
                                       out.strides[0] * out.width,
                                       starts,
                                       is_aligned(out) && is_aligned(values)};
        FH_TRY(launch(context, blocks, kernel));
        FH_TRY(
            launch(context, 1,
                   sum_counts{starts, blocks, fh_view_data(&step.operands[FH_SELECT_COUNT].view)}));
        kernel.out = fh_view_data(&out);
        return launch(context, blocks, kernel);
    });
}

} // namespace

const step_kernels masked_select_step = {run_compact, compact_scratch_bytes};

} // namespace foothill
