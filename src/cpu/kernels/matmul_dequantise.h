/* Dequantising weights into vectors of floats. Each is exactly its integer times its scale. */
#pragma once

#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"
#include "math/number.h"

typedef int32_t int_vector __attribute__((vector_size(VECTOR_BYTES)));

/* A K block has a scale for each piece that it touches. One more vector absorbs overruns. */
enum { K_BLOCK_SCALES = FH_MAX_K_BLOCK / FH_PIECE + 1 + FLOAT_LANES };

FH_TEMPLATE word_vector lane_numbers(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (word_vector)load((const char *)numbers);
}

static __attribute__((noinline)) void repeat_scales(float *to, const struct fh_lines *lines,
                                                    const char *from, int64_t piece, int count)
{
    const struct fh_scales *scales = &lines->scales;
    for (int i = 0; i < count; i++) {
        int64_t group = (piece + i) * FH_PIECE / scales->group;
        to[i] = fh_load_number(scales->dtype, from + group * scales->group_stride).single;
    }
}

FH_TEMPLATE void load_scales(float *to, const struct fh_lines *lines, int64_t line, int start,
                             int k_size)
{
    const struct fh_scales *scales = &lines->scales;
    const char *from = scales->data + line * scales->line_stride;
    uint64_t first = (uint64_t)(scales->first_k + start), piece = first / FH_PIECE;
    int count = (int)((first + (uint64_t)k_size + FH_PIECE - 1) / FH_PIECE - piece);
    if (scales->group != FH_PIECE || scales->group_stride != 2) {
        repeat_scales(to, lines, from, (int64_t)piece, count);
        return;
    }
    from += 2 * piece;
    fetch_soon(from, 4 * FLOAT_LANES * scales->line_stride);
    /* The last vector overlaps the one before, since a partial one is slow without masks. */
    for (int i = 0; i < count; i += FLOAT_LANES) {
        int at = (int)fh_max(0, fh_min(i, count - FLOAT_LANES));
        put_floats(to + at, widened(scales->dtype, load_halves(from + 2 * at, count)));
    }
}

/* INT4 unpacks fastest with the two halves of a vector interleaved, so A is permuted to match. */
FH_TEMPLATE float_vector in_weight_order(aclDataType dtype, float_vector v)
{
#ifdef HAS_FLOAT_PERMUTES
    if (dtype == ACL_INT4)
        return permute_floats(v, lane_numbers() / 2 + lane_numbers() % 2 * 8);
#endif
    (void)dtype;
    return v;
}

FH_TEMPLATE float_vector in_k_order(aclDataType dtype, float_vector v)
{
#ifdef HAS_FLOAT_PERMUTES
    if (dtype == ACL_INT4)
        return permute_floats(v, lane_numbers() % 8 * 2 + lane_numbers() / 8);
#endif
    (void)dtype;
    return v;
}

FH_TEMPLATE float_vector load_weights(aclDataType dtype, const char *from, float scale)
{
    if (dtype == ACL_INT8)
        return __builtin_convertvector((int_vector)load_signed_bytes(from), float_vector) * scale;
#ifdef HAS_FLOAT_PERMUTES
    uint64_t nibbles;
    memcpy(&nibbles, from, sizeof nibbles);
    float_vector table =
        __builtin_convertvector((int_vector)(lane_numbers() << 28) >> 28, float_vector) * scale;
    return permute_floats(table,
                          (word_vector)((long_vector){0} + nibbles) >> lane_numbers() / 2 * 4);
#else
    uint32_t nibbles = 0;
    memcpy(&nibbles, from, FLOAT_LANES / 2);
    int_vector tops = (int_vector)(((word_vector){0} + nibbles) << (28 - 4 * lane_numbers()));
    return __builtin_convertvector(tops >> 28, float_vector) * scale;
#endif
}

FH_TEMPLATE int64_t weight_bytes(aclDataType dtype, int64_t k_steps)
{
    return dtype == ACL_INT4 ? k_steps >> 1 : k_steps;
}

FH_TEMPLATE void widen_weights_of(aclDataType dtype, float *to, const struct fh_lines *lines,
                                  int k_size)
{
    unsigned phase = (unsigned)(lines->scales.first_k % FH_PIECE);
    for (int64_t line = 0; line < lines->count; line++, to += k_size) {
        const char *from = lines->data + line * lines->line_stride;
        float scales[K_BLOCK_SCALES];
        load_scales(scales, lines, line, 0, k_size);
        for (int k = 0; k < k_size; k += FLOAT_LANES) {
            const char *at = from + weight_bytes(dtype, k);
            fetch_soon(at, 4 * lines->line_stride);
            float scale = scales[((unsigned)k + phase) / FH_PIECE];
            put_floats(to + k, in_k_order(dtype, load_weights(dtype, at, scale)));
        }
    }
}

static void widen_weights(float *to, const struct fh_lines *lines, int k_size)
{
    if (lines->dtype == ACL_INT4)
        widen_weights_of(ACL_INT4, to, lines, k_size);
    else
        widen_weights_of(ACL_INT8, to, lines, k_size);
}

FH_TEMPLATE void widen_weight_rows_of(aclDataType dtype, float *to, const struct fh_lines *lines,
                                      int k_size, const float *scales, const float *offsets)
{
    for (int64_t k = 0; k < k_size; k++, to += lines->count)
        for (int64_t line = 0; line < lines->count; line += FLOAT_LANES) {
            const char *at = lines->data + k * lines->k_stride + weight_bytes(dtype, line);
            float_vector numbers = in_k_order(dtype, load_weights(dtype, at, 1));
            put_floats(to + line, (numbers + floats_at(offsets + line)) * floats_at(scales + line));
        }
}

static void widen_weight_rows(float *to, const struct fh_lines *lines, int k_size,
                              const float *scales, const float *offsets)
{
    struct fh_lines own = *lines; /* which the stores cannot alias */
    if (own.dtype == ACL_INT4)
        widen_weight_rows_of(ACL_INT4, to, &own, k_size, scales, offsets);
    else
        widen_weight_rows_of(ACL_INT8, to, &own, k_size, scales, offsets);
}
