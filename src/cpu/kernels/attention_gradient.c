/* The backward pass of FlashAttention-2. For a block of query rows and 64 keys at a time, it makes
 * the probabilities again from each row's saved statistics, and then does four more matmuls.
 *
 * Every total is one chain of multiply-adds, in the order of the keys or of the rows. So neither
 * the instruction set nor the way in which threads share the work changes a bit. */
#include ISA_HEADER

#include "cpu/kernels/attention_tiles.h"

/* Rows that see no key of a block are skipped so many at a time. */
enum { SKIPPED_ROWS = 6 };

/* The parts of the scratch memory, as rows of floats. */
struct buffers {
    float *turned_keys, *turned_values, *keys;
    float *queries, *out_gradients, *query_totals;
    float *probabilities, *score_gradients; /* KEYS for each row */
    float *offsets;                         /* the same for SKIPPED_ROWS */
    int64_t pitch, value_pitch;
    float deltas[FH_GRADIENT_ROWS]; /* the paper's D: the output's dot product with its gradient */
};

FH_TEMPLATE void load_transposed(aclDataType dtype, float *to, const char *from, int64_t pitch,
                                 int count, int size)
{
    for (int key = 0; key < count; key += FLOAT_LANES)
        transpose_keys(dtype, to + key, from + key * pitch, pitch, count - key, size, NULL);
}

FH_TEMPLATE void load_keys(aclDataType dtype, const struct fh_attention_block *job,
                           const struct buffers *own, int64_t first, int count)
{
    const struct fh_head_rows *key = &job->operands->key, *value = &job->operands->value;
    struct fh_row_place at = fh_place_of_key(job->operands, job->place, first);
    const char *keys = fh_row_at(key, at);
    for (int i = 0; i < count; i++)
        widen_row(dtype, own->keys + i * own->pitch, keys + i * key->strides[FH_ROW_AXIS],
                  job->head_size, own->pitch);
    load_transposed(dtype, own->turned_keys, keys, key->strides[FH_ROW_AXIS], count,
                    job->head_size);
    load_transposed(dtype, own->turned_values, fh_row_at(value, at), value->strides[FH_ROW_AXIS],
                    count, job->value_head_size);
}

static float delta_of(const struct fh_attention_block *job, const char *out, const float *gradient)
{
    float sums[FH_ACCUMULATORS] = {0};
    for (int i = 0; i < job->value_head_size; i += FH_ACCUMULATORS)
        for (int lane = 0; lane < FH_ACCUMULATORS; lane += FLOAT_LANES) {
            float_vector outs =
                load_floats(job->out_dtype, out + (i + lane) * width_of(job->out_dtype),
                            job->value_head_size - i - lane);
            put_floats(sums + lane,
                       multiply_add(outs, floats_at(gradient + i + lane), floats_at(sums + lane)));
        }
    return sum_of_accumulators(sums);
}

/* Turns a row's dot products into probabilities after dropout, and the gradients of those into the
 * gradients of its scores. */
FH_TEMPLATE void differentiate_row(const struct fh_attention_block *job,
                                   const struct fh_attention_row *row, float delta, int64_t first,
                                   const float *restrict offsets, float *restrict probabilities,
                                   float *restrict gradients)
{
    /* Only a row that sees no key has a sum below 1. */
    float share = 1 / (row->sum < 1 ? 1 : row->sum), scale = job->scale, row_max = row->row_max,
          boost = job->dropout_scale;
    char is_kept[KEYS];
    if (row->dropout_mask) {
        read_mask(is_kept, row->dropout_mask, first, job->key_count);
        for (int i = 0; i < KEYS; i++)
            gradients[i] = is_kept[i] ? gradients[i] * boost : 0;
    }
    for (int i = 0; i < KEYS; i++) {
        /* A row_max that was rounded another way may be less than a score. */
        float exponent = fh_fma(probabilities[i], scale, offsets[i]) - row_max;
        float probability = decay(exponent > 0 ? 0 : exponent) * share;
        probabilities[i] = offsets[i] == -INFINITY ? 0 : probability;
        gradients[i] = offsets[i] == -INFINITY ? 0 : probability * (gradients[i] - delta);
    }
    if (row->dropout_mask)
        for (int i = 0; i < KEYS; i++)
            probabilities[i] = is_kept[i] ? probabilities[i] * boost : 0;
}

/* Makes the probabilities and the gradients of the scores. Returns the rows that have any. */
static struct fh_range differentiate_scores(const struct fh_attention_block *job,
                                            const struct buffers *own, int64_t first, int count)
{
    struct fh_range seen = {0, 0};
    for (int top = 0; top < job->row_count; top += SKIPPED_ROWS) {
        int rows = (int)fh_min(SKIPPED_ROWS, job->row_count - top);
        float *probabilities = own->probabilities + top * KEYS,
              *gradients = own->score_gradients + top * KEYS;
        bool is_seen = false;
        for (int i = 0; i < rows; i++)
            is_seen |= find_offsets(own->offsets + i * KEYS, job, &job->rows[top + i], first);
        if (!is_seen)
            continue;
        if (seen.end == 0) {
            WITH_FLOAT_DTYPE(load_keys, job->dtype, job, own, first, count);
            seen.begin = top;
        } else {
            size_t gap = (size_t)(top - seen.end) * KEYS * sizeof(float);
            memset(own->probabilities + seen.end * KEYS, 0, gap);
            memset(own->score_gradients + seen.end * KEYS, 0, gap);
        }
        seen.end = top + rows;
        multiply(rows, &(struct tile){probabilities, own->queries + top * own->pitch,
                                      own->turned_keys, KEYS, own->pitch, 1, job->head_size, true});
        multiply(rows, &(struct tile){gradients, own->out_gradients + top * own->value_pitch,
                                      own->turned_values, KEYS, own->value_pitch, 1,
                                      job->value_head_size, true});
        for (int i = 0; i < rows; i++)
            differentiate_row(job, &job->rows[top + i], own->deltas[top + i], first,
                              own->offsets + i * KEYS, probabilities + i * KEYS,
                              gradients + i * KEYS);
    }
    return seen;
}

static void add_gradients(const struct fh_attention_block *job,
                          const struct fh_attention_totals *totals, const struct buffers *own,
                          int64_t first)
{
    int count = (int)fh_min(KEYS, job->key_count - first);
    struct fh_range seen = differentiate_scores(job, own, first, count);
    int64_t top = seen.begin, key = first - totals->keys.begin;
    int rows = (int)(seen.end - seen.begin);
    const float *gradients = own->score_gradients + top * KEYS;
    if (rows > 0 && totals->stores_queries)
        multiply(rows, &(struct tile){own->query_totals + top * own->pitch, gradients, own->keys,
                                      own->pitch, KEYS, 1, count, false});
    if (rows == 0 || !totals->of_keys)
        return;
    multiply(count,
             &(struct tile){totals->of_keys + key * own->pitch, gradients,
                            own->queries + top * own->pitch, own->pitch, 1, KEYS, rows, false});
    multiply(count, &(struct tile){totals->of_values + key * own->value_pitch,
                                   own->probabilities + top * KEYS,
                                   own->out_gradients + top * own->value_pitch, own->value_pitch, 1,
                                   KEYS, rows, false});
}

void OF_ISA(store_totals)(aclDataType dtype, char *to, int64_t stride, const float *totals,
                          int count, float scale)
{
    store_scaled(dtype, to, stride, totals, count, scale);
}

void OF_ISA(differentiate)(const struct fh_attention_block *job,
                           const struct fh_attention_totals *totals, float *scratch)
{
    struct fh_range seen = keys_seen_by(job);
    seen = (struct fh_range){fh_max(seen.begin, totals->keys.begin),
                             fh_min(seen.end, totals->keys.end)};
    if (seen.begin >= seen.end && !totals->stores_queries)
        return;
    struct buffers own = {scratch, .pitch = fh_totals_pitch(job->head_size),
                          .value_pitch = fh_totals_pitch(job->value_head_size)};
    own.turned_values = own.turned_keys + KEYS * own.pitch;
    own.keys = own.turned_values + KEYS * own.value_pitch;
    own.offsets = own.keys + KEYS * own.pitch;
    own.probabilities = own.offsets + SKIPPED_ROWS * KEYS;
    own.score_gradients = own.probabilities + job->row_count * KEYS;
    own.queries = own.score_gradients + job->row_count * KEYS;
    own.out_gradients = own.queries + job->row_count * own.pitch;
    own.query_totals = own.out_gradients + job->row_count * own.value_pitch;
    memset(own.query_totals, 0, (size_t)(job->row_count * own.pitch) * sizeof(float));
    /* What lies beyond the last key is multiplied too, and a subnormal there would be slow. */
    if (job->key_count - seen.begin < KEYS)
        memset(own.turned_keys, 0, (size_t)(own.pitch + own.value_pitch) * KEYS * sizeof(float));
    for (int i = 0; i < job->row_count; i++) {
        const struct fh_attention_row *row = &job->rows[i];
        float *gradient = own.out_gradients + i * own.value_pitch;
        WITH_FLOAT_DTYPE(widen_row, job->dtype, own.queries + i * own.pitch, row->query,
                         job->head_size, own.pitch);
        WITH_FLOAT_DTYPE(widen_row, job->out_gradient_dtype, gradient, row->out_gradient,
                         job->value_head_size, own.value_pitch);
        own.deltas[i] = delta_of(job, row->out, gradient);
    }
    for (int64_t first = seen.begin / KEYS * KEYS; first < seen.end; first += KEYS)
        add_gradients(job, totals, &own, first);
    for (int i = 0; totals->stores_queries && i < job->row_count; i++)
        OF_ISA(store_totals)
    (job->dtype, job->rows[i].query_gradient, job->out_stride, own.query_totals + i * own.pitch,
     job->head_size, job->scale);
}
