/* Vectors of floats whose elements are evenly spaced in memory. Strides are in bytes. */
#pragma once

#include "cpu/kernels/floats_of.h"

FH_TEMPLATE float_vector load_strided(aclDataType dtype, const char *from, int64_t stride,
                                      int64_t count)
{
    if (stride == width_of(dtype))
        return load_floats(dtype, from, count);
    word_vector words = {0};
    short_vector halves = {0};
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++, from += i < count ? stride : 0) {
        uint32_t bits = 0;
        memcpy(&bits, from, width_of(dtype));
        words[i] = bits;
        halves[i] = (uint16_t)bits;
    }
    return dtype == ACL_FLOAT ? (float_vector)words : widened(dtype, (half_vector)halves);
}

FH_TEMPLATE void store_strided(aclDataType dtype, char *to, int64_t stride, float_vector v,
                               int64_t count)
{
    char elements[VECTOR_BYTES];
    if (stride == width_of(dtype)) {
        store_floats(dtype, to, v, count);
        return;
    }
    store_floats(dtype, elements, v, FLOAT_LANES);
    for (int i = 0; i < fh_min(count, FLOAT_LANES); i++)
        memcpy(to + i * stride, elements + i * width_of(dtype), width_of(dtype));
}

/* Sets the lanes in which the value is infinite or NaN. */
FH_TEMPLATE word_vector not_finite(float_vector v)
{
    return (word_vector)(((word_vector)v & 0x7f800000) == 0x7f800000);
}

FH_TEMPLATE bool is_any_set(word_vector v)
{
    long long bits = 0;
    for (int i = 0; i < LONG_LANES; i++)
        bits |= ((vector)v)[i];
    return bits != 0;
}
