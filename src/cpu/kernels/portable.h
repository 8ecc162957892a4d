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

enum { VECTOR_REGISTERS = 16 };

/* The C library's fmaf is very slow on a processor without the instruction. In double precision the
 * product is exact, and a sum that is rounded to odd then rounds to float as the exact one would.
 * Inlining it into unrolled kernels would double the time of the whole build. */
static __attribute__((noinline, unused)) float_vector multiply_add(float_vector a, float_vector b,
                                                                   float_vector c)
{
    for (int i = 0; i < FLOAT_LANES; i++) {
        double product = (double)a[i] * b[i], sum = product + c[i], part = sum - product;
        double error = (product - (sum - part)) + (c[i] - part);
        uint64_t bits, is_inexact = fabs(error) > 0;
        memcpy(&bits, &sum, sizeof bits);
        bits = (bits - (is_inexact & ((error < 0) != (sum < 0)))) | is_inexact;
        memcpy(&sum, &bits, sizeof sum);
        c[i] = (float)sum;
    }
    return c;
}
