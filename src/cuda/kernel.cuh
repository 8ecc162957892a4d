/* What kernels are made of. A kernel is a struct of its arguments, with `void run(place) const`. */
#pragma once

#include <type_traits>

#include "cuda/stream_context.h"

#define FH_DEVICE __device__ __forceinline__

namespace foothill
{

constexpr int THREADS = 256, WARP = 32;
constexpr unsigned ALL_LANES = ~0U;
/* The bytes of the widest access. */
constexpr int VECTOR = 16;
/* For a block, on the supported cards that have least. */
constexpr int MOST_SHARED_BYTES = 99 << 10;

struct place {
    int64_t block;
    int thread;

    /* One of a thread's `count` items. Neighbouring threads get neighbours, so accesses
     * coalesce. */
    FH_DEVICE int64_t item(int which = 0, int count = 1) const
    {
        return (block * count + which) * THREADS + thread;
    }
};

inline int64_t blocks_for(int64_t items, int per_thread = 1)
{
    return fh_divide_up(items, int64_t{THREADS} * per_thread);
}

/* Bytes that move in one access. */
template <int BYTES> struct alignas(BYTES) vec {
    using word =
        std::conditional_t<BYTES == 1, uint8_t, std::conditional_t<BYTES == 2, uint16_t, uint32_t>>;
    word words[BYTES / sizeof(word)];
};

/* A GPU faults on a misaligned access, and a tensor may lie at any address. */
template <int BYTES> FH_DEVICE vec<BYTES> load(const char *from, bool is_aligned = true)
{
    if (is_aligned)
        return *reinterpret_cast<const vec<BYTES> *>(from);
    vec<BYTES> value = {};
    constexpr int WORD = sizeof value.words[0];
#pragma unroll
    for (int i = 0; i < BYTES; i++)
        value.words[i / WORD] |= uint32_t{static_cast<uint8_t>(from[i])} << 8 * (i % WORD);
    return value;
}

template <int BYTES> FH_DEVICE void store(char *to, vec<BYTES> value, bool is_aligned = true)
{
    constexpr int WORD = sizeof value.words[0];
    if (is_aligned) {
        *reinterpret_cast<vec<BYTES> *>(to) = value;
        return;
    }
#pragma unroll
    for (int i = 0; i < BYTES; i++)
        to[i] = static_cast<char>(value.words[i / WORD] >> 8 * (i % WORD));
}

/* The first bytes of `from`, and zeros if there are too few. */
template <class To, class From> FH_DEVICE To bits_as(const From &from)
{
    To to = {};
    memcpy(static_cast<void *>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

/* An index that is no constant would move an array out of the GPU's registers. */
template <class T, int N> FH_DEVICE T pick(const T (&items)[N], int index)
{
    T item = items[0];
#pragma unroll
    for (int i = 1; i < N; i++)
        item = index == i ? items[i] : item;
    return item;
}

/* To a power of two. */
FH_ELEMENT bool is_aligned(const void *address, int64_t bytes)
{
    return (reinterpret_cast<uintptr_t>(address) & (bytes - 1)) == 0;
}

inline bool is_aligned(const fh_view &view)
{
    return is_aligned(fh_view_data(&view), view.width);
}

/* Whether an operand moves by multiples of `bytes` along each axis from `first_axis` on. */
inline bool keeps_alignment(const fh_layout &layout, int operand, int first_axis, int bytes)
{
    for (int axis = first_axis; axis < layout.rank; axis++)
        if (layout.dims[axis] > 1 && layout.stride_bytes[operand][axis] % bytes != 0)
            return false;
    return true;
}

/* Calls `function` with the width as a constant. */
template <class Function> int with_width(int width, Function function)
{
    switch (width) {
    case 1:
        return function(std::integral_constant<int, 1>{});
    case 2:
        return function(std::integral_constant<int, 2>{});
    case 4:
        return function(std::integral_constant<int, 4>{});
    case 8:
        return function(std::integral_constant<int, 8>{});
    default:
        return function(std::integral_constant<int, 16>{});
    }
}

/* From a position in a layout to an offset in each of its operands, with no division. */
template <int OPERANDS> struct offset_calculator {
    int rank;
    int64_t count;
    int64_t dims[FH_MAX_RANK];
    int64_t stride_bytes[OPERANDS][FH_MAX_RANK];
    fh_divisor divisors[FH_MAX_RANK];

    offset_calculator() = default;

    explicit offset_calculator(const fh_layout &layout, int used = OPERANDS)
        : rank(layout.rank), count(fh_layout_count(&layout))
    {
        for (int axis = 0; axis < rank; axis++) {
            dims[axis] = layout.dims[axis];
            if (axis < rank - 1)
                divisors[axis] = fh_make_divisor(fh_max(dims[axis], 1));
            for (int i = 0; i < OPERANDS; i++)
                stride_bytes[i][axis] = i < used ? layout.stride_bytes[i][axis] : 0;
        }
    }

    /* Takes the coordinate along `axis` out of `position`. */
    FH_DEVICE int64_t step(int axis, int64_t &position) const
    {
        int64_t outer = 0;
        if (axis < rank - 1)
            outer = count <= INT32_MAX
                        ? fh_divide_narrow(static_cast<uint32_t>(position), divisors[axis])
                        : static_cast<int64_t>(fh_divide_wide(position, divisors[axis]));
        int64_t coordinate = position - outer * dims[axis];
        position = outer;
        return coordinate;
    }

    FH_DEVICE int64_t offset_of(int operand, int64_t position) const
    {
        int64_t offset = 0;
#pragma unroll 1
        for (int axis = 0; axis < rank; axis++)
            offset += step(axis, position) * stride_bytes[operand][axis];
        return offset;
    }

    FH_DEVICE void locate(int64_t position, int64_t (&offsets)[OPERANDS], int first_axis = 0) const
    {
#pragma unroll
        for (int i = 0; i < OPERANDS; i++)
            offsets[i] = 0;
#pragma unroll 1
        for (int axis = first_axis; axis < rank; axis++) {
            int64_t coordinate = step(axis, position);
#pragma unroll
            for (int i = 0; i < OPERANDS; i++)
                offsets[i] += coordinate * stride_bytes[i][axis];
        }
    }
};

/* A tensor whose elements are named by their position in a layout of its own. */
struct flat_view {
    char *data;
    int width;
    bool aligned;
    offset_calculator<1> calculator;

    flat_view(const fh_view &view, const fh_layout &layout)
        : data(fh_view_data(&view)), width(view.width), aligned(is_aligned(view)),
          calculator(layout)
    {
    }

    FH_DEVICE char *at(int64_t position) const
    {
        int64_t offset[1];
        calculator.locate(position, offset);
        return data + offset[0];
    }

    template <int WIDTH> FH_DEVICE vec<WIDTH> read(int64_t position) const
    {
        return load<WIDTH>(at(position), aligned);
    }

    FH_DEVICE int64_t read_index(int64_t position) const
    {
        return width == 4 ? bits_as<int32_t>(read<4>(position))
                          : bits_as<int64_t>(read<8>(position));
    }
};

/*
 * The error predicate makes a kernel do nothing: after a stop on an earlier fault, a fault in an
 * earlier step of its launch, or a bad index of its own step. Most kernels can meet none of these,
 * and read no state.
 */
struct error_predicate {
    const stream_state *state;
    uint64_t launch;
    bool if_stopped, if_failed, if_bad;

    explicit error_predicate(const stream_context &context)
        : state(context.state), launch(context.launch), if_stopped(context.stops_on_fault),
          if_failed(context.follows_fault_check), if_bad(context.is_guarded)
    {
    }

    FH_DEVICE bool is_closed() const
    {
        return (if_stopped && state->is_stopped) || (if_failed && state->failed_launch == launch) ||
               (if_bad && state->first_bad != NO_POSITION);
    }
};

/* For one thread, while no other of its stream runs. */
FH_DEVICE void post_fault(const stream_context &context, const fh_fault &fault)
{
    error_ring &errors = *context.errors;
    unsigned written = errors.written;
    if (written - acquire_count(errors.read) < error_ring::SIZE) {
        errors.faults[written % error_ring::SIZE] = fault;
        release_count(errors.written, written + 1);
    }
    context.state->failed_launch = context.launch;
    if (context.stops_on_fault)
        context.state->is_stopped = 1;
}

} // namespace foothill
