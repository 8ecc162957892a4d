/* From any dtype to any other, by way of a number that holds each exactly. No value is refused:
 * integers wrap, floats truncate and saturate into integers with NaN as 0, and a complex number
 * keeps its real part. With constant dtypes, all of this folds to the plain conversion. */
#pragma once

#include "base/dtype.h"
#include "math/update.h"

enum fh_number_kind { FH_IS_INTEGER, FH_IS_SINGLE, FH_IS_DOUBLE };

struct fh_number {
    enum fh_number_kind kind;
    int64_t integer;
    /* These three are set for every kind. */
    float single;
    double real, imaginary;
};

FH_ELEMENT struct fh_number fh_signed_number(int64_t value)
{
    struct fh_number number = {FH_IS_INTEGER, value, (float)value, (double)value, 0};
    return number;
}

/* 32-bit conversions have vector instructions everywhere. */
FH_ELEMENT struct fh_number fh_narrow_number(int32_t value)
{
    struct fh_number number = {FH_IS_INTEGER, value, (float)value, (double)value, 0};
    return number;
}

FH_ELEMENT struct fh_number fh_unsigned_number(uint64_t value)
{
    struct fh_number number = {FH_IS_INTEGER, (int64_t)value, (float)value, (double)value, 0};
    return number;
}

FH_ELEMENT struct fh_number fh_single_number(float value)
{
    struct fh_number number = {FH_IS_SINGLE, 0, value, value, 0};
    return number;
}

FH_ELEMENT struct fh_number fh_double_number(double real, double imaginary)
{
    struct fh_number number = {FH_IS_DOUBLE, 0, (float)real, real, imaginary};
    return number;
}

FH_ELEMENT bool fh_is_integer(struct fh_number number)
{
    return number.kind == FH_IS_INTEGER;
}

/* Elements at any address. Moving each as its own type is what lets a loop of them vectorise. */
#ifdef FH_ON_GPU
#define FH_ANYWHERE __attribute__((may_alias)) /* a kernel has brought them into registers */
#else
#define FH_ANYWHERE __attribute__((aligned(1), may_alias))
#endif
typedef uint16_t FH_ANYWHERE fh_x16;
typedef uint32_t FH_ANYWHERE fh_x32;
typedef uint64_t FH_ANYWHERE fh_x64;
typedef float FH_ANYWHERE fh_f32;
typedef double FH_ANYWHERE fh_f64;

FH_ELEMENT struct fh_number fh_load_number(aclDataType dtype, const void *from)
{
    switch (dtype) {
    case ACL_BOOL:
        return fh_narrow_number(*(const uint8_t *)from != 0);
    case ACL_UINT8:
        return fh_narrow_number(*(const uint8_t *)from);
    case ACL_INT8:
        return fh_narrow_number(*(const int8_t *)from);
    case ACL_UINT16:
        return fh_narrow_number(*(const fh_x16 *)from);
    case ACL_INT16:
        return fh_narrow_number((int16_t) * (const fh_x16 *)from);
    case ACL_UINT32:
        return fh_signed_number(*(const fh_x32 *)from);
    case ACL_INT32:
        return fh_narrow_number((int32_t) * (const fh_x32 *)from);
    case ACL_UINT64:
        return fh_unsigned_number(*(const fh_x64 *)from);
    case ACL_INT64:
        return fh_signed_number((int64_t) * (const fh_x64 *)from);
    case ACL_FLOAT16:
        return fh_single_number(fh_f16_to_float(*(const fh_x16 *)from));
    case ACL_BF16:
        return fh_single_number(fh_bf16_to_float(*(const fh_x16 *)from));
    case ACL_FLOAT:
        return fh_single_number(*(const fh_f32 *)from);
    case ACL_DOUBLE:
        return fh_double_number(*(const fh_f64 *)from, 0);
    case ACL_COMPLEX64:
        return fh_double_number(((const fh_f32 *)from)[0], ((const fh_f32 *)from)[1]);
    default:
        return fh_double_number(((const fh_f64 *)from)[0], ((const fh_f64 *)from)[1]);
    }
}

FH_ELEMENT struct fh_number fh_number_of(aclDataType dtype, union fh_element value)
{
    return fh_load_number(dtype, &value);
}

/* fh_load_number for memory that a GPU reads too, which faults on an element that is not aligned.
 * The dtype is INT32, INT64 or one of the three floats. */
FH_ELEMENT struct fh_number fh_read_number(aclDataType dtype, const char *from)
{
#ifdef FH_ON_GPU
    int width = dtype == ACL_INT64 ? 8 : dtype == ACL_INT32 || dtype == ACL_FLOAT ? 4 : 2;
    union fh_element value = {};
    if ((uintptr_t)from % width == 0)
        value.x64[0] = width == 8   ? *(const fh_x64 *)from
                       : width == 4 ? *(const fh_x32 *)from
                                    : *(const fh_x16 *)from;
    else
        for (int i = 0; i < width; i++)
            value.x64[0] |= (uint64_t)(uint8_t)from[i] << 8 * i;
    return width == 8           ? fh_number_of(ACL_INT64, value)
           : dtype == ACL_INT32 ? fh_number_of(ACL_INT32, value)
           : dtype == ACL_FLOAT ? fh_number_of(ACL_FLOAT, value)
           : dtype == ACL_BF16  ? fh_number_of(ACL_BF16, value)
                                : fh_number_of(ACL_FLOAT16, value);
#else
    return fh_load_number(dtype, from);
#endif
}

/* For limits within 32 bits, whose conversions have vector instructions everywhere. */
FH_ELEMENT int32_t fh_to_narrow_integer(struct fh_number number, int32_t least, int32_t most)
{
    if (fh_is_integer(number))
        return (int32_t)number.integer;
    if (number.kind == FH_IS_SINGLE) {
        /* As masks, since compilers make a long chain of comparisons of the plain form. */
        float x = number.single;
        int32_t is_above_least = -(int32_t)(x > (float)least),
                is_low = -(int32_t)(x <= (float)least), is_high = -(int32_t)(x >= (float)most);
        uint32_t inside = fh_float_bits(x) & (uint32_t)(is_above_least & ~is_high);
        return (int32_t)fh_bits_float(inside) | (is_low & least) | (is_high & most);
    }
    double above = number.real > least ? number.real : least;
    return (int32_t)(number.real != number.real ? 0 : above < most ? above : most);
}

FH_ELEMENT int64_t fh_to_integer(struct fh_number number, int64_t least, int64_t most)
{
    if (fh_is_integer(number))
        return number.integer;
    if (number.real != number.real)
        return 0;
    if (number.real <= (double)least)
        return least;
    return number.real >= (double)most ? most : (int64_t)number.real;
}

FH_ELEMENT uint64_t fh_to_unsigned(struct fh_number number)
{
    if (fh_is_integer(number))
        return (uint64_t)number.integer;
    return number.real >= 0x1p64 ? UINT64_MAX : number.real > 0 ? (uint64_t)number.real : 0;
}

/* The 16-bit floats are rounded by way of float, as PyTorch rounds them. */
FH_ELEMENT void fh_store_number(aclDataType dtype, void *to, struct fh_number number)
{
    switch (dtype) {
    case ACL_BOOL:
        *(uint8_t *)to = fh_is_integer(number) ? number.integer != 0
                                               : (number.real != 0) | (number.imaginary != 0);
        break;
    case ACL_UINT8:
        *(uint8_t *)to = (uint8_t)fh_to_narrow_integer(number, 0, UINT8_MAX);
        break;
    case ACL_INT8:
        *(uint8_t *)to = (uint8_t)fh_to_narrow_integer(number, INT8_MIN, INT8_MAX);
        break;
    case ACL_UINT16:
        *(fh_x16 *)to = (uint16_t)fh_to_narrow_integer(number, 0, UINT16_MAX);
        break;
    case ACL_INT16:
        *(fh_x16 *)to = (uint16_t)fh_to_narrow_integer(number, INT16_MIN, INT16_MAX);
        break;
    case ACL_UINT32:
        *(fh_x32 *)to = (uint32_t)fh_to_integer(number, 0, UINT32_MAX);
        break;
    case ACL_INT32:
        *(fh_x32 *)to = (uint32_t)fh_to_narrow_integer(number, INT32_MIN, INT32_MAX);
        break;
    case ACL_UINT64:
        *(fh_x64 *)to = fh_to_unsigned(number);
        break;
    case ACL_INT64:
        *(fh_x64 *)to = (uint64_t)fh_to_integer(number, INT64_MIN, INT64_MAX);
        break;
    case ACL_FLOAT16:
        *(fh_x16 *)to = fh_float_to_f16(number.single);
        break;
    case ACL_BF16:
        *(fh_x16 *)to = fh_float_to_bf16(number.single);
        break;
    case ACL_FLOAT:
        ((fh_f32 *)to)[0] = number.single;
        break;
    case ACL_DOUBLE:
        ((fh_f64 *)to)[0] = number.real;
        break;
    case ACL_COMPLEX64:
        ((fh_f32 *)to)[0] = number.single;
        ((fh_f32 *)to)[1] = (float)number.imaginary;
        break;
    default:
        ((fh_f64 *)to)[0] = number.real;
        ((fh_f64 *)to)[1] = number.imaginary;
    }
}

FH_ELEMENT union fh_element fh_element_of(aclDataType dtype, struct fh_number number)
{
    union fh_element value;
    value.x64[0] = value.x64[1] = 0;
    fh_store_number(dtype, &value, number);
    return value;
}

FH_ELEMENT union fh_element fh_convert(aclDataType to, aclDataType from, union fh_element value)
{
    return fh_element_of(to, fh_number_of(from, value));
}
