/* Attention, a block of keys at a time, with a softmax that is corrected as it goes.
 *
 * The blocks start at fixed keys, every sum is one chain in order, and a row's weights are summed
 * in FH_CHAINS lanes. So a row has the same bits on any instruction set and beside any others. */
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
    float *sums;            /* FH_CHAINS for each row */
    float *terms, *weights; /* KEYS for each row of a tile */
    int64_t pitch, value_pitch;
};

struct tile {
    float *totals;
    const float *left, *right;
    int64_t pitch, left_pitch; /* the first is of the right factor too */
    int depth;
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
    for (int term = 0; term < tile.depth; term++, tile.right += tile.pitch)
        EACH_SUM(rows)
    sums[row][part] = multiply_add(broadcast_float(tile.left[row * tile.left_pitch + term]),
                                   floats_at(tile.right + part * FLOAT_LANES), sums[row][part]);
    EACH_SUM(rows) put_floats(tile.totals + row * tile.pitch + part * FLOAT_LANES, sums[row][part]);
}

/* As many columns as the pitch. */
static void multiply(int rows, struct tile tile)
{
    for (int64_t done = 0; done < tile.pitch;
         done += COLUMNS, tile.totals += COLUMNS, tile.right += COLUMNS)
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

FH_TEMPLATE void load_block(aclDataType dtype, const struct fh_attending *job,
                            const struct buffers *own, int64_t first, int count)
{
    const int width = width_of(dtype);
    const char *keys = job->keys + first * job->key_pitch;
    /* The rows are short and far apart, so the processor would not see them coming. */
    for (int key = 0; key < count; key++)
        for (int byte = 0; byte < job->depth * width; byte += FH_CACHE_LINE)
            fetch_soon(keys, key * job->key_pitch + byte);
    for (int key = 0; key < count; key += FLOAT_LANES)
        for (int term = 0; term < job->depth; term += FLOAT_LANES) {
            float_vector square[FLOAT_LANES];
            const char *from = keys + key * job->key_pitch + term * width;
            if (count - key >= FLOAT_LANES && job->depth - term >= FLOAT_LANES)
                load_turned(square, dtype, from, job->key_pitch, FLOAT_LANES, VECTOR_BYTES,
                            (int64_t)((uintptr_t)job->values - (uintptr_t)job->keys));
            else
                load_turned(square, dtype, from, job->key_pitch, count - key,
                            (job->depth - term) * width, 0);
            UNROLLED
            for (int i = 0; i < FLOAT_LANES; i++)
                put_floats(own->keys + (term + i) * KEYS + key, square[i]);
        }
    for (int key = 0; key < count; key++)
        widen_row(dtype, own->values + key * own->value_pitch,
                  job->values + (first + key) * job->value_pitch, job->value_depth,
                  own->value_pitch);
}

FH_TEMPLATE float_vector greatest_of(const float *scores)
{
    float_vector most = floats_at(scores);
    UNROLLED
    for (int part = 1; part < KEY_VECTORS; part++)
        most = greater_floats(floats_at(scores + part * FLOAT_LANES), most);
    return most;
}

/* What a row adds to its scores, which is -inf for a key that it does not see. False if all are. */
static bool find_terms(float *terms, const struct fh_attending *job,
                       const struct fh_attending_row *row, int64_t first)
{
    int begin = (int)fh_min(fh_max(row->keys.begin - first, 0), KEYS),
        end = (int)fh_max(fh_min(row->keys.end - first, KEYS), 0);
    if (row->bias) {
        WITH_FLOAT_DTYPE(widen_row, job->bias_dtype, terms,
                         row->bias + first * width_of(job->bias_dtype), end, KEYS);
        for (int i = 0; i < KEYS; i += FLOAT_LANES)
            put_floats(terms + i, floats_at(terms + i) * job->bias_scale);
    } else {
        memset(terms, 0, KEYS * sizeof *terms);
    }
    for (int i = 0; i < begin; i++)
        terms[i] = -INFINITY;
    for (int i = end; i < KEYS; i++)
        terms[i] = -INFINITY;
    if (row->mask) {
        char hidden[KEYS] = {0};
        memcpy(hidden, row->mask + first, end == KEYS ? KEYS : (size_t)end);
        for (int i = 0; i < KEYS; i++)
            terms[i] = hidden[i] ? -INFINITY : terms[i];
    }
    int seen = 0;
    for (int i = 0; i < KEYS; i++)
        seen |= terms[i] != -INFINITY;
    return seen;
}

/* Below this the result would be subnormal, which is slow, and too small to show beside 1. */
FH_TEMPLATE float decay(float x)
{
    return x < -87 ? 0 : fh_lifted_exp(x) * (1 / FH_LIFT);
}

static void raise_greatest(struct fh_attending_row *row, float_vector most, float *sums,
                           float *totals, int64_t length)
{
    float greatest = row->greatest;
    for (int i = 0; i < FLOAT_LANES; i++)
        greatest = most[i] > greatest ? most[i] : greatest;
    float correction = decay(row->greatest - greatest);
    row->greatest = greatest;
    for (int i = 0; i < FH_CHAINS; i++)
        sums[i] *= correction;
    for (int64_t i = 0; i < length; i += FLOAT_LANES)
        put_floats(totals + i, floats_at(totals + i) * correction);
}

/* Turns a row's products into its weights. */
FH_TEMPLATE void weigh(struct fh_attending *job, const struct buffers *own, int number,
                       float *restrict weights, const float *restrict terms)
{
    struct fh_attending_row *row = &job->rows[number];
    float *restrict sums = own->sums + number * FH_CHAINS, scale = job->scale;
    int rises = 0;
    for (int i = 0; i < KEYS; i++) {
        weights[i] = terms[i] == -INFINITY ? -INFINITY : fh_fma(weights[i], scale, terms[i]);
        rises |= weights[i] > row->greatest;
    }
    if (rises)
        raise_greatest(row, greatest_of(weights), sums, own->totals + number * own->value_pitch,
                       own->value_pitch);
    float greatest = row->greatest;
    for (int i = 0; i < KEYS; i++)
        weights[i] = decay(weights[i] - greatest);
    for (int i = 0; i < FH_CHAINS; i += FLOAT_LANES) {
        float_vector sum = floats_at(sums + i);
        UNROLLED
        for (int key = i; key < KEYS; key += FH_CHAINS)
            sum += floats_at(weights + key);
        put_floats(sums + i, sum);
    }
}

static void attend_to_block(struct fh_attending *job, const struct buffers *own, int64_t first)
{
    int count = (int)fh_min(KEYS, job->key_count - first);
    bool is_loaded = false;
    for (int top = 0; top < job->row_count; top += ROWS) {
        int rows = (int)fh_min(ROWS, job->row_count - top);
        bool is_seen = false;
        for (int i = 0; i < rows; i++)
            is_seen |= find_terms(own->terms + i * KEYS, job, &job->rows[top + i], first);
        if (!is_seen)
            continue;
        if (!is_loaded)
            WITH_FLOAT_DTYPE(load_block, job->dtype, job, own, first, count);
        is_loaded = true;
        multiply(rows, (struct tile){own->weights, own->queries + top * own->pitch, own->keys, KEYS,
                                     own->pitch, job->depth, true});
        for (int i = 0; i < rows; i++)
            weigh(job, own, top + i, own->weights + i * KEYS, own->terms + i * KEYS);
        multiply(rows, (struct tile){own->totals + top * own->value_pitch, own->weights,
                                     own->values, own->value_pitch, KEYS, count, false});
    }
}

static void finish_row(struct fh_attending *job, const struct buffers *own, int number)
{
    struct fh_attending_row *row = &job->rows[number];
    float *sums = own->sums + number * FH_CHAINS, *totals = own->totals + number * own->value_pitch;
    for (int half = FH_CHAINS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            sums[i] += sums[i + half];
    row->sum = sums[0];
    float share = row->sum == 0 ? 0 : 1 / row->sum;
    for (int i = 0; i < job->value_depth; i += FLOAT_LANES) {
        /* Adding 0 hides whether a block that the row does not see was skipped. */
        float_vector v = floats_at(totals + i) * share + 0;
        char *to = row->out + i * job->out_stride;
        if (job->out_stride == width_of(job->out_dtype))
            store_floats(job->out_dtype, to, v, job->value_depth - i);
        else
            for (int lane = 0; lane < fh_min(FLOAT_LANES, job->value_depth - i); lane++)
                fh_store_number(job->out_dtype, to + lane * job->out_stride,
                                fh_single_number(v[lane]));
    }
}

static void attend(struct fh_attending *job, float *scratch)
{
    struct buffers own = {scratch, .pitch = fh_round_up(job->depth, FLOAT_LANES),
                          .value_pitch = fh_round_up(job->value_depth, COLUMNS)};
    own.values = own.keys + own.pitch * KEYS;
    own.terms = own.values + KEYS * own.value_pitch;
    own.weights = own.terms + ROWS * KEYS;
    own.queries = own.weights + ROWS * KEYS;
    own.totals = own.queries + job->row_count * own.pitch;
    own.sums = own.totals + job->row_count * own.value_pitch;
    memset(own.totals, 0, (size_t)(job->row_count * (own.value_pitch + FH_CHAINS)) * sizeof(float));
    /* What lies beyond the last key is multiplied too, and a subnormal there would be slow. */
    if (job->key_count < KEYS)
        memset(own.keys, 0, (size_t)own.pitch * KEYS * sizeof(float));
    struct fh_range seen = {job->key_count, 0};
    for (int i = 0; i < job->row_count; i++) {
        struct fh_attending_row *row = &job->rows[i];
        widen_row(job->dtype, own.queries + i * own.pitch, row->query, job->depth, own.pitch);
        row->greatest = -FLT_MAX;
        seen =
            (struct fh_range){fh_min(seen.begin, row->keys.begin), fh_max(seen.end, row->keys.end)};
    }
    for (int64_t first = seen.begin / KEYS * KEYS; first < seen.end; first += KEYS)
        attend_to_block(job, &own, first);
    for (int i = 0; i < job->row_count; i++)
        finish_row(job, &own, i);
}

const struct fh_attention_kernels OF_ISA(attention) = {attend};
