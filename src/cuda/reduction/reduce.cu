/* Reductions. A team of up to 32 threads takes a segment of a line: its members take the packs in
 * turn, and their results meet in a tree. The next level reduces the segments' results likewise.
 * That order depends on the line's length alone, whichever way the elements are read. */
#include "cuda/packs.cuh"
#include "cuda/reduction/levels.h"
#include "cuda/teams.cuh"

namespace foothill
{
namespace
{

constexpr int SEGMENT = 4096;

/* A reducer makes an item from each element, combines two of them, and gives a number from one. */
template <class T> struct adding {
    using element = T;
    using item = T;
    fh_reducer reducer;

    FH_DEVICE item item_of(T x, int64_t) const
    {
        if constexpr (std::is_floating_point_v<T>)
            return reducer == FH_SQUARES ? x * x : reducer == FH_NANSUM && FH_IS_NAN(x) ? 0 : x;
        else
            return x;
    }

    FH_DEVICE item combine(item a, item b) const
    {
        return a + b;
    }

    FH_DEVICE fh_number result(item total, int64_t count) const
    {
        if (reducer == FH_MEAN)
            total /=
                static_cast<std::conditional_t<std::is_same_v<T, fh_complex>, double, T>>(count);
        return number_from(total);
    }
};

template <class T> struct multiplying : adding<T> {
    FH_DEVICE T combine(T a, T b) const
    {
        if constexpr (std::is_same_v<T, fh_complex>)
            return fh_plain_product(a, b);
        else
            return a * b;
    }
};

template <class T> struct choosing : adding<T> {
    FH_DEVICE T combine(T a, T b) const
    {
        return this->reducer == FH_MAX ? FH_GREATER(a, b) : FH_LESSER(a, b);
    }
};

template <class T> struct locating {
    using element = T;
    struct item {
        T value;
        int64_t position;
    };
    fh_reducer reducer;

    FH_DEVICE item item_of(T x, int64_t position) const
    {
        return {x, position};
    }

    FH_DEVICE item combine(item a, item b) const
    {
        bool is_tie = a.value == b.value || (FH_IS_NAN(a.value) && FH_IS_NAN(b.value));
        bool is_better =
            FH_IS_NAN(b.value) || (reducer == FH_ARGMAX ? b.value > a.value : b.value < a.value);
        return (is_tie ? b.position < a.position : is_better) ? b : a;
    }

    FH_DEVICE fh_number result(item best, int64_t) const
    {
        return fh_signed_number(best.position);
    }
};

/* A pack lies along one line, or across eight of them, which the thread then reduces together. */
enum reading { BY_ELEMENTS, PACKS_ALONG, PACKS_ACROSS };

/* Packs that a thread has in flight along a line. */
constexpr int DEPTH = 4;

template <class Reducer, reading READING> struct reduce_kernel {
    using item = typename Reducer::item;
    static constexpr int BLOCK_THREADS = THREADS, LINES = READING == PACKS_ACROSS ? PACK : 1;
    struct items {
        item of[LINES];
    };

    Reducer reducer;
    aclDataType dtype;
    typed_memory in, out;
    offset_calculator<2> outer, along;
    item *from, *to; /* null for the step's own input and output */
    int64_t length, segments;
    teams team;
    fh_divisor divisor;

    reduce_kernel(const fh_step &step, item *source, int64_t count, bool goes_across)
        : reducer{step.reduction.reducer}, dtype(step.reduction.dtype), in(*fh_step_input(&step)),
          out(*fh_step_output(&step)), outer(step.layouts[FH_OUTER]), along(step.layouts[FH_ALONG]),
          from(source), to(count <= SEGMENT ? nullptr
                           : source         ? source + count * outer.count
                                    : reinterpret_cast<item *>(aligned_scratch(step.scratch))),
          length(count), segments(fh_divide_up(count, SEGMENT)),
          team(fh_min(WARP, fh_divide_up(count, PACK)), goes_across),
          divisor(fh_make_divisor(goes_across ? outer.count / LINES : segments))
    {
    }

    FH_DEVICE item &at(item *results, int64_t count, int64_t line, int64_t position) const
    {
        return results[team.goes_across ? position * outer.count + line : line * count + position];
    }

    FH_DEVICE items combine(items a, const items &b) const
    {
#pragma unroll
        for (int i = 0; i < LINES; i++)
            a.of[i] = reducer.combine(a.of[i], b.of[i]);
        return a;
    }

    /* Of `count` elements from `position` on, in a line that starts at the offset `start`. */
    FH_DEVICE items reduce_elements(int64_t line, int64_t start, int64_t position, int count) const
    {
        items total = {};
        if constexpr (READING == PACKS_ACROSS) {
            pack packs[PACK] = {};
#pragma unroll
            for (int i = 0; i < PACK; i++)
                if (i < count)
                    packs[i] =
                        load_pack(in.dtype, in.data + start + along.offset_of(1, position + i));
#pragma unroll
            for (int i = 0; i < PACK; i++) {
                items next;
                widen(in.dtype, packs[i], next.of);
#pragma unroll
                for (item &each : next.of)
                    each = reducer.item_of(each, 0);
                if (i < count)
                    total = i == 0 ? next : combine(total, next);
            }
        } else {
#pragma unroll 1
            for (int64_t i = position; i < position + count; i++) {
                items next = {{from ? at(from, length, line, i)
                                    : reducer.item_of(as<typename Reducer::element>(in.read(
                                                          start + along.offset_of(1, i), dtype)),
                                                      i)}};
                total = i == position ? next : combine(total, next);
            }
        }
        return total;
    }

    FH_DEVICE items reduce_pack(const pack &value, int64_t position) const
    {
        float x[PACK];
        widen(in.dtype, value, x);
        item total = reducer.item_of(x[0], position);
#pragma unroll
        for (int i = 1; i < PACK; i++)
            total = reducer.combine(total, reducer.item_of(x[i], position + i));
        return {{total}};
    }

    /* A member's share of the `count` elements of a segment that begins at `first`. */
    FH_DEVICE items reduce_share(int64_t line, int64_t first, int count, int member) const
    {
        int64_t start = outer.offset_of(1, line);
        int own = member * PACK, stride = team.size() * PACK, next = own;
        items total = {};
        auto add = [&](const items &part) { total = next == own ? part : combine(total, part); };
        if constexpr (READING == PACKS_ALONG)
            while (next + PACK <= count) {
                pack packs[DEPTH] = {};
#pragma unroll
                for (int i = 0; i < DEPTH; i++)
                    if (next + i * stride + PACK <= count)
                        packs[i] =
                            load_pack(in.dtype, in.data + start +
                                                    along.offset_of(1, first + next + i * stride));
#pragma unroll
                for (int i = 0; i < DEPTH; i++)
                    if (next + PACK <= count) {
                        add(reduce_pack(packs[i], first + next));
                        next += stride;
                    }
            }
        for (; next < count; next += stride)
            add(reduce_elements(line, start, first + next,
                                static_cast<int>(fh_min(PACK, count - next))));
        return total;
    }

    FH_DEVICE void run(place here) const
    {
        int64_t number = team.number(here), groups = outer.count / LINES;
        int64_t slow = static_cast<int64_t>(fh_divide_wide(number, divisor));
        int64_t fast = number - slow * (team.goes_across ? groups : segments);
        int64_t line = (team.goes_across ? fast : slow) * LINES,
                segment = team.goes_across ? slow : fast;
        int count = number < groups * segments
                        ? static_cast<int>(fh_min(SEGMENT, length - segment * SEGMENT))
                        : 0;
        int member = team.member(here);

        items total = reduce_share(line, segment * SEGMENT, count, member);
        for (int bit = 1; bit < team.size(); bit *= 2) {
            items other = team.from_member(total, bit);
            if ((member + bit) * PACK < count)
                total = combine(total, other);
        }
        if (member != 0 || count == 0)
            return;
#pragma unroll 1
        for (int i = 0; i < LINES; i++) {
            item own = pick(total.of, i);
            if (to)
                at(to, segments, line + i, segment) = own;
            else
                out.write(outer.offset_of(0, line + i), reducer.result(own, along.count),
                          reducer.reducer >= FH_ARGMAX ? ACL_INT64 : dtype);
        }
    }
};

template <class Reducer, reading READING>
int run_levels(const stream_context &context, const fh_step &step, bool goes_across,
               typename Reducer::item *source, int64_t count)
{
    reduce_kernel<Reducer, READING> kernel(step, source, count, goes_across);
    FH_TRY(launch(context,
                  kernel.team.blocks_for(kernel.outer.count / kernel.LINES * kernel.segments),
                  kernel));
    return kernel.to ? run_levels<Reducer, BY_ELEMENTS>(context, step, goes_across, kernel.to,
                                                        kernel.segments)
                     : 0;
}

template <class Reducer> int reduce_by(const stream_context &context, const fh_step &step)
{
    const fh_layout &outer = step.layouts[FH_OUTER], &along = step.layouts[FH_ALONG];
    const fh_view &in = *fh_step_input(&step);
    int64_t count = fh_layout_count(&along);
    bool goes_across = outer.dims[0] >= PACK && outer.stride_bytes[1][0] < along.stride_bytes[1][0];
    bool is_exact = fh_dtype_in(in.dtype, FH_FLT) &&
                    (step.reduction.dtype == in.dtype || step.reduction.dtype == ACL_FLOAT);
    if constexpr (std::is_same_v<typename Reducer::element, float>)
        if (is_exact && has_packs(in, along, 1) && keeps_alignment(outer, 1, 0, VECTOR))
            return run_levels<Reducer, PACKS_ALONG>(context, step, false, nullptr, count);
    if constexpr (std::is_same_v<typename Reducer::item, float>)
        if (is_exact && outer.dims[0] % PACK == 0 && has_packs(in, outer, 1) &&
            keeps_alignment(along, 1, 0, VECTOR))
            return run_levels<Reducer, PACKS_ACROSS>(context, step, true, nullptr, count);
    return run_levels<Reducer, BY_ELEMENTS>(context, step, goes_across, nullptr, count);
}

int run_reduce(const stream_context &context, const fh_step &step)
{
    fh_reducer reducer = step.reduction.reducer;
    return with_computing_type(step.reduction.dtype, [&](auto type) {
        using T = decltype(type);
        if constexpr (!std::is_same_v<T, fh_complex>) {
            if (reducer >= FH_ARGMAX)
                return reduce_by<locating<T>>(context, step);
            if (reducer == FH_MAX || reducer == FH_MIN)
                return reduce_by<choosing<T>>(context, step);
        }
        return reducer == FH_PRODUCT ? reduce_by<multiplying<T>>(context, step)
                                     : reduce_by<adding<T>>(context, step);
    });
}

int results_bytes(const fh_step &step, int64_t *bytes)
{
    *bytes = scratch_for_levels(step, SEGMENT,
                                std::max(sizeof(fh_complex), sizeof(locating<double>::item)));
    return 0;
}

} // namespace

const step_kernels reduce_step = {run_reduce, results_bytes};

} // namespace foothill
