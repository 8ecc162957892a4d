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

enum { RUN = FH_KV_BLOCK_UNIT };

/* Even in a paged cache, each run of keys is evenly spaced. */
struct runs {
    const char *of[KEYS / RUN];
    int64_t pitch, group_pitch;
};

struct key_block {
    int64_t first;
    int count;
    struct runs keys, values;
};

/* Rows to prefetch, while one head of a block is at work. */
struct later_rows {
    const char *keys[KEYS], *values[KEYS];
};

static struct key_block block_at(const struct fh_attention_block *job, int64_t first)
{
    const struct fh_head_rows *keys = &job->operands->key, *values = &job->operands->value;
    struct key_block block = {
        first,
        (int)fh_min(KEYS, job->key_count - first),
        {{NULL}, keys->strides[FH_ROW_AXIS], keys->strides[FH_KEY_HEAD_AXIS]},
        {{NULL}, values->strides[FH_ROW_AXIS], values->strides[FH_KEY_HEAD_AXIS]}};
    for (int run = 0; run * RUN < block.count; run++) {
        struct fh_row_place at = fh_place_of_key(job->operands, job->place, first + run * RUN);
        block.keys.of[run] = fh_row_at(keys, at);
        block.values.of[run] = fh_row_at(values, at);
    }
    return block;
}

FH_TEMPLATE const char *row_in(const struct runs *runs, unsigned key, int group)
{
    return runs->of[key / RUN] + key % RUN * runs->pitch + group * runs->group_pitch;
}

/* One head's keys are short and far apart, which is slow to read. So the heads take turns to
 * prefetch the next block, in the order in which a cache holds it. */
static void find_share(struct later_rows *share, const struct key_block *next, int turn, int groups)
{
    int key = turn * KEYS / groups, group = turn * KEYS % groups;
    for (int i = 0; i < KEYS; i++) {
        share->keys[i] = row_in(&next->keys, (unsigned)fh_min(key, next->count - 1), group);
        share->values[i] = row_in(&next->values, (unsigned)fh_min(key, next->count - 1), group);
        if (++group == groups) {
            group = 0;
            key++;
        }
    }
}

FH_TEMPLATE void load_keys(aclDataType dtype, const struct fh_attention_block *job,
                           const struct buffers *own, const struct key_block *block, int group,
                           const char *const *later)
{
    const struct fh_attention_rows *operands = job->operands;
    const int size = job->head_size - job->tail_size;
    struct fh_row_place place = job->place;
    place.group += group;
    for (int key = 0; key < block->count; key += FLOAT_LANES)
        transpose_keys(dtype, own->keys + key, row_in(&block->keys, (unsigned)key, group),
                       block->keys.pitch, block->count - key, size, later + key);
    /* It may run over into the values, so it comes before them. */
    for (int key = 0; job->tail_size > 0 && key < block->count; key += FLOAT_LANES)
        transpose_keys(
            dtype, own->keys + size * KEYS + key,
            fh_row_at(&operands->key_tail, fh_place_of_key(operands, place, block->first + key)),
            operands->key_tail.strides[FH_ROW_AXIS], block->count - key, job->tail_size, NULL);
}

FH_TEMPLATE void load_values(aclDataType dtype, const struct fh_attention_block *job,
                             const struct buffers *own, const struct key_block *block, int group,
                             const char *const *later)
{
    for (int key = 0; key < block->count; key++) {
        for (int byte = 0; byte < job->value_head_size * width_of(dtype); byte += FH_CACHE_LINE)
            fetch_soon(later[key], byte);
        widen_row(dtype, own->values + key * own->value_pitch,
                  row_in(&block->values, (unsigned)key, group), job->value_head_size,
                  own->value_pitch);
    }
}

/* With one tile of rows, each value is used once, so it is read where it lies. The sums are those
 * of `multiply`. */
FH_TEMPLATE void add_values_to(int rows, aclDataType dtype, const struct buffers *own,
                               float *totals, const struct key_block *block, int group,
                               const char *const *later)
{
    const int vectors = rows <= FEW_ROWS ? MOST_VECTORS : VECTORS, width = width_of(dtype),
              bytes = vectors * FLOAT_LANES * width;
    const int64_t pitch = own->value_pitch;
    for (int64_t at = 0; at < pitch * width; at += bytes, totals += vectors * FLOAT_LANES) {
        float_vector sums[ROWS][MOST_VECTORS];
        EACH_SUM(rows, vectors)
        sums[row][part] = floats_at(totals + row * pitch + part * FLOAT_LANES);
        for (int first = 0; first < block->count; first += RUN) {
            const char *from = row_in(&block->values, (unsigned)first, group) + at;
            for (int key = first; key < fh_min(first + RUN, block->count);
                 key++, from += block->values.pitch) {
                for (int byte = 0; byte < bytes; byte += FH_CACHE_LINE)
                    fetch_soon(later[key], at + byte);
                EACH_SUM(rows, vectors)
                sums[row][part] = tile_multiply_add(
                    broadcast_float(own->weights[row * KEYS + key]),
                    load_floats(dtype, from + part * FLOAT_LANES * width, FLOAT_LANES),
                    sums[row][part]);
            }
        }
        EACH_SUM(rows, vectors)
        put_floats(totals + row * pitch + part * FLOAT_LANES, sums[row][part]);
    }
}

FH_TEMPLATE void add_values(aclDataType dtype, int rows, const struct buffers *own, float *totals,
                            const struct key_block *block, int group, const char *const *later)
{
    UNROLLED
    for (int constant = 1; constant <= ROWS; constant++)
        if (rows == constant)
            add_values_to(constant, dtype, own, totals, block, group, later);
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
                            const struct key_block *block, int group,
                            const struct later_rows *later)
{
    const int own_rows = job->row_count / job->group_count, end = (group + 1) * own_rows;
    const bool is_direct =
        own_rows <= ROWS && job->value_head_size % (MOST_VECTORS * FLOAT_LANES) == 0;
    bool is_loaded = false;
    for (int top = end - own_rows; top < end; top += ROWS) {
        int rows = (int)fh_min(ROWS, end - top);
        bool is_seen = false;
        for (int i = 0; i < rows; i++)
            is_seen |=
                find_offsets(own->offsets + i * KEYS, job, &job->rows[top + i], block->first);
        if (!is_seen)
            continue;
        if (!is_loaded)
            WITH_FLOAT_DTYPE(load_keys, job->dtype, job, own, block, group, later->keys);
        if (!is_loaded && !is_direct)
            WITH_FLOAT_DTYPE(load_values, job->dtype, job, own, block, group, later->values);
        is_loaded = true;
        multiply(rows, &(struct tile){own->weights, own->queries + top * own->pitch, own->keys,
                                      KEYS, own->pitch, 1, job->head_size, true});
        for (int i = 0; i < rows; i++)
            weigh(job, own, top + i, own->weights + i * KEYS, own->offsets + i * KEYS);
        for (int i = 0; job->rows->dropout_mask && i < rows; i++)
            drop(own->weights + i * KEYS, job->rows[top + i].dropout_mask, block->first,
                 job->key_count);
        float *totals = own->totals + top * own->value_pitch;
        if (is_direct)
            WITH_FLOAT_DTYPE(add_values, job->dtype, rows, own, totals, block, group,
                             later->values);
        else
            multiply(rows, &(struct tile){totals, own->weights, own->values, own->value_pitch, KEYS,
                                          1, block->count, false});
    }
}

static void attend_to_keys(struct fh_attention_block *job, const struct buffers *own,
                           struct fh_range seen)
{
    struct later_rows later;
    struct key_block next = block_at(job, seen.begin / KEYS * KEYS);
    for (int64_t first = next.first; first < seen.end; first += KEYS) {
        struct key_block block = next;
        if (first + KEYS < seen.end)
            next = block_at(job, first + KEYS);
        for (int group = 0; group < job->group_count; group++) {
            find_share(&later, &next, group, job->group_count);
            attend_to_block(job, own, &block, group, &later);
        }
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
    if (seen.begin < seen.end)
        attend_to_keys(job, &own, seen);
    for (int i = 0; i < job->row_count; i++)
        finish_row(job, &own, i);
}

const struct fh_attention_kernels OF_ISA(attention) = {attend, OF_ISA(differentiate),
                                                       OF_ISA(store_totals)};
