/* The functions that neural networks spend their time in, for float.
 *
 * They have no branches or tables, so loops over them vectorise, and only operations that IEEE 754
 * defines, so every processor and back end gives the same bits. `make prove-math` tries every
 * input; run it after any change.
 *
 * Each polynomial is a minimax fit (Lawson's iteration on 600 Chebyshev points), whose coefficients
 * were rounded to float from the lowest up, with the rest fitted again after each. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/float16.h"

#if defined(__x86_64__) && !defined(__FMA__) && !defined(__CUDACC__)
/* Without the instruction, the C library's takes many times longer than this. The product is exact
 * in double, and a sum that is rounded to odd there can be rounded again without harm. */
FH_ELEMENT float fh_fma(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c, from_c = sum - product;
    double lost = (product - (sum - from_c)) + (c - from_c);
    double last_bit = fabs(lost) > 0 ? 0x1p-1074 : 0;
    uint64_t bits, lost_bits, is_inexact;
    memcpy(&bits, &sum, sizeof bits);
    memcpy(&lost_bits, &lost, sizeof bits);
    memcpy(&is_inexact, &last_bit, sizeof bits);
    bits = (bits - ((bits ^ lost_bits) >> 63 & is_inexact)) | is_inexact;
    memcpy(&sum, &bits, sizeof sum);
    return (float)sum;
}
#else
FH_ELEMENT float fh_fma(float a, float b, float c)
{
    return fmaf(a, b, c);
}
#endif

/* The coefficients run from the highest down. */
FH_ELEMENT float fh_polynomial(float x, const float *coefficients, int count)
{
    float sum = coefficients[0];
#ifndef __CUDACC__
#pragma GCC unroll 8
#endif
    for (int i = 1; i < count; i++)
        sum = fh_fma(sum, x, coefficients[i]);
    return sum;
}

/* The lesser of |x| and `most`, which is also the answer for a NaN. Comparing the bits takes one
 * instruction, where compilers spend two on floats. */
FH_ELEMENT float fh_size_up_to(float x, float most)
{
    uint32_t size = fh_float_bits(x) & 0x7fffffff, limit = fh_float_bits(most);
    return fh_bits_float(size < limit ? size : limit);
}

#define FH_LN2 0.6931472F
#define FH_LN2_REST (-1.9046542e-9F)

/* exp(x) = 2^n (1 + r * slope). The low bits of `exponent` are n + bias. */
struct fh_exp_parts {
    uint32_t exponent;
    float r, slope;
};

FH_ELEMENT struct fh_exp_parts fh_split_exp(float x, float bias)
{
    /* Of (exp(r) - 1) / r for |r| <= 0.3467. The relative error of exp(r) is 3.2e-9. */
    const float slope[] = {0.0013820995F, 0.008368673F, 0.041668262F, 0.16666521F, 0.49999994F, 1};
    /* A sum of this size has no bits left for a fraction. */
    const float rounder = 0x1.8p23F + bias;
    float rounded = fh_fma(x, 1.442695F, rounder), n = rounded - rounder;
    struct fh_exp_parts parts;
    parts.exponent = fh_float_bits(rounded);
    parts.r = fh_fma(n, -FH_LN2_REST, fh_fma(n, -FH_LN2, x));
    parts.slope = fh_polynomial(parts.r, slope, FH_COUNT_OF(slope));
    return parts;
}

FH_ELEMENT float fh_exp(float x)
{
    float within = copysignf(fh_size_up_to(x, 150), x);
    struct fh_exp_parts parts = fh_split_exp(within, 2 * 127);
    /* As two factors, 2^n reaches the subnormals and infinity. */
    uint32_t half = parts.exponent >> 1 << 23, rest = (parts.exponent << 23) - half;
    float y = fh_fma(parts.r, parts.slope, 1) * fh_bits_float(half) * fh_bits_float(rest);
    return x == x ? y : x; // NOLINT(misc-redundant-expression)
}

/* Scaled by FH_LIFT, the exponentials that matter are all normal numbers, so 2^n is one factor. */
#define FH_LIFT 0x1p32F
#define FH_DEEPEST 110.0F

/* FH_LIFT * exp(x), for x from -FH_DEEPEST, where it is 0, up to 60. It passes a NaN on. */
FH_ELEMENT float fh_lifted_exp(float x)
{
    struct fh_exp_parts parts = fh_split_exp(x, 127 + 32);
    return fh_fma(parts.r, parts.slope, 1) * fh_bits_float(parts.exponent << 23);
}

/* FH_LIFT * exp(-|x|), and 0 for a NaN. */
FH_ELEMENT float fh_lifted_decay(float x)
{
    return fh_lifted_exp(-fh_size_up_to(x, FH_DEEPEST));
}

FH_ELEMENT float fh_log(float x)
{
    /* Of (log(1 + f) - f) / f^2 for 1 + f from sqrt(1/2) to sqrt(2). The relative error of the
     * logarithm is 3.1e-8. */
    const float curve[] = {0.087394305F, -0.1430936F,  0.14916925F, -0.16570109F,
                           0.19962151F,  -0.25001782F, 0.33333948F, -0.4999999F};
    const uint32_t root_of_half = 0x3f3504f3;
    bool is_tiny = x < 0x1p-126F;
    uint32_t above = fh_float_bits(x * (is_tiny ? 0x1p23F : 1)) - root_of_half;
    float n = (float)((int32_t)above >> 23) - (is_tiny ? 23.0F : 0);
    float f = fh_bits_float((above & 0x7fffff) + root_of_half) - 1;
    float y = fh_fma(n, FH_LN2, fh_fma(f * f, fh_polynomial(f, curve, FH_COUNT_OF(curve)), f));
    y = x < INFINITY ? y : x;
    y = x == 0 ? -INFINITY : y;
    return x < 0 ? NAN : y;
}

/* With m = exp(2|x|) - 1 it is m / (m + 2), and nothing cancels. */
FH_ELEMENT float fh_tanh(float x)
{
    struct fh_exp_parts parts = fh_split_exp(2 * fh_size_up_to(x, 10), 127);
    float scale = fh_bits_float(parts.exponent << 23);
    float m = fh_fma(parts.r * scale, parts.slope, scale - 1);
    return x == x ? copysignf(m / (m + 2), x) : x; // NOLINT(misc-redundant-expression)
}

FH_ELEMENT float fh_erf(float x)
{
    /* Of erf(x) / x - 1 in x^2, up to 1. The relative error of erf is 1.5e-9. */
    const float inner[] = {7.806903e-05F, -0.0007997853F, 0.005187162F, -0.026853347F,
                           0.11283579F,   -0.37612626F,   0.12837917F};
    /* Of log(4 erfc(x)) in x - 1, for x from 1 to 4.2. The absolute error of erf is 2.7e-9. */
    const float outer[] = {0.00015912876F, -0.0017334803F, 0.009776726F, -0.04144039F,
                           -0.8431316F,    -2.6389658F,    -0.46331117F};
    float near = fh_fma(x, fh_polynomial(x * x, inner, FH_COUNT_OF(inner)), x);
    float tail =
        fh_lifted_exp(fh_polynomial(fh_size_up_to(x, 4.2F) - 1, outer, FH_COUNT_OF(outer)));
    return fabsf(x) >= 1 ? copysignf(fh_fma(tail, -0.25F / FH_LIFT, 1), x) : near;
}

FH_ELEMENT float fh_sigmoid(float x)
{
    float decay = fh_lifted_decay(x);
    float y = (x < 0 ? decay : FH_LIFT) / (FH_LIFT + decay);
    return x == x ? y : x; // NOLINT(misc-redundant-expression)
}

/* For a factor that is a NaN if x is. The product may be normal where the sigmoid is not. */
FH_ELEMENT float fh_times_sigmoid(float factor, float x)
{
    float decay = fh_lifted_decay(x);
    return (x < 0 ? factor * decay * (1 / FH_LIFT) : factor) / fh_fma(decay, 1 / FH_LIFT, 1);
}

FH_ELEMENT float fh_gelu_tanh(float x)
{
    return fh_times_sigmoid(x, x * fh_fma(x * x, 0.07135481627F, 1.5957691216F));
}

FH_ELEMENT float fh_gelu_erf(float x)
{
    /* Of the fourth root of erfc(t / sqrt(2)), which is much more like a polynomial than erfc is,
     * for t up to 5.4. The absolute error of erfc is 1.4e-7. Further out it falls below 0 for good.
     */
    const float root[] = {-3.9690353e-06F, 6.851502e-05F, -0.00036074835F,
                          -5.441336e-05F,  0.0045313514F, 0.0055165594F,
                          -0.05969115F,    -0.19947094F,  1};
    int32_t bits = (int32_t)fh_float_bits(fh_polynomial(fabsf(x), root, FH_COUNT_OF(root)));
    float positive = fh_bits_float((uint32_t)(bits > 0 ? bits : 0)), square = positive * positive;
    float half = copysignf(0.5F, x);
    return x * fh_fma(square * square, -half, 0.5F + half);
}
