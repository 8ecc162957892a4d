/* Cumulative sums, in levels: a thread sums a stretch of a line, the next level scans those totals,
 * and the thread then writes its stretch. The order depends on the shape alone, which CUB's scan
 * does not promise of floats. */
#include "cuda/numbers.cuh"
#include "cuda/reduction/levels.h"

namespace foothill
{
namespace
{

constexpr int64_t STRETCH = 64;

/* The lines of a step, or of the totals of the level before. */
template <class T> struct scan_kernel {
    aclDataType dtype;
    typed_memory in, out;
    offset_calculator<2> outer, along;
    bool goes_across; /* neighbouring threads take neighbouring lines */
    T *from, *to;     /* null for the step's own input, and where a line is one stretch */
    int64_t length, stretches;
    fh_divisor divisor;
    bool writes_sums = false;

    scan_kernel(const fh_step &step, T *source, int64_t count)
        : dtype(step.reduction.dtype), in(*fh_step_input(&step)), out(*fh_step_output(&step)),
          outer(step.layouts[FH_OUTER]), along(step.layouts[FH_ALONG]),
          goes_across(outer.stride_bytes[1][0] < along.stride_bytes[1][0]), from(source),
          to(count <= STRETCH ? nullptr
             : source         ? source + count * outer.count
                              : reinterpret_cast<T *>(aligned_scratch(step.scratch))),
          length(count), stretches(fh_divide_up(count, STRETCH)),
          divisor(fh_make_divisor(goes_across ? outer.count : stretches))
    {
    }

    FH_DEVICE T &at(T *totals, int64_t count, int64_t line, int64_t position) const
    {
        return totals[goes_across ? position * outer.count + line : line * count + position];
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= outer.count * stretches)
            return;
        int64_t slow = static_cast<int64_t>(fh_divide_wide(here.item(), divisor));
        int64_t fast = here.item() - slow * (goes_across ? outer.count : stretches);
        int64_t line = goes_across ? fast : slow, stretch = goes_across ? slow : fast, starts[2];
        outer.locate(line, starts);
        T before = writes_sums && stretch > 0 ? at(to, stretches, line, stretch - 1) : T{},
          within{};
        for (int64_t i = stretch * STRETCH; i < fh_min((stretch + 1) * STRETCH, length); i++) {
            within += from ? at(from, length, line, i)
                           : as<T>(in.read(starts[1] + along.offset_of(1, i), dtype));
            if (writes_sums && from)
                at(from, length, line, i) = before + within;
            else if (writes_sums)
                out.write(starts[0] + along.offset_of(0, i), number_from(before + within), dtype);
        }
        if (!writes_sums)
            at(to, stretches, line, stretch) = within;
    }
};

template <class T>
int scan_level(const stream_context &context, const fh_step &step, scan_kernel<T> kernel)
{
    int64_t blocks = blocks_for(kernel.outer.count * kernel.stretches);
    if (kernel.to) {
        FH_TRY(launch(context, blocks, kernel));
        FH_TRY(scan_level(context, step, scan_kernel<T>(step, kernel.to, kernel.stretches)));
    }
    kernel.writes_sums = true;
    return launch(context, blocks, kernel);
}

int totals_bytes(const fh_step &step, int64_t *bytes)
{
    *bytes = scratch_for_levels(step, STRETCH, sizeof(fh_complex));
    return 0;
}

int run_scan(const stream_context &context, const fh_step &step)
{
    return with_computing_type(step.reduction.dtype, [&](auto type) {
        using T = std::conditional_t<std::is_same_v<decltype(type), float>, double, decltype(type)>;
        return scan_level(context, step,
                          scan_kernel<T>(step, nullptr, fh_layout_count(&step.layouts[FH_ALONG])));
    });
}

} // namespace

const step_kernels scan_step = {run_scan, totals_bytes};

} // namespace foothill
