/* The primitives in plain C, for any processor. */
#pragma once

#define ISA_NAME "portable"
#define OF_ISA(name) fh_portable_##name

#define IS_PORTABLE
#define SLEEF_SUFFIX "purecfma"

#include "cpu/kernels/narrow.h"

FH_TEMPLATE vector zip_from(vector a, vector b, int width, int64_t start)
{
    char zipped[VECTOR_BYTES];
    for (int64_t i = 0; i < VECTOR_BYTES / 2; i += width) {
        memcpy(zipped + 2 * i, (const char *)&a + start + i, width);
        memcpy(zipped + 2 * i + width, (const char *)&b + start + i, width);
    }
    return load(zipped);
}

FH_TEMPLATE vector zip_low(vector a, vector b, int width)
{
    return zip_from(a, b, width, 0);
}

FH_TEMPLATE vector zip_high(vector a, vector b, int width)
{
    return zip_from(a, b, width, VECTOR_BYTES / 2);
}

FH_TEMPLATE float_vector widen_f16(half_vector v)
{
    uint16_t halves[FLOAT_LANES];
    float_vector wide;
    memcpy(halves, &v, sizeof v);
    for (int i = 0; i < FLOAT_LANES; i++)
        wide[i] = fh_f16_to_float(halves[i]);
    return wide;
}

FH_TEMPLATE half_vector narrow_f16(float_vector v)
{
    uint16_t halves[FLOAT_LANES];
    half_vector narrow;
    for (int i = 0; i < FLOAT_LANES; i++)
        halves[i] = fh_float_to_f16(v[i]);
    memcpy(&narrow, halves, sizeof narrow);
    return narrow;
}

FH_TEMPLATE long_vector multiply_words(long_vector v, uint32_t factor)
{
    return (v & UINT32_MAX) * factor;
}
