/* Attention with an online softmax, as in FlashAttention: it takes 64 keys at a time, and
 * rescales a row's totals whenever its maximum score rises.
 *
 * The blocks start at fixed keys, each matmul sums in order, and a row's weights are summed in
 * FH_ACCUMULATORS lanes. So a row has the same bits on any instruction set and in any batch. */
#include ISA_HEADER

#include <float.h>

#include "cpu/kernels/attention_tiles.h"

enum { KEY_VECTORS = KEYS / FLOAT_LANES };

/* The parts of the scratch memory, as rows of floats. */
struct buffers {
    float *keys; /* transposed */
    float *values, *queries, *totals;
    float *sums;              /* FH_ACCUMULATORS for each row */
    float *offsets, *weights; /* KEYS for each row of a tile */
    int64_t pitch, value_pitch;
};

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
    const int size = job->head_size - job->tail_size;
    const char *keys[KEYS / RUN] = {NULL}, *values[KEYS / RUN] = {NULL};
    for (int run = 0; run * RUN < count; run++) {
        struct fh_row_place at = fh_place_of_key(operands, job->place, first + run * RUN);
        keys[run] = fh_row_at(&operands->key, at);
        values[run] = fh_row_at(&operands->value, at);
    }
    /* Keys are short and far apart, which defeats the hardware prefetcher. */
    for (int key = 0; key < count; key++)
        for (int byte = 0; byte < size * width; byte += FH_CACHE_LINE)
            fetch_soon(keys[key / RUN], key % RUN * key_pitch + byte);
    for (int key = 0; key < count; key += FLOAT_LANES)
        transpose_keys(dtype, own->keys + key, keys[key / RUN] + key % RUN * key_pitch, key_pitch,
                       count - key, size,
                       (int64_t)((uintptr_t)values[key / RUN] - (uintptr_t)keys[key / RUN]));
    /* It may run over into the values, so it comes before them. */
    for (int key = 0; job->tail_size > 0 && key < count; key += FLOAT_LANES)
        transpose_keys(
            dtype, own->keys + size * KEYS + key,
            fh_row_at(&operands->key_tail, fh_place_of_key(operands, job->place, first + key)),
            operands->key_tail.strides[FH_ROW_AXIS], count - key, job->tail_size, 0);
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

/* After a row's sum, which dropout does not change. */
static void drop(float *weights, const char *mask, int64_t first, int64_t key_count)
{
    char is_kept[KEYS];
    read_mask(is_kept, mask, first, key_count);
    for (int i = 0; i < KEYS; i++)
        weights[i] = is_kept[i] ? weights[i] : 0;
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
        multiply(rows, &(struct tile){own->weights, own->queries + top * own->pitch, own->keys,
                                      KEYS, own->pitch, 1, job->head_size, true});
        for (int i = 0; i < rows; i++)
            weigh(job, own, top + i, own->weights + i * KEYS, own->offsets + i * KEYS);
        for (int i = 0; job->rows->dropout_mask && i < rows; i++)
            drop(own->weights + i * KEYS, job->rows[top + i].dropout_mask, first, job->key_count);
        multiply(rows, &(struct tile){own->totals + top * own->value_pitch, own->weights,
                                      own->values, own->value_pitch, KEYS, 1, count, false});
    }
}

static void finish_row(struct fh_attention_block *job, const struct buffers *own, int number)
{
    struct fh_attention_row *row = &job->rows[number];
    row->sum = sum_of_accumulators(own->sums + number * FH_ACCUMULATORS);
    store_scaled(job->out_dtype, row->out, job->out_stride, own->totals + number * own->value_pitch,
                 job->value_head_size, row->sum == 0 ? 0 : job->dropout_scale / row->sum);
}

static void attend(struct fh_attention_block *job, float *scratch)
{
    struct buffers own = {scratch, .pitch = fh_round_up(job->head_size, FLOAT_LANES),
                          .value_pitch = fh_round_up(job->value_head_size, FLOAT_LANES)};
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
    for (int i = 0; i < job->row_count; i++) {
        struct fh_attention_row *row = &job->rows[i];
        widen_row(job->dtype, own.queries + i * own.pitch, row->query, job->head_size, own.pitch);
        row->row_max = -FLT_MAX;
    }
    struct fh_range seen = keys_seen_by(job);
    for (int64_t first = seen.begin / KEYS * KEYS; first < seen.end; first += KEYS)
        attend_to_block(job, &own, first);
    for (int i = 0; i < job->row_count; i++)
        finish_row(job, &own, i);
}

const struct fh_attention_kernels OF_ISA(attention) = {attend, OF_ISA(differentiate),
                                                       OF_ISA(store_totals)};
