/* Reductions and scans, in levels: a thread takes a few dozen elements of a line, and the next
 * level takes those threads' results from the workspace. Which elements a thread takes depends on
 * the shape alone, which CUB's reductions and scans do not promise of floats. */
#include "cuda/numbers.cuh"

namespace foothill
{
namespace
{

constexpr int64_t FAN = 64;

/* Positions are only of use to argmax and argmin. */
template <class T> struct partial {
    T value;
    int64_t position;
};

constexpr int64_t PARTIAL_BYTES = sizeof(partial<fh_complex>);

template <class T> FH_DEVICE partial<T> combine(fh_reducer reducer, partial<T> a, partial<T> b)
{
    if constexpr (std::is_same_v<T, fh_complex>) {
        a.value = reducer == FH_PRODUCT ? fh_plain_product(a.value, b.value) : a.value + b.value;
    } else if (reducer == FH_SUM || reducer == FH_MEAN || reducer == FH_SQUARES ||
               reducer == FH_NANSUM || reducer == FH_PRODUCT) {
        a.value = reducer == FH_PRODUCT ? a.value * b.value : a.value + b.value;
    } else {
        bool wants_greater = reducer == FH_MAX || reducer == FH_ARGMAX;
        bool is_tie = a.value == b.value || (FH_IS_NAN(a.value) && FH_IS_NAN(b.value));
        if (is_tie ? b.position < a.position
                   : FH_IS_NAN(b.value) || (wants_greater ? b.value > a.value : b.value < a.value))
            return b;
    }
    return a;
}

/* The lines of a step, or of the partial results of the level before. */
template <class T> struct level {
    fh_reduction reduction;
    typed_memory in, out;
    offset_calculator<2> outer, along;
    bool goes_across;      /* neighbouring threads take neighbouring lines */
    partial<T> *from, *to; /* null for the step's own input and output */
    int64_t length, slots;
    fh_divisor divisor;

    level(const fh_step &step, partial<T> *source, int64_t count)
        : reduction(step.reduction), in(*fh_step_input(&step)), out(*fh_step_output(&step)),
          outer(step.layouts[FH_OUTER]), along(step.layouts[FH_ALONG]),
          goes_across(outer.stride_bytes[1][0] < along.stride_bytes[1][0]), from(source),
          to(source ? source + count * outer.count
                    : reinterpret_cast<partial<T> *>(aligned_scratch(step.scratch))),
          length(count), slots(fh_divide_up(count, FAN)),
          divisor(fh_make_divisor(goes_across ? outer.count : slots))
    {
        if (slots == 1)
            to = nullptr;
    }

    FH_DEVICE bool find(place here, int64_t &line, int64_t &slot) const
    {
        int64_t slow = static_cast<int64_t>(fh_divide_wide(here.item(), divisor));
        int64_t fast = here.item() - slow * (goes_across ? outer.count : slots);
        line = goes_across ? fast : slow;
        slot = goes_across ? slow : fast;
        return here.item() < outer.count * slots;
    }

    FH_DEVICE partial<T> &at(partial<T> *partials, int64_t count, int64_t line,
                             int64_t position) const
    {
        return partials[goes_across ? position * outer.count + line : line * count + position];
    }

    FH_DEVICE partial<T> read(int64_t line, int64_t start, int64_t position) const
    {
        if (from)
            return at(from, length, line, position);
        T value = as<T>(in.read(start + along.offset_of(1, position), reduction.dtype));
        if constexpr (std::is_floating_point_v<T>)
            value = reduction.reducer == FH_SQUARES                      ? value * value
                    : reduction.reducer == FH_NANSUM && FH_IS_NAN(value) ? 0
                                                                         : value;
        return {value, position};
    }

    int64_t blocks() const
    {
        return blocks_for(outer.count * slots);
    }
};

template <class T> struct reduce_kernel {
    level<T> lines;

    FH_DEVICE void run(place here) const
    {
        int64_t line, slot;
        if (!lines.find(here, line, slot))
            return;
        fh_reducer reducer = lines.reduction.reducer;
        int64_t start = lines.outer.offset_of(1, line);
        partial<T> result = {};
        for (int64_t i = slot; i < lines.length; i += lines.slots) {
            partial<T> next = lines.read(line, start, i);
            result = i == slot ? next : combine(reducer, result, next);
        }
        if (lines.to) {
            lines.at(lines.to, lines.slots, line, slot) = result;
            return;
        }
        if (reducer == FH_MEAN)
            result.value /=
                static_cast<std::conditional_t<std::is_same_v<T, fh_complex>, double, T>>(
                    lines.along.count);
        bool is_position = reducer >= FH_ARGMAX;
        lines.out.write(lines.outer.offset_of(0, line),
                        is_position ? fh_signed_number(result.position) : number_from(result.value),
                        is_position ? ACL_INT64 : lines.reduction.dtype);
    }
};

/* A thread takes a stretch of a line. It gives the total, or once those are scanned, every sum. */
template <class T> struct scan_kernel {
    level<T> lines;
    bool writes_sums;

    FH_DEVICE void run(place here) const
    {
        int64_t line, slot, starts[2];
        if (!lines.find(here, line, slot))
            return;
        lines.outer.locate(line, starts);
        T before =
              writes_sums && slot > 0 ? lines.at(lines.to, lines.slots, line, slot - 1).value : T{},
          within{};
        for (int64_t i = slot * FAN; i < fh_min((slot + 1) * FAN, lines.length); i++) {
            within += lines.read(line, starts[1], i).value;
            if (writes_sums && lines.from)
                lines.at(lines.from, lines.length, line, i).value = before + within;
            else if (writes_sums)
                lines.out.write(starts[0] + lines.along.offset_of(0, i),
                                number_from(before + within), lines.reduction.dtype);
        }
        if (!writes_sums)
            lines.at(lines.to, lines.slots, line, slot) = {within, 0};
    }
};

template <class T>
int scan_level(const stream_context &context, const fh_step &step, const level<T> &lines)
{
    if (lines.to) {
        FH_TRY(launch(context, lines.blocks(), scan_kernel<T>{lines, false}));
        FH_TRY(scan_level(context, step, level<T>(step, lines.to, lines.slots)));
    }
    return launch(context, lines.blocks(), scan_kernel<T>{lines, true});
}

int partials_bytes(const fh_step &step, int64_t *bytes)
{
    int64_t partials = 0;
    for (int64_t count = fh_layout_count(&step.layouts[FH_ALONG]); count > FAN;)
        partials += count = fh_divide_up(count, FAN);
    if (partials > 0)
        *bytes = FH_WORKSPACE_ALIGNMENT +
                 partials * fh_layout_count(&step.layouts[FH_OUTER]) * PARTIAL_BYTES;
    return 0;
}

int run_reduce(const stream_context &context, const fh_step &step)
{
    return with_computing_type(step.reduction.dtype, [&](auto type) {
        using T = decltype(type);
        for (level<T> lines(step, nullptr, fh_layout_count(&step.layouts[FH_ALONG]));;
             lines = level<T>(step, lines.to, lines.slots)) {
            FH_TRY(launch(context, lines.blocks(), reduce_kernel<T>{lines}));
            if (!lines.to)
                return 0;
        }
    });
}

int run_scan(const stream_context &context, const fh_step &step)
{
    return with_computing_type(step.reduction.dtype, [&](auto type) {
        using T = std::conditional_t<std::is_same_v<decltype(type), float>, double, decltype(type)>;
        return scan_level(context, step,
                          level<T>(step, nullptr, fh_layout_count(&step.layouts[FH_ALONG])));
    });
}

} // namespace

const step_kernels reduce_step = {run_reduce, partials_bytes};
const step_kernels scan_step = {run_scan, partials_bytes};

} // namespace foothill
