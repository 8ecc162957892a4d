/* Products on the tensor cores. A block copies tiles of FLOAT16 or BF16 to shared memory, and each
 * warp keeps its part of the result in fragments, of 16 rows and 8 columns. */
#pragma once

#include "cuda/packs.cuh"

namespace foothill
{

constexpr int TILE_THREADS = 128;

/* The calling thread's place in the block's warps, and that of its four numbers in a fragment. */
struct warp_place {
    int warp, lane;

    FH_DEVICE explicit warp_place(place here) : warp(here.thread / WARP), lane(here.thread % WARP)
    {
    }

    FH_DEVICE int row(int which) const
    {
        return lane / 4 + which / 2 * 8;
    }

    FH_DEVICE int column(int fragment, int which) const
    {
        return fragment * 8 + lane % 4 * 2 + which % 2;
    }
};

/* A row of a tensor in global memory, which may have any stride and lie at any address. */
struct strided_row {
    char *data; /* null for a row of zeros, or one that is not written */
    int64_t length, stride_bytes;

    FH_DEVICE bool has_vectors_at(int column, int width) const
    {
        return column + PACK <= length && stride_bytes == width && is_aligned(data, VECTOR);
    }

    /* Eight 16-bit numbers, with zeros past the end. */
    FH_DEVICE vec<VECTOR> halves_at(int column) const
    {
        if (data && has_vectors_at(column, 2))
            return load<VECTOR>(data + 2 * column);
        uint64_t low = 0, high = 0;
#pragma unroll 1
        for (int i = 0; data && i < PACK && column + i < length; i++) {
            uint64_t half = load<2>(data + (column + i) * stride_bytes, false).words[0];
            low |= i < 4 ? half << 16 * i : 0;
            high |= i < 4 ? 0 : half << 16 * (i - 4);
        }
        const uint64_t words[] = {low, high};
        return bits_as<vec<VECTOR>>(words);
    }
};

template <int ROWS, int COLUMNS> struct tile {
    /* A vector of padding puts the eight rows of a matrix in different banks. */
    static constexpr int PITCH = 2 * COLUMNS + VECTOR, BYTES = ROWS * PITCH;
    char *data;

    FH_DEVICE char *at(int row, int column) const
    {
        return data + row * PITCH + 2 * column;
    }

    /* The tile is ready after wait_for_tiles. */
    template <class Rows> FH_DEVICE void start_loading(place here, Rows row_at) const
    {
        constexpr int PACKS = COLUMNS / PACK;
        int column = here.thread % PACKS * PACK;
#pragma unroll 1
        for (int row = here.thread / PACKS; row < ROWS; row += TILE_THREADS / PACKS) {
            strided_row from = row_at(row);
            if (from.data && from.has_vectors_at(column, 2))
                copy_async<VECTOR>(at(row, column), from.data + 2 * column);
            else
                store(at(row, column), from.halves_at(column));
        }
    }

    /* The 16 x 16 square at a place, as the left operand of a product, or transposed. */
    template <bool TRANSPOSES>
    FH_DEVICE void left(uint32_t (&to)[4], int lane, int row, int column) const
    {
        load_matrices<TRANSPOSES>(
            to, TRANSPOSES ? at(row + lane % 8 + lane / 16 * 8, column + lane / 8 % 2 * 8)
                           : at(row + lane % 16, column + lane / 16 * 8));
    }

    /* The same as two right operands side by side. The instruction takes those by columns. */
    template <bool TRANSPOSES>
    FH_DEVICE void right(uint32_t (&to)[4], int lane, int row, int column) const
    {
        load_matrices<!TRANSPOSES>(
            to, TRANSPOSES ? at(row + lane % 8 + lane / 16 * 8, column + lane / 8 % 2 * 8)
                           : at(row + lane % 16, column + lane / 16 * 8));
    }
};

FH_DEVICE void wait_for_tiles()
{
    wait_for_copies();
    __syncthreads();
}

template <aclDataType DTYPE, int COUNT>
FH_DEVICE void multiply_pair(float (&sums)[COUNT][4], int first, const uint32_t (&left)[4],
                             const uint32_t (&right)[4])
{
    multiply_add<DTYPE>(sums[first], left, right[0], right[1]);
    multiply_add<DTYPE>(sums[first + 1], left, right[2], right[3]);
}

/* A block's results on their way from fragments to global memory, which takes whole vectors. */
template <int ROWS, int COLUMNS> struct result_tile {
    static constexpr int PITCH = 4 * (COLUMNS + PACK), BYTES = ROWS * PITCH;
    char *data;

    template <int COUNT>
    FH_DEVICE void put(warp_place me, int row, int column, const float (&sums)[COUNT][4]) const
    {
#pragma unroll
        for (int n = 0; n < COUNT; n++)
#pragma unroll
            for (int i = 0; i < 4; i += 2)
                store(data + (row + me.row(i)) * PITCH + 4 * (column + me.column(n, i)),
                      vec<8>{{fh_float_bits(sums[n][i]), fh_float_bits(sums[n][i + 1])}});
    }

    /* After a barrier. */
    template <class Rows> FH_DEVICE void write(place here, aclDataType dtype, Rows row_at) const
    {
        constexpr int PACKS = COLUMNS / PACK;
        int column = here.thread % PACKS * PACK, width = dtype == ACL_FLOAT ? 4 : 2;
#pragma unroll 1
        for (int row = here.thread / PACKS; row < ROWS; row += TILE_THREADS / PACKS) {
            strided_row to = row_at(row);
            const char *from = data + row * PITCH + 4 * column;
            if (to.data && to.has_vectors_at(column, width)) {
                float x[PACK];
                widen(ACL_FLOAT, load_pack(ACL_FLOAT, from), x);
                store_pack(dtype, to.data + column * width, narrowed(dtype, x));
                continue;
            }
#pragma unroll 1
            for (int i = 0; to.data && i < PACK && column + i < to.length; i++)
                write_float(dtype, to.data + (column + i) * to.stride_bytes,
                            bits_as<float>(load<4>(from + 4 * i)));
        }
    }
};

/* Calls `function` with FLOAT16 or BF16 as a constant. */
template <class Function> int with_half_dtype(aclDataType dtype, Function function)
{
    return dtype == ACL_BF16 ? function(std::integral_constant<aclDataType, ACL_BF16>{})
                             : function(std::integral_constant<aclDataType, ACL_FLOAT16>{});
}

} // namespace foothill
