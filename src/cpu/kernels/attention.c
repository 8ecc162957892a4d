/* Attention with an online softmax, as in FlashAttention: it takes 64 keys at a time, and
 * rescales a row's totals whenever its maximum score rises.
 *
 * The blocks start at fixed keys, each matmul sums in order, and a row's weights are summed in
 * FH_ACCUMULATORS lanes. So a row has the same bits on any instruction set and in any batch. */
#include ISA_HEADER

#include <float.h>

#include "cpu/kernels/attention.h"
#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"
#include "math/inline_math.h"
#include "math/number.h"

enum {
    KEYS = 64,
    KEY_VECTORS = KEYS / FLOAT_LANES,
    ROWS = VECTOR_BYTES == 16 && VECTOR_REGISTERS == 16 ? 3 : 6,
    VECTORS = VECTOR_REGISTERS == 32 ? 4 : 2,
    COLUMNS = VECTORS * FLOAT_LANES,
};

/* The parts of the scratch memory, as rows of floats. */
struct buffers {
    float *keys; /* transposed */
    float *values, *queries, *totals;
    float *sums;              /* FH_ACCUMULATORS for each row */
    float *offsets, *weights; /* KEYS for each row of a tile */
    int64_t pitch, value_pitch;
};

struct tile {
    float *totals;
    const float *a, *b;
    int64_t pitch, a_pitch; /* `pitch` is that of both the totals and B */
    int k_size;
    bool is_empty;
};

#define EACH_SUM(rows)                                                                             \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int part = 0; part < VECTORS; part++)

FH_TEMPLATE void multiply_of(int rows, struct tile tile)
{
    float_vector sums[ROWS][VECTORS];
    EACH_SUM(rows)
    sums[row][part] = tile.is_empty
                          ? broadcast_float(0)
                          : floats_at(tile.totals + row * tile.pitch + part * FLOAT_LANES);
    for (int k = 0; k < tile.k_size; k++, tile.b += tile.pitch)
        EACH_SUM(rows)
    sums[row][part] = multiply_add(broadcast_float(tile.a[row * tile.a_pitch + k]),
                                   floats_at(tile.b + part * FLOAT_LANES), sums[row][part]);
    EACH_SUM(rows) put_floats(tile.totals + row * tile.pitch + part * FLOAT_LANES, sums[row][part]);
}

/* totals += A B, for as many columns as the pitch. */
static void multiply(int rows, struct tile tile)
{
    for (int64_t done = 0; done < tile.pitch;
         done += COLUMNS, tile.totals += COLUMNS, tile.b += COLUMNS)
        UNROLLED
    for (int constant = 1; constant <= ROWS; constant++)
        if (rows == constant)
            multiply_of(constant, tile);
}

/* Zeros fill the row up to `length`. */
FH_TEMPLATE void widen_row(aclDataType dtype, float *to, const char *from, int64_t count,
                           int64_t length)
{
    int64_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        put_floats(to + i, load_floats(dtype, from + i * width_of(dtype), FLOAT_LANES));
    for (; i < length; i += FLOAT_LANES)
        put_floats(to + i, load_floats(dtype, from + i * width_of(dtype), count - i));
}

/* Converts a block of keys, transposed, and their values into the buffers. Even in a paged cache,
 * each run of FH_KV_BLOCK_UNIT keys is evenly spaced. */
FH_TEMPLATE void load_block(aclDataType dtype, const struct fh_attention_block *job,
                            const struct buffers *own, int64_t first, int count)
{
    enum { RUN = FH_KV_BLOCK_UNIT };
    const int width = width_of(dtype);
    const struct fh_attention_rows *operands = job->operands;
    const int64_t key_pitch = operands->key.strides[FH_ROW_AXIS],
                  value_pitch = operands->value.strides[FH_ROW_AXIS];
    const char *keys[KEYS / RUN] = {NULL}, *values[KEYS / RUN] = {NULL};
    for (int run = 0; run * RUN < count; run++) {
        struct fh_row_place at = fh_place_of_key(operands, job->place, first + run * RUN);
        keys[run] = fh_row_at(&operands->key, at);
        values[run] = fh_row_at(&operands->value, at);
    }
    /* Keys are short and far apart, which defeats the hardware prefetcher. */
    for (int key = 0; key < count; key++)
        for (int byte = 0; byte < job->head_size * width; byte += FH_CACHE_LINE)
            fetch_soon(keys[key / RUN], key % RUN * key_pitch + byte);
    for (int key = 0; key < count; key += FLOAT_LANES)
        for (int k = 0; k < job->head_size; k += FLOAT_LANES) {
            float_vector square[FLOAT_LANES];
            const char *from = keys[key / RUN] + key % RUN * key_pitch + k * width;
            if (count - key >= FLOAT_LANES && job->head_size - k >= FLOAT_LANES)
                load_turned(square, dtype, from, key_pitch, FLOAT_LANES, VECTOR_BYTES,
                            (int64_t)((uintptr_t)values[key / RUN] - (uintptr_t)keys[key / RUN]));
            else
                load_turned(square, dtype, from, key_pitch, count - key,
                            (job->head_size - k) * width, 0);
            UNROLLED
            for (int i = 0; i < FLOAT_LANES; i++)
                put_floats(own->keys + (k + i) * KEYS + key, square[i]);
        }
    for (int key = 0; key < count; key++)
        widen_row(dtype, own->values + key * own->value_pitch,
                  values[key / RUN] + key % RUN * value_pitch, job->value_head_size,
                  own->value_pitch);
}

FH_TEMPLATE float_vector max_of(const float *scores)
{
    float_vector most = floats_at(scores);
    UNROLLED
    for (int part = 1; part < KEY_VECTORS; part++)
        most = greater_floats(floats_at(scores + part * FLOAT_LANES), most);
    return most;
}

/* Finds what a row adds to each score of a block: its bias, or -inf for a hidden key. Returns
 * false if every key is hidden. */
static bool find_offsets(float *offsets, const struct fh_attention_block *job,
                         const struct fh_attention_row *row, int64_t first)
{
    int begin = (int)fh_min(fh_max(row->keys.begin - first, 0), KEYS),
        end = (int)fh_max(fh_min(row->keys.end - first, KEYS), 0);
    if (row->bias) {
        WITH_FLOAT_DTYPE(widen_row, job->bias_dtype, offsets,
                         row->bias + first * width_of(job->bias_dtype), end, KEYS);
        for (int i = 0; i < KEYS; i += FLOAT_LANES)
            put_floats(offsets + i, floats_at(offsets + i) * job->bias_scale);
    } else {
        memset(offsets, 0, KEYS * sizeof *offsets);
    }
    for (int i = 0; i < begin; i++)
        offsets[i] = -INFINITY;
    for (int i = end; i < KEYS; i++)
        offsets[i] = -INFINITY;
    if (row->mask) {
        char hidden[KEYS] = {0};
        memcpy(hidden, row->mask + first, end == KEYS ? KEYS : (size_t)end);
        for (int i = 0; i < KEYS; i++)
            offsets[i] = hidden[i] ? -INFINITY : offsets[i];
    }
    int seen = 0;
    for (int i = 0; i < KEYS; i++)
        seen |= offsets[i] != -INFINITY;
    return seen;
}

/* exp(x) for x <= 0. Below -87 it would be subnormal, which is slow and negligible beside 1. */
FH_TEMPLATE float decay(float x)
{
    return x < -87 ? 0 : fh_lifted_exp(x) * (1 / FH_LIFT);
}

static void raise_row_max(struct fh_attention_row *row, float_vector most, float *sums,
                          float *totals, int64_t length)
{
    float row_max = row->row_max;
    for (int i = 0; i < FLOAT_LANES; i++)
        row_max = most[i] > row_max ? most[i] : row_max;
    float correction = decay(row->row_max - row_max);
    row->row_max = row_max;
    for (int i = 0; i < FH_ACCUMULATORS; i++)
        sums[i] *= correction;
    for (int64_t i = 0; i < length; i += FLOAT_LANES)
        put_floats(totals + i, floats_at(totals + i) * correction);
}

/* Turns a row's dot products into exp(score - row_max), and adds those to its sums. */
FH_TEMPLATE void weigh(struct fh_attention_block *job, const struct buffers *own, int number,
                       float *restrict weights, const float *restrict offsets)
{
    struct fh_attention_row *row = &job->rows[number];
    float *restrict sums = own->sums + number * FH_ACCUMULATORS, scale = job->scale;
    int rises = 0;
    for (int i = 0; i < KEYS; i++) {
        weights[i] = offsets[i] == -INFINITY ? -INFINITY : fh_fma(weights[i], scale, offsets[i]);
        rises |= weights[i] > row->row_max;
    }
    if (rises)
        raise_row_max(row, max_of(weights), sums, own->totals + number * own->value_pitch,
                      own->value_pitch);
    float row_max = row->row_max;
    for (int i = 0; i < KEYS; i++)
        weights[i] = decay(weights[i] - row_max);
    for (int i = 0; i < FH_ACCUMULATORS; i += FLOAT_LANES) {
        float_vector sum = floats_at(sums + i);
        UNROLLED
        for (int key = i; key < KEYS; key += FH_ACCUMULATORS)
            sum += floats_at(weights + key);
        put_floats(sums + i, sum);
    }
}

static void attend_to_block(struct fh_attention_block *job, const struct buffers *own,
                            int64_t first)
{
    int count = (int)fh_min(KEYS, job->key_count - first);
    bool is_loaded = false;
    for (int top = 0; top < job->row_count; top += ROWS) {
        int rows = (int)fh_min(ROWS, job->row_count - top);
        bool is_seen = false;
        for (int i = 0; i < rows; i++)
            is_seen |= find_offsets(own->offsets + i * KEYS, job, &job->rows[top + i], first);
        if (!is_seen)
            continue;
        if (!is_loaded)
            WITH_FLOAT_DTYPE(load_block, job->dtype, job, own, first, count);
        is_loaded = true;
        multiply(rows, (struct tile){own->weights, own->queries + top * own->pitch, own->keys, KEYS,
                                     own->pitch, job->head_size, true});
        for (int i = 0; i < rows; i++)
            weigh(job, own, top + i, own->weights + i * KEYS, own->offsets + i * KEYS);
        multiply(rows, (struct tile){own->totals + top * own->value_pitch, own->weights,
                                     own->values, own->value_pitch, KEYS, count, false});
    }
}

static void finish_row(struct fh_attention_block *job, const struct buffers *own, int number)
{
    struct fh_attention_row *row = &job->rows[number];
    float *sums = own->sums + number * FH_ACCUMULATORS,
          *totals = own->totals + number * own->value_pitch;
    for (int half = FH_ACCUMULATORS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            sums[i] += sums[i + half];
    row->sum = sums[0];
    float share = row->sum == 0 ? 0 : 1 / row->sum;
    for (int i = 0; i < job->value_head_size; i += FLOAT_LANES) {
        /* Adding 0 hides whether a block that the row does not see was skipped. */
        float_vector v = floats_at(totals + i) * share + 0;
        char *to = row->out + i * job->out_stride;
        if (job->out_stride == width_of(job->out_dtype))
            store_floats(job->out_dtype, to, v, job->value_head_size - i);
        else
            for (int lane = 0; lane < fh_min(FLOAT_LANES, job->value_head_size - i); lane++)
                fh_store_number(job->out_dtype, to + lane * job->out_stride,
                                fh_single_number(v[lane]));
    }
}

static void attend(struct fh_attention_block *job, float *scratch)
{
    struct buffers own = {scratch, .pitch = fh_round_up(job->head_size, FLOAT_LANES),
                          .value_pitch = fh_round_up(job->value_head_size, COLUMNS)};
    own.values = own.keys + own.pitch * KEYS;
    own.offsets = own.values + KEYS * own.value_pitch;
    own.weights = own.offsets + ROWS * KEYS;
    own.queries = own.weights + ROWS * KEYS;
    own.totals = own.queries + job->row_count * own.pitch;
    own.sums = own.totals + job->row_count * own.value_pitch;
    memset(own.totals, 0,
           (size_t)(job->row_count * (own.value_pitch + FH_ACCUMULATORS)) * sizeof(float));
    /* What lies beyond the last key is multiplied too, and a subnormal there would be slow. */
    if (job->key_count < KEYS)
        memset(own.keys, 0, (size_t)own.pitch * KEYS * sizeof(float));
    struct fh_range seen = {job->key_count, 0};
    for (int i = 0; i < job->row_count; i++) {
        struct fh_attention_row *row = &job->rows[i];
        widen_row(job->dtype, own.queries + i * own.pitch, row->query, job->head_size, own.pitch);
        row->row_max = -FLT_MAX;
        seen =
            (struct fh_range){fh_min(seen.begin, row->keys.begin), fh_max(seen.end, row->keys.end)};
    }
    for (int64_t first = seen.begin / KEYS * KEYS; first < seen.end; first += KEYS)
        attend_to_block(job, &own, first);
    for (int i = 0; i < job->row_count; i++)
        finish_row(job, &own, i);
}

const struct fh_attention_kernels OF_ISA(attention) = {attend};
