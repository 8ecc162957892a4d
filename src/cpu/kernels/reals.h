/* Names for a template that is included once with REAL_BITS as 32, and once with it as 64. */
#pragma once

#include "cpu/kernels/floats_of.h"
#include "math/number.h"

#define WITH_BITS(name, bits) name##_f##bits
#define WITH_EXPANDED_BITS(name, bits) WITH_BITS(name, bits)
#define TYPED(name) WITH_EXPANDED_BITS(name, REAL_BITS)

/* A number, one at any address, a vector of them, and a vector of integers that are as wide. */
#define REAL TYPED(real)
#define STORED_REAL TYPED(fh)
#define REALS TYPED(reals)
#define MASKS TYPED(masks)
#define REAL_LANES (VECTOR_BYTES * 8 / REAL_BITS)

typedef float real_f32;
typedef double real_f64;
typedef float_vector reals_f32;
typedef double reals_f64 __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t masks_f32 __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t masks_f64 __attribute__((vector_size(VECTOR_BYTES)));

/* The function of the C library for either type. */
#define REAL_MATH(name, x) _Generic((x), float : name##f, double : (name))(x)

/* These take no more than `count` elements, which may be 0 or less. `dtype` is a float whose
 * computing dtype is the template's. */
FH_TEMPLATE reals_f32 load_reals_f32(aclDataType dtype, const char *from, int64_t count)
{
    return load_floats(dtype, from, count);
}

FH_TEMPLATE reals_f64 load_reals_f64(aclDataType dtype, const char *from, int64_t count)
{
    (void)dtype;
    if (count >= LONG_LANES)
        return (reals_f64)load(from);
    double part[LONG_LANES] = {0};
    for (int64_t i = 0; i < count; i++)
        part[i] = ((const fh_f64 *)from)[i];
    return (reals_f64)load((const char *)part);
}

FH_TEMPLATE void store_reals_f32(aclDataType dtype, char *to, reals_f32 v, int64_t count)
{
    if (count > 0)
        store_floats(dtype, to, v, count);
}

FH_TEMPLATE void store_reals_f64(aclDataType dtype, char *to, reals_f64 v, int64_t count)
{
    (void)dtype;
    if (count >= LONG_LANES)
        store(to, (vector)v);
    else
        for (int64_t i = 0; i < count; i++)
            ((fh_f64 *)to)[i] = v[i];
}

/* sum + x * x. Doubles have no fused primitive, and round twice on every instruction set. */
FH_TEMPLATE reals_f32 add_square_f32(reals_f32 sum, reals_f32 x)
{
    return multiply_add(x, x, sum);
}

FH_TEMPLATE reals_f64 add_square_f64(reals_f64 sum, reals_f64 x)
{
    return sum + x * x;
}

FH_TEMPLATE vector blend(vector takes_first, vector first, vector second)
{
    return (first & takes_first) | (second & ~takes_first);
}
