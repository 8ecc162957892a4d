/* The kernels of fills, copies and the EXACT formulas: one operation on each element, in any
 * layout.
 *
 * An operation has a WIDTH, and maps a vector of one or more whole elements to another. */
#pragma once

#include "cuda/grid.cuh"

namespace foothill
{

/* Loads that a thread has in flight before its first store. */
constexpr int DEPTH = 4;

/* One run of vectors, with a few elements before and after it. */
template <class Operation> struct contiguous_kernel {
    Operation operation;
    char *to;
    const char *from;
    int64_t vectors;
    int head_bytes, tail_bytes;

    template <int N> FH_DEVICE vec<N> read(int64_t offset) const
    {
        return Operation::READS ? load<N>(from + offset) : vec<N>{};
    }

    FH_DEVICE void run(place here) const
    {
        vec<VECTOR> values[DEPTH];
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            if (here.item(i, DEPTH) < vectors)
                values[i] = read<VECTOR>(head_bytes + here.item(i, DEPTH) * VECTOR);
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            if (here.item(i, DEPTH) < vectors)
                store(to + head_bytes + here.item(i, DEPTH) * VECTOR, operation(values[i]));

        int64_t offset = here.thread * Operation::WIDTH;
        if (here.block == 0 && offset < head_bytes + tail_bytes) {
            offset += offset < head_bytes ? 0 : vectors * VECTOR;
            store(to + offset, operation(read<Operation::WIDTH>(offset)));
        }
    }
};

template <class Operation, int BYTES> struct strided_kernel {
    Operation operation;
    char *to;
    const char *from;
    bool aligned;
    offset_calculator<2> calculator;

    FH_DEVICE void run(place here) const
    {
        vec<BYTES> values[DEPTH] = {};
        int64_t offsets[DEPTH][2];
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            if (here.item(i, DEPTH) < calculator.count) {
                calculator.locate(here.item(i, DEPTH), offsets[i]);
                if (Operation::READS)
                    values[i] = load<BYTES>(from + offsets[i][1], aligned);
            }
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            if (here.item(i, DEPTH) < calculator.count)
                store(to + offsets[i][0], operation(values[i]), aligned);
    }
};

/* A block reads a tile along the input's fastest axis, and writes it along the output's, BYTES at
 * a time. */
template <class Operation, int BYTES> struct transposed_kernel {
    static constexpr int WIDTH = Operation::WIDTH, SIDE = WIDTH <= 4 ? 64 : 32;
    /* The elements of an access, and the accesses of a line of the tile and of a thread. */
    static constexpr int RUN = BYTES / WIDTH, RUNS = SIDE / RUN, PASSES = SIDE * RUNS / THREADS;
    struct elements {
        vec<WIDTH> of[RUN];
    };

    Operation operation;
    char *to;
    const char *from;
    int64_t dims[2];            /* the output's fastest axis, then the input's */
    int64_t stride_bytes[2][2]; /* of the output, then of the input */
    offset_calculator<2> tiles; /* starts with the same two axes */

    FH_DEVICE void run(place here) const
    {
        /* Padded by a bank, against conflicts when a column is read. */
        __shared__ vec<WIDTH> tile[SIDE][SIDE + (WIDTH < 4 ? 4 / WIDTH : 1)];
        int64_t rest = here.block;
        int64_t corner[] = {tiles.step(0, rest) * SIDE, tiles.step(1, rest) * SIDE};
        int64_t outer[2];
        tiles.locate(rest, outer, 2);
        int along = here.thread % RUNS * RUN;
        auto across = [&](int pass) { return here.thread / RUNS + pass * (THREADS / RUNS); };
        auto is_inside = [&](int x, int y) {
            return corner[0] + x < dims[0] && corner[1] + y < dims[1];
        };
        auto offset = [&](int operand, int x, int y) {
            return outer[operand] + (corner[0] + x) * stride_bytes[operand][0] +
                   (corner[1] + y) * stride_bytes[operand][1];
        };

        vec<BYTES> loaded[PASSES] = {};
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++)
            if (is_inside(across(pass), along))
                loaded[pass] = load<BYTES>(from + offset(1, across(pass), along));
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++)
#pragma unroll
            for (int i = 0; i < RUN; i++)
                tile[across(pass)][along + i] = bits_as<elements>(loaded[pass]).of[i];
        __syncthreads();
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) {
            elements column;
#pragma unroll
            for (int i = 0; i < RUN; i++)
                column.of[i] = tile[along + i][across(pass)];
            if (is_inside(along, across(pass)))
                store(to + offset(0, along, across(pass)), operation(bits_as<vec<BYTES>>(column)));
        }
    }
};

template <class Operation>
int run_transposed(const stream_context &context, Operation operation, char *to, const char *from,
                   fh_layout layout, int input_axis)
{
    constexpr int WIDTH = Operation::WIDTH, SIDE = transposed_kernel<Operation, WIDTH>::SIDE;
    auto &strides = layout.stride_bytes;
    std::swap(layout.dims[1], layout.dims[input_axis]);
    std::swap(strides[0][1], strides[0][input_axis]);
    std::swap(strides[1][1], strides[1][input_axis]);
    fh_layout tiles = layout;
    int64_t bits = 0;
    for (int axis = 0; axis < layout.rank; axis++)
        if (axis < 2) {
            tiles.dims[axis] = fh_divide_up(layout.dims[axis], SIDE);
            bits |= layout.dims[axis] * WIDTH | strides[!axis][axis];
        } else {
            bits |= strides[0][axis] | strides[1][axis];
        }
    auto run = [&](auto bytes) {
        return launch(context, fh_layout_count(&tiles),
                      transposed_kernel<Operation, bytes>{
                          operation,
                          to,
                          from,
                          {layout.dims[0], layout.dims[1]},
                          {{strides[0][0], strides[0][1]}, {strides[1][0], strides[1][1]}},
                          offset_calculator<2>(tiles)});
    };
    bool has_vectors = bits % VECTOR == 0 && strides[0][0] == WIDTH && strides[1][1] == WIDTH &&
                       is_aligned(to, VECTOR) && is_aligned(from, VECTOR);
    return has_vectors ? run(std::integral_constant<int, VECTOR>{})
                       : run(std::integral_constant<int, WIDTH>{});
}

/* Whether every row is whole vectors at aligned addresses. */
inline bool has_vector_rows(const fh_layout &layout, const char *to, const char *from, int width)
{
    int64_t bits = layout.dims[0] * width;
    for (int axis = 1; axis < layout.rank; axis++)
        bits |= layout.stride_bytes[0][axis] | layout.stride_bytes[1][axis];
    return bits % VECTOR == 0 && is_aligned(to, VECTOR) && is_aligned(from, VECTOR);
}

/* An operation that reads nothing is given its output as the input. */
template <class Operation>
int run_operation(const stream_context &context, Operation operation, char *to, const char *from,
                  fh_layout layout)
{
    constexpr int WIDTH = Operation::WIDTH;
    constexpr int LEAST_TRANSPOSED_SIDE = 16;
    bool aligned = is_aligned(to, WIDTH) && is_aligned(from, WIDTH);
    bool has_rows = layout.stride_bytes[0][0] == WIDTH && layout.stride_bytes[1][0] == WIDTH;
    auto to_boundary = [](const char *address) {
        return static_cast<int>(-reinterpret_cast<uintptr_t>(address) % VECTOR);
    };

    if (aligned && has_rows && layout.rank == 1 && to_boundary(to) == to_boundary(from)) {
        int64_t bytes = layout.dims[0] * WIDTH;
        int head = static_cast<int>(fh_min(bytes, to_boundary(to)));
        int64_t vectors = (bytes - head) / VECTOR;
        return launch(context, fh_max(1, blocks_for(vectors, DEPTH)),
                      contiguous_kernel<Operation>{operation, to, from, vectors, head,
                                                   static_cast<int>((bytes - head) % VECTOR)});
    }
    if (has_rows && has_vector_rows(layout, to, from, WIDTH)) {
        layout.dims[0] /= VECTOR / WIDTH;
        layout.stride_bytes[0][0] = layout.stride_bytes[1][0] = VECTOR;
        return launch(context, blocks_for(fh_layout_count(&layout), DEPTH),
                      strided_kernel<Operation, VECTOR>{operation, to, from, true,
                                                        offset_calculator<2>(layout)});
    }
    if constexpr (Operation::READS) {
        int input_axis = fh_fastest_axis(&layout, 1);
        if (aligned && input_axis != 0 &&
            fh_min(layout.dims[0], layout.dims[input_axis]) >= LEAST_TRANSPOSED_SIDE)
            return run_transposed(context, operation, to, from, layout, input_axis);
    }
    return launch(context, blocks_for(fh_layout_count(&layout), DEPTH),
                  strided_kernel<Operation, WIDTH>{operation, to, from, aligned,
                                                   offset_calculator<2>(layout)});
}

} // namespace foothill
