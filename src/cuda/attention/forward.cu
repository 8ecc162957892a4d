/* Attention on the tensor cores, as in FlashAttention-2. Tiles of keys start at multiples of their
 * size, so a row has the same bits in any batch. */
#include "cuda/attention/problem.cuh"

namespace foothill
{
namespace
{

template <aclDataType DTYPE, int WIDTH> struct attention_kernel : attention_problem {
    static constexpr int BLOCK_THREADS = TILE_THREADS, KEYS = 64;
    using rows = tile<BLOCK_ROWS, WIDTH>;
    static constexpr int SHARED_BYTES = 3 * rows::BYTES;
    static_assert(KEYS == BLOCK_ROWS && result_tile<BLOCK_ROWS, WIDTH>::BYTES <= SHARED_BYTES,
                  "the tiles fit");

    /* The online softmax of a thread's two rows. Four neighbouring lanes share each. */
    struct running {
        float out[WIDTH / 8][4], most[2], sum[2];

        /* Turns scores into weights. */
        FH_DEVICE void weigh(float (&x)[KEYS / 8][4])
        {
            float next[] = {most[0], most[1]}, shrink[2];
            for_each_number<KEYS / 8>(
                [&](int n, int i) { next[i / 2] = fmaxf(next[i / 2], x[n][i]); });
#pragma unroll
            for (int r = 0; r < 2; r++) {
                next[r] = fmaxf(next[r], __shfl_xor_sync(ALL_LANES, next[r], 1));
                next[r] = fmaxf(next[r], __shfl_xor_sync(ALL_LANES, next[r], 2));
                shrink[r] = exp_of(most[r] - next[r]);
                most[r] = next[r];
                sum[r] *= shrink[r];
            }
            for_each_number<KEYS / 8>(
                [&](int n, int i) { sum[i / 2] += x[n][i] = exp_of(x[n][i] - most[i / 2]); });
            for_each_number<WIDTH / 8>([&](int n, int i) { out[n][i] *= shrink[i / 2]; });
        }

        FH_DEVICE void finish()
        {
            float inverse[2];
#pragma unroll
            for (int r = 0; r < 2; r++) {
                sum[r] += __shfl_xor_sync(ALL_LANES, sum[r], 1);
                sum[r] += __shfl_xor_sync(ALL_LANES, sum[r], 2);
                inverse[r] = 1 / sum[r];
            }
            for_each_number<WIDTH / 8>([&](int n, int i) {
                out[n][i] = sum[i / 2] == 0 ? 0 : out[n][i] * inverse[i / 2];
            });
        }
    };

    FH_DEVICE void make_weights(float (&x)[KEYS / 8][4], running &state, warp_place me,
                                const head_place &head, int first, int key) const
    {
        if (is_clear(head, first, 16, key, KEYS))
            for_each_number<KEYS / 8>(
                [&](int n, int i) { x[n][i] = fmaf(x[n][i], attention.scale, 0); });
        else
            for_each_number<KEYS / 8>([&](int n, int i) {
                x[n][i] = score(x[n][i], head, first + me.row(i), key + me.column(n, i));
            });
        state.weigh(x);
        if (dropout.data)
            for_each_number<KEYS / 8>([&](int n, int i) {
                x[n][i] *= keeping(head, first + me.row(i), key + me.column(n, i));
            });
    }

    FH_DEVICE void write_statistics(const running &state, warp_place me, const head_place &head,
                                    int first) const
    {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            int folded = first + me.row(2 * r);
            if (me.lane % 4 == 0 && folded < folded_rows && own.row_max.data)
                write_float(own.row_max.dtype, fh_row_at(&own.row_max, place_of(head, folded)),
                            state.most[r]);
            if (me.lane % 4 == 0 && folded < folded_rows && own.sum.data)
                write_float(own.sum.dtype, fh_row_at(&own.sum, place_of(head, folded)),
                            state.sum[r]);
        }
    }

    FH_DEVICE void run(place here) const
    {
        /* The last rows come first, since under a causal mask they take longest. */
        int64_t tiles = fh_divide_up(folded_rows, BLOCK_ROWS);
        head_place head = head_at(here.block / tiles);
        warp_place me(here);
        int first = static_cast<int>(tiles - 1 - here.block % tiles) * BLOCK_ROWS,
            own_first = first + 16 * me.warp;
        bool has_rows = row_of(own_first) < head.rows;
        fh_range band = band_of(head, first);
        char *memory = dynamic_shared_memory();
        rows queries = {memory}, keys = {memory + rows::BYTES}, values = {memory + 2 * rows::BYTES};
        auto load_keys = [&](int key) {
            if (key < band.end)
                keys.start_loading(
                    here, [&](int i) { return key_row(own.key, key_size, head, key + i, band); });
        };

        int key = static_cast<int>(band.begin) / KEYS * KEYS;
        running state = {{}, {-FLT_MAX, -FLT_MAX}, {}};
        queries.start_loading(here, [&](int i) {
            return query_row(own.query, key_size, head, first + i, head.rows);
        });
        for (load_keys(key); key < band.end; key += KEYS) {
            float x[KEYS / 8][4] = {};
            wait_for_tiles();
            values.start_loading(
                here, [&](int i) { return key_row(own.value, value_size, head, key + i, band); });
            if (has_rows)
                add_dot_products<DTYPE>(x, me, queries, keys);
            wait_for_tiles();
            load_keys(key + KEYS);
            if (has_rows) {
                make_weights(x, state, me, head, own_first, key);
                add_weighted_rows<DTYPE>(state.out, me, x, values);
            }
        }
        state.finish();
        write_statistics(state, me, head, own_first);
        write_rows(here, state.out, own.out.dtype, [&](int i) {
            return query_row(own.out, value_size, head, first + i, row_of(folded_rows));
        });
    }
};

bool takes_attention(const fh_step *step)
{
    const fh_attention &own = step->attention;
    return suits_tensor_cores(*step) || (own.block_table && !own.dropout_mask && !own.key_tail);
}

int run_attention(const stream_context &context, const fh_step &step)
{
    if (!suits_tensor_cores(step))
        return run_plain_attention(context, step);
    attention_problem problem(step);
    return problem.with_constants([&](auto dtype, auto width) {
        using kernel = attention_kernel<dtype, width>;
        return launch(context, problem.head_count * fh_divide_up(problem.folded_rows, BLOCK_ROWS),
                      kernel{problem}, kernel::SHARED_BYTES);
    });
}

} // namespace

bool suits_tensor_cores(const fh_step &step)
{
    const fh_view &query = step.operands[FH_QUERY].view, &key = step.operands[FH_KEY].view,
                  &value = step.operands[FH_VALUE].view;
    const fh_attention &own = step.attention;
    return fh_dtype_in(query.dtype, FH_F16 | FH_BF16) && key.dtype == query.dtype &&
           value.dtype == query.dtype && fh_dtype_in(fh_step_output(&step)->dtype, FH_FLT) &&
           fh_dtype_in(step.operands[own.bias].view.dtype, FH_FLT) && !own.key_tail &&
           fh_max(key.dims[FH_COLUMN_AXIS], value.dims[FH_COLUMN_AXIS]) <= MOST_HEAD_SIZE &&
           fh_max(query.dims[FH_HEAD_AXIS] * query.dims[FH_ROW_AXIS], own.whole.keys) <=
               MOST_LENGTH;
}

const step_kernels attention_step = {run_attention, nullptr, takes_attention};

} // namespace foothill
