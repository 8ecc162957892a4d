/* The gradients of attention on the tensor cores. One kernel gives the queries' and another the
 * keys' and values'. Both make the weights again, so that each block owns its results and no sum
 * needs an atomic. */
#include "cuda/attention/problem.cuh"

namespace foothill
{
namespace
{

/* Of a folded row. `delta` is the dot product of the output and its gradient. */
struct alignas(VECTOR) row_statistics {
    float most, inverse_sum, delta, unused;
};

struct gradient_problem : attention_problem {
    fh_head_rows out, out_gradient, key_gradient, value_gradient;
    row_statistics *statistics;

    explicit gradient_problem(const fh_step &step)
        : attention_problem(step), out(fh_head_rows_of(&step, FH_ATTENTION_OUT, true)),
          out_gradient(fh_head_rows_of(&step, FH_OUT_GRADIENT, true)),
          key_gradient(fh_head_rows_of(&step, FH_KEY_GRADIENT, true)),
          value_gradient(fh_head_rows_of(&step, FH_VALUE_GRADIENT, true)),
          statistics(reinterpret_cast<row_statistics *>(aligned_scratch(step.scratch)))
    {
    }
};

struct statistics_kernel : gradient_problem {
    static constexpr int LANES = MOST_HEAD_SIZE / PACK; /* for each row */

    FH_DEVICE void run(place here) const
    {
        int64_t number = fh_min(here.item() / LANES, head_count * folded_rows - 1);
        head_place head = head_at(number / folded_rows);
        int folded = static_cast<int>(number % folded_rows), column = here.thread % LANES * PACK;
        float x[PACK], y[PACK], delta = 0;
        widen(out.dtype,
              {query_row(out, value_size, head, folded, head.rows).halves_at(column), {}}, x);
        widen(out.dtype,
              {query_row(out_gradient, value_size, head, folded, head.rows).halves_at(column), {}},
              y);
#pragma unroll
        for (int i = 0; i < PACK; i++)
            delta = fmaf(x[i], y[i], delta);
#pragma unroll
        for (int bit = 1; bit < LANES; bit *= 2)
            delta += __shfl_xor_sync(ALL_LANES, delta, bit);
        if (here.item() != number * LANES)
            return;
        /* Only a row that sees no key has a sum below 1. */
        fh_row_place at = place_of(head, folded);
        float sum = read_float(own.sum.dtype, fh_row_at(&own.sum, at));
        statistics[number] = {read_float(own.row_max.dtype, fh_row_at(&own.row_max, at)),
                              1 / FH_GREATER(sum, 1), delta, 0};
    }
};

/* The two kernels mirror each other. A block keeps 64 rows of one side, which is either the queries
 * with the output's gradient or the keys with the values, and the other side streams past. */
template <aclDataType DTYPE, int WIDTH, bool KEEPS_KEYS> struct gradient_kernel : gradient_problem {
    /* Two wide gradients take half of the registers, which leaves room for fewer scores. */
    static constexpr int BLOCK_THREADS = TILE_THREADS, STEP = KEEPS_KEYS && WIDTH > 64 ? 16 : 32;
    using kept_tile = tile<BLOCK_ROWS, WIDTH>;
    using streamed_tile = tile<STEP, WIDTH>;
    static constexpr int SHARED_BYTES = 2 * kept_tile::BYTES + 4 * streamed_tile::BYTES;

    FH_DEVICE int64_t kept_rows() const
    {
        return KEEPS_KEYS ? attention.whole.keys : folded_rows;
    }

    template <bool OF_KEYS, class Tile>
    FH_DEVICE void load_side(place here, const head_place &head, char *memory, int first,
                             fh_range band) const
    {
        Tile{memory}.start_loading(here, [&](int i) {
            return OF_KEYS ? key_row(own.key, key_size, head, first + i, band)
                           : query_row(own.query, key_size, head, first + i, head.rows);
        });
        Tile{memory + Tile::BYTES}.start_loading(here, [&](int i) {
            return OF_KEYS ? key_row(own.value, value_size, head, first + i, band)
                           : query_row(out_gradient, value_size, head, first + i, head.rows);
        });
    }

    /* The folded rows that see any of a block's keys. */
    FH_DEVICE fh_range rows_that_see(const head_place &head, int first) const
    {
        fh_range rows = fh_band_of({head.keys, head.rows, head.after, head.before}, first,
                                   first + BLOCK_ROWS - 1);
        return {rows.begin * heads, rows.end * heads};
    }

    /* Turns Q K' into the weights, and the output's gradient times V' into the gradient of Q K'. */
    FH_DEVICE void differentiate(float (&x)[STEP / 8][4], float (&y)[STEP / 8][4], warp_place me,
                                 const head_place &head, const row_statistics *of_rows, int kept,
                                 int streamed) const
    {
        auto folded = [&](int n, int i) {
            return KEEPS_KEYS ? streamed + me.column(n, i) : kept + me.row(i);
        };
        auto key = [&](int n, int i) {
            return KEEPS_KEYS ? kept + me.row(i) : streamed + me.column(n, i);
        };
        if (KEEPS_KEYS ? is_clear(head, streamed, STEP, kept, 16)
                       : is_clear(head, kept, 16, streamed, STEP))
            for_each_number<STEP / 8>(
                [&](int n, int i) { x[n][i] = fmaf(x[n][i], attention.scale, 0); });
        else
            for_each_number<STEP / 8>(
                [&](int n, int i) { x[n][i] = score(x[n][i], head, folded(n, i), key(n, i)); });
        for_each_number<STEP / 8>([&](int n, int i) {
            row_statistics row = of_rows[std::min(folded(n, i), folded_rows - 1)];
            bool is_hidden = x[n][i] == -INFINITY;
            /* The maximum may come from scores that were rounded differently. */
            float weight = exp_of(FH_LESSER(x[n][i] - row.most, 0)) * row.inverse_sum;
            float factor = dropout.data ? keeping(head, folded(n, i), key(n, i)) : 1;
            x[n][i] = is_hidden ? 0 : weight * factor;
            y[n][i] = is_hidden ? 0 : weight * (y[n][i] * factor - row.delta) * attention.scale;
        });
    }

    FH_DEVICE void run(place here) const
    {
        int64_t tiles = fh_divide_up(kept_rows(), BLOCK_ROWS), number = here.block % tiles;
        head_place head = head_at(here.block / tiles);
        const row_statistics *of_rows = statistics + here.block / tiles * folded_rows;
        warp_place me(here);
        int first = static_cast<int>(KEEPS_KEYS ? number : tiles - 1 - number) * BLOCK_ROWS,
            own_first = first + 16 * me.warp;
        fh_range all_keys = {0, head.keys},
                 range = KEEPS_KEYS ? rows_that_see(head, first) : band_of(head, first);
        char *memory = dynamic_shared_memory();
        auto buffer = [&](int at) {
            return memory + 2 * kept_tile::BYTES + at / STEP % 2 * 2 * streamed_tile::BYTES;
        };
        auto stream = [&](int at) {
            if (at < range.end)
                load_side<!KEEPS_KEYS, streamed_tile>(here, head, buffer(at), at, range);
        };

        float of_side[WIDTH / 8][4] = {}, of_values[KEEPS_KEYS ? WIDTH / 8 : 1][4] = {};
        int at = static_cast<int>(range.begin) / STEP * STEP;
        load_side<KEEPS_KEYS, kept_tile>(here, head, memory, first, all_keys);
        for (stream(at); at < range.end; at += STEP) {
            wait_for_tiles();
            stream(at + STEP);
            if (own_first >= kept_rows())
                continue;
            streamed_tile one = {buffer(at)}, other = {buffer(at) + streamed_tile::BYTES};
            float x[STEP / 8][4] = {}, y[STEP / 8][4] = {};
            add_dot_products<DTYPE>(x, me, kept_tile{memory}, one);
            add_dot_products<DTYPE>(y, me, kept_tile{memory + kept_tile::BYTES}, other);
            differentiate(x, y, me, head, of_rows, own_first, at);
            add_weighted_rows<DTYPE>(of_side, me, y, one);
            if constexpr (KEEPS_KEYS)
                add_weighted_rows<DTYPE>(of_values, me, x, other);
        }

        if constexpr (KEEPS_KEYS) {
            write_rows(here, of_side, key_gradient.dtype, [&](int i) {
                return key_row(key_gradient, key_size, head, first + i, all_keys);
            });
            write_rows(here, of_values, value_gradient.dtype, [&](int i) {
                return key_row(value_gradient, value_size, head, first + i, all_keys);
            });
        } else {
            write_rows(here, of_side, own.out.dtype, [&](int i) {
                return query_row(own.out, key_size, head, first + i, head.rows);
            });
        }
    }
};

bool takes_gradient(const fh_step *step)
{
    auto dtype = [&](int operand) { return step->operands[operand].view.dtype; };
    return suits_tensor_cores(*step) && !step->attention.bias_gradient &&
           dtype(FH_ATTENTION_OUT) == dtype(FH_QUERY) &&
           dtype(FH_OUT_GRADIENT) == dtype(FH_QUERY) &&
           fh_dtype_in(dtype(FH_KEY_GRADIENT), FH_FLT) &&
           fh_dtype_in(dtype(FH_VALUE_GRADIENT), FH_FLT);
}

int statistics_bytes(const fh_step &step, int64_t *bytes)
{
    const fh_view &query = *fh_step_output(&step);
    *bytes = FH_WORKSPACE_ALIGNMENT +
             query.count / query.dims[FH_COLUMN_AXIS] * int64_t{sizeof(row_statistics)};
    return 0;
}

int run_gradient(const stream_context &context, const fh_step &step)
{
    gradient_problem problem(step);
    FH_TRY(launch(context,
                  blocks_for(problem.head_count * problem.folded_rows * statistics_kernel::LANES),
                  statistics_kernel{problem}));
    return problem.with_constants([&](auto dtype, auto width) {
        using of_queries = gradient_kernel<dtype, width, false>;
        using of_keys = gradient_kernel<dtype, width, true>;
        FH_TRY(launch(context, problem.head_count * fh_divide_up(problem.folded_rows, BLOCK_ROWS),
                      of_queries{problem}, of_queries::SHARED_BYTES));
        return launch(context,
                      problem.head_count * fh_divide_up(step.attention.whole.keys, BLOCK_ROWS),
                      of_keys{problem}, of_keys::SHARED_BYTES);
    });
}

} // namespace

const step_kernels attention_gradient_step = {run_gradient, statistics_bytes, takes_gradient};

} // namespace foothill
