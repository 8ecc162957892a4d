/* The primitives that plain C expresses well enough on vectors of 16 bytes. */
#pragma once

#define VECTOR_BYTES 16

#include "cpu/kernels/unmasked.h"

/* Arm cores notice a stream of whole lines by themselves. */
FH_TEMPLATE void stream(char *to, vector v)
{
    store(to, v);
}

typedef uint16_t short_halves __attribute__((vector_size(VECTOR_BYTES / 2)));

FH_TEMPLATE float_vector widen_bf16(half_vector v)
{
    return (float_vector)(__builtin_convertvector((short_halves)v, word_vector) << 16);
}

FH_TEMPLATE float_vector greater_floats(float_vector a, float_vector b)
{
    word_vector takes_a = (word_vector)(a > b);
    return (float_vector)((takes_a & (word_vector)a) | (~takes_a & (word_vector)b));
}

FH_TEMPLATE vector join_halves(half_vector low, half_vector high)
{
    return (vector){low[0], high[0]};
}

FH_TEMPLATE vector top_halves(word_vector low, word_vector high)
{
    return join_halves((half_vector) __builtin_convertvector(low >> 16, short_halves),
                       (half_vector) __builtin_convertvector(high >> 16, short_halves));
}

FH_TEMPLATE vector load_lanes(const char *from, int64_t pitch)
{
    (void)pitch;
    return load(from);
}

FH_TEMPLATE void store_lanes(char *to, int64_t pitch, vector v)
{
    (void)pitch;
    store(to, v);
}

FH_TEMPLATE vector load_widened(const char *from)
{
    return (vector){fh_load_index(from, sizeof(int32_t), 0),
                    fh_load_index(from, sizeof(int32_t), 1)};
}

FH_TEMPLATE int store_where_negative(uint64_t *to, long_vector v, long_vector signs)
{
    uint64_t first = signs[0] >> 63;
    to[0] = v[0];
    to[first] = v[1];
    return (int)(first + (signs[1] >> 63));
}

FH_TEMPLATE float_vector broadcast_float(float x)
{
    return (float_vector){x, x, x, x};
}

FH_TEMPLATE word_vector extend_halves(half_vector v)
{
    return __builtin_convertvector((short_vector)v, word_vector);
}

FH_TEMPLATE vector load_signed_bytes(const char *from)
{
    typedef int8_t four_bytes __attribute__((vector_size(4)));
    four_bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return (vector) __builtin_convertvector(bytes, word_vector);
}
