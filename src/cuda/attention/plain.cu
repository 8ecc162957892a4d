/* Attention with an online softmax, and no tensor cores. A thread computes 16 columns of a row. */
#include "cuda/attention/problem.cuh"

namespace foothill
{
namespace
{

constexpr int COLUMNS = 16;

struct plain_attention_kernel {
    static constexpr int BLOCK_THREADS = THREADS;

    fh_attention attention;
    fh_attention_rows own;
    int64_t dims[FH_ATTENTION_RANK], head_size;

    static FH_DEVICE float read(const fh_head_rows &rows, fh_row_place at, int64_t column)
    {
        return read_float(rows.dtype, fh_row_at(&rows, at) + column * rows.strides[FH_COLUMN_AXIS]);
    }

    static FH_DEVICE void write(const fh_head_rows &rows, fh_row_place at, int64_t column,
                                float value)
    {
        if (rows.data)
            write_float(rows.dtype, fh_row_at(&rows, at) + column * rows.strides[FH_COLUMN_AXIS],
                        value);
    }

    FH_DEVICE float score(fh_row_place at, int64_t number, fh_row_place key) const
    {
        float offset = own.bias.data ? read(own.bias, at, number) * attention.bias_scale : 0,
              sum = 0;
        if (offset == -INFINITY || (own.mask.data && fh_row_at(&own.mask, at)[number]))
            return -INFINITY;
        for (int64_t i = 0; i < head_size; i++)
            sum = fmaf(read(own.query, at, i), read(own.key, key, i), sum);
        return fmaf(sum, attention.scale, offset);
    }

    FH_DEVICE void run(place here) const
    {
        int64_t parts = (dims[FH_COLUMN_AXIS] + COLUMNS - 1) / COLUMNS, row = here.item() / parts;
        int64_t first = here.item() % parts * COLUMNS;
        fh_row_place at = fh_place_of_row(dims, row);
        if (at.batch >= dims[FH_BATCH_AXIS])
            return;
        fh_range band = fh_band_of(fh_sequence_at(&attention, &own, at.batch), at.row, at.row);
        float row_max = -FLT_MAX, sum = 0, totals[COLUMNS] = {};
        for (int64_t number = band.begin; number < band.end; number++) {
            fh_row_place key = fh_place_of_key(&own, at, number);
            float x = score(at, number, key), earlier = row_max;
            if (x == -INFINITY)
                continue;
            row_max = fmaxf(row_max, x);
            float correction = fh_exp(earlier - row_max), weight = fh_exp(x - row_max);
            sum = fmaf(sum, correction, weight);
#pragma unroll
            for (int i = 0; i < COLUMNS; i++)
                if (first + i < dims[FH_COLUMN_AXIS])
                    totals[i] =
                        fmaf(weight, read(own.value, key, first + i), totals[i] * correction);
        }
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            if (first + i < dims[FH_COLUMN_AXIS])
                write(own.out, at, first + i, sum == 0 ? 0 : totals[i] / sum);
        if (first == 0) {
            write(own.row_max, at, 0, row_max);
            write(own.sum, at, 0, sum);
        }
    }
};

} // namespace

int run_plain_attention(const stream_context &context, const fh_step &step)
{
    const fh_view &out = step.operands[0].view, &key = step.operands[FH_KEY].view;
    plain_attention_kernel kernel = {
        step.attention, fh_attention_rows_of(&step), {}, key.dims[FH_COLUMN_AXIS]};
    memcpy(kernel.dims, out.dims, sizeof kernel.dims);
    int64_t columns = out.dims[FH_COLUMN_AXIS];
    return launch(context, blocks_for(out.count / columns * fh_divide_up(columns, COLUMNS)),
                  kernel);
}

} // namespace foothill
