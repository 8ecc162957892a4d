/*
 * Masked select, as a stream compaction. Each block counts its stretch of the mask, one block makes
 * the prefix sum of those counts, and each then knows where its elements go.
 */
#include <cuda/grid.cuh>

namespace foothill
{
namespace
{

constexpr int PER_THREAD = 16;

struct counts_of_threads {
    int64_t counts[THREADS];

    FH_DEVICE int64_t before(int thread) const
    {
        int64_t sum = 0;
        for (int i = 0; i < thread; i++)
            sum += counts[i];
        return sum;
    }
};

/* With no `out`, it only leaves each block's count in `starts`. */
template <int WIDTH> struct select_kernel {
    static constexpr int PHASES = 2;
    using shared = counts_of_threads;

    offset_calculator<FH_SELECT_COUNT> calculator;
    const char *mask, *values;
    char *out;
    int64_t out_stride;
    int64_t *starts;
    bool aligned;

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        if (phase == 1 && !out) {
            if (here.thread == 0)
                starts[here.block] = memory.before(THREADS);
            return;
        }
        int64_t found = phase == 0 ? 0 : starts[here.block] + memory.before(here.thread);
        int64_t first = here.item() * PER_THREAD;
#pragma unroll 1
        for (int64_t i = first; i < fh_min(first + PER_THREAD, calculator.count); i++) {
            if (!mask[calculator.offset_of(FH_SELECT_MASK, i)])
                continue;
            if (phase == 1)
                store(out + found * out_stride,
                      load<WIDTH>(values + calculator.offset_of(FH_SELECT_VALUES, i), aligned),
                      aligned);
            found++;
        }
        if (phase == 0)
            memory.counts[here.thread] = found;
    }
};

/* One block: turns each count into the sum of those before it. */
struct sum_counts {
    static constexpr int PHASES = 2;
    using shared = counts_of_threads;

    int64_t *starts;
    int64_t blocks;
    char *total;

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        int64_t stretch = fh_divide_up(blocks, THREADS), first = here.thread * stretch;
        int64_t sum = phase == 0 ? 0 : memory.before(here.thread);
        for (int64_t i = first; i < fh_min(first + stretch, blocks); i++) {
            int64_t count = starts[i];
            if (phase == 1)
                starts[i] = sum;
            sum += count;
        }
        if (phase == 0)
            memory.counts[here.thread] = sum;
        else if (here.thread == THREADS - 1)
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
