/* What the kernels of attention and its gradient share. The query heads of one key head are folded
 * into the rows, so that they share its tiles: folded row r is row r / heads of head r % heads. */
#pragma once

#include <cfloat>

#include "cuda/tiles.cuh"

extern "C" {
#include "plan/attention.h"
}

namespace foothill
{

/* A block has this many rows of its result, 16 for each warp. */
constexpr int BLOCK_ROWS = 64, MOST_HEAD_SIZE = 128, MOST_LENGTH = 1 << 29;

bool suits_tensor_cores(const fh_step &step);

/* For a paged cache that does not, which the decomposition would have to copy. */
int run_plain_attention(const stream_context &context, const fh_step &step);

FH_DEVICE float exp_of(float x)
{
    return exp2f(x * static_cast<float>(M_LOG2E));
}

/* One key head of one sequence. */
struct head_place {
    int64_t batch, group;
    int rows, keys, before, after; /* as in fh_sequence */

    FH_DEVICE bool sees(int row, int key) const
    {
        return row < rows && key < keys && key - row >= -before && key - row <= after;
    }
};

struct attention_problem {
    fh_attention attention;
    fh_attention_rows own;
    fh_head_rows dropout;
    int heads, folded_rows, key_size, value_size;
    int64_t groups, head_count;
    fh_divisor by_heads, by_block_size;
    float inverse_keep;
    bool is_plain; /* only the band hides keys, and nothing is added to the scores */

    explicit attention_problem(const fh_step &step)
        : attention(step.attention), own(fh_attention_rows_of(&step)),
          dropout(fh_head_rows_of(&step, attention.dropout_mask, attention.dropout_mask)),
          heads(size_of(step, 0, FH_HEAD_AXIS)), folded_rows(heads * size_of(step, 0, FH_ROW_AXIS)),
          key_size(size_of(step, FH_KEY, FH_COLUMN_AXIS)),
          value_size(size_of(step, FH_VALUE, FH_COLUMN_AXIS)),
          groups(fh_step_output(&step)->dims[FH_KEY_HEAD_AXIS]),
          head_count(groups * fh_step_output(&step)->dims[FH_BATCH_AXIS]),
          by_heads(fh_make_divisor(heads)),
          by_block_size(fh_make_divisor(fh_max(own.block_size, 1))),
          inverse_keep(attention.dropout_mask ? static_cast<float>(1 / attention.keep_probability)
                                              : 1),
          is_plain(!attention.bias && !attention.mask && !attention.dropout_mask)
    {
    }

    static int size_of(const fh_step &step, int operand, int axis)
    {
        return static_cast<int>(step.operands[operand].view.dims[axis]);
    }

    /* Calls `function` with the dtype and the tiles' width as constants. */
    template <class Function> int with_constants(Function function) const
    {
        return with_half_dtype(own.query.dtype, [&](auto dtype) {
            return std::max(key_size, value_size) <= 64
                       ? function(dtype, std::integral_constant<int, 64>{})
                       : function(dtype, std::integral_constant<int, MOST_HEAD_SIZE>{});
        });
    }

    FH_DEVICE head_place head_at(int64_t number) const
    {
        auto clamped = [](int64_t x) {
            return static_cast<int>(fh_max(-2L * MOST_LENGTH, fh_min(x, 2L * MOST_LENGTH)));
        };
        fh_sequence sequence = fh_sequence_at(&attention, &own, number / groups);
        return {number / groups,        number % groups,          clamped(sequence.rows),
                clamped(sequence.keys), clamped(sequence.before), clamped(sequence.after)};
    }

    FH_DEVICE int row_of(int folded) const
    {
        return static_cast<int>(fh_divide_narrow(folded, by_heads));
    }

    FH_DEVICE fh_row_place place_of(const head_place &head, int folded) const
    {
        return {head.batch, head.group, folded - row_of(folded) * heads, row_of(folded)};
    }

    /* The keys that any of a block's rows sees. */
    FH_DEVICE fh_range band_of(const head_place &head, int first) const
    {
        return fh_band_of({head.rows, head.keys, head.before, head.after}, row_of(first),
                          fh_min(row_of(first + BLOCK_ROWS - 1), head.rows - 1));
    }

    /* Whether every score of a rectangle is just its scaled product. */
    FH_DEVICE bool is_clear(const head_place &head, int folded, int row_count, int key,
                            int key_count) const
    {
        return is_plain && head.sees(row_of(folded), key + key_count - 1) &&
               head.sees(row_of(folded + row_count - 1), key);
    }

    FH_DEVICE strided_row query_row(const fh_head_rows &rows, int length, const head_place &head,
                                    int folded, int row_count) const
    {
        return {row_of(folded) < row_count ? fh_row_at(&rows, place_of(head, folded)) : nullptr,
                length, rows.strides[FH_COLUMN_AXIS]};
    }

    /* Keys outside the band are zeros, since a cache may hold anything there. */
    FH_DEVICE strided_row key_row(const fh_head_rows &rows, int length, const head_place &head,
                                  int key, fh_range band) const
    {
        if (key < band.begin || key >= band.end)
            return {};
        fh_row_place at = {head.batch, head.group, 0, key};
        if (own.block_table.data) {
            int64_t block = fh_divide_narrow(key, by_block_size);
            at.batch = fh_table_entry(&own.block_table, head.batch, block);
            at.row -= block * own.block_size;
        }
        return {fh_row_at(&rows, at), length, rows.strides[FH_COLUMN_AXIS]};
    }

    static FH_DEVICE const char *entry(const fh_head_rows &rows, fh_row_place at, int key)
    {
        return fh_row_at(&rows, at) + key * rows.strides[FH_COLUMN_AXIS];
    }

    FH_DEVICE float score(float product, const head_place &head, int folded, int key) const
    {
        if (!head.sees(row_of(folded), key))
            return -INFINITY;
        fh_row_place at = place_of(head, folded);
        float offset = own.bias.data ? read_float(own.bias.dtype, entry(own.bias, at, key)) *
                                           attention.bias_scale
                                     : 0;
        bool is_hidden = offset == -INFINITY || (own.mask.data && *entry(own.mask, at, key));
        return is_hidden ? -INFINITY : fmaf(product, attention.scale, offset);
    }

    /* What dropout multiplies a weight by. */
    FH_DEVICE float keeping(const head_place &head, int folded, int key) const
    {
        return head.sees(row_of(folded), key) && *entry(dropout, place_of(head, folded), key)
                   ? inverse_keep
                   : 0;
    }
};

/* sums += the warp's 16 rows of A, times the transpose of B. */
template <aclDataType DTYPE, int ROWS, int WIDTH>
FH_DEVICE void add_dot_products(float (&sums)[ROWS / 8][4], warp_place me,
                                tile<BLOCK_ROWS, WIDTH> a, tile<ROWS, WIDTH> b)
{
#pragma unroll
    for (int k = 0; k < WIDTH; k += 16) {
        uint32_t left[4], right[4];
        a.template left<false>(left, me.lane, 16 * me.warp, k);
#pragma unroll
        for (int n = 0; n < ROWS / 8; n += 2) {
            b.template right<true>(right, me.lane, 8 * n, k);
            multiply_pair<DTYPE>(sums, n, left, right);
        }
    }
}

/* sums += weights B. Two fragments of a result lie in a warp just as one left operand does.
 * Attention is defined in FLOAT, so each weight goes in as two terms: itself rounded, and the rest.
 */
template <aclDataType DTYPE, int ROWS, int WIDTH>
FH_DEVICE void add_weighted_rows(float (&sums)[WIDTH / 8][4], warp_place me,
                                 const float (&weights)[ROWS / 8][4], tile<ROWS, WIDTH> b)
{
#pragma unroll
    for (int k = 0; k < ROWS / 8; k += 2) {
        uint32_t rounded[4], rest[4], right[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            float low = weights[k + i / 2][i % 2 * 2], high = weights[k + i / 2][i % 2 * 2 + 1];
            rounded[i] = rounded_pair<DTYPE>(low, high);
            rest[i] = rounded_pair<DTYPE>(low - half_of<DTYPE>(rounded[i], 0),
                                          high - half_of<DTYPE>(rounded[i], 1));
        }
#pragma unroll
        for (int n = 0; n < WIDTH / 8; n += 2) {
            b.template right<false>(right, me.lane, 8 * k, 8 * n);
            multiply_pair<DTYPE>(sums, n, rounded, right);
            multiply_pair<DTYPE>(sums, n, rest, right);
        }
    }
}

template <int COUNT, class Visit> FH_DEVICE void for_each_number(Visit visit)
{
#pragma unroll
    for (int n = 0; n < COUNT; n++)
#pragma unroll
        for (int i = 0; i < 4; i++)
            visit(n, i);
}

/* Through the shared memory of the tiles, which are finished with. */
template <int COUNT, class Rows>
FH_DEVICE void write_rows(place here, const float (&sums)[COUNT][4], aclDataType dtype, Rows row_at)
{
    result_tile<BLOCK_ROWS, 8 *COUNT> results = {dynamic_shared_memory()};
    warp_place me(here);
    wait_for_tiles();
    results.put(me, 16 * me.warp, 0, sums);
    __syncthreads();
    results.write(here, dtype, row_at);
}

} // namespace foothill
