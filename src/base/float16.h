/* The two 16-bit floats, converted to nearest, ties to even, whatever the thread's rounding mode.
 * Only Arm's instructions depend on it, so only the kernels, which set it, ask for them. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

FH_ELEMENT uint32_t fh_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FH_ELEMENT float fh_bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FH_ELEMENT uint32_t fh_shift_right_rounded(uint32_t bits, uint32_t shift)
{
    return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

#if defined(__CUDA_ARCH__)
/* The GPU's conversion gives every NaN one sign. */
FH_ELEMENT float fh_f16_to_float(uint16_t half)
{
    return copysignf(__half2float(__ushort_as_half(half)), fh_bits_float((uint32_t)half << 16));
}

FH_ELEMENT uint16_t fh_float_to_f16(float value)
{
    return __half_as_ushort(__float2half_rn(value));
}
#elif defined(__F16C__)
#include <immintrin.h>

FH_ELEMENT float fh_f16_to_float(uint16_t half)
{
    return _cvtsh_ss(half);
}

FH_ELEMENT uint16_t fh_float_to_f16(float value)
{
    return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
}
#elif defined(FH_ARM_FLOAT16)
FH_ELEMENT float fh_f16_to_float(uint16_t half)
{
    __fp16 value;
    memcpy(&value, &half, sizeof half);
    return value;
}

FH_ELEMENT uint16_t fh_float_to_f16(float value)
{
    uint16_t half;
    memcpy(&half, &(__fp16){value}, sizeof half);
    return half;
}
#else
FH_ELEMENT float fh_f16_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t magnitude = half & 0x7fffU;
    uint32_t subnormal = fh_float_bits((float)(int32_t)magnitude * 0x1p-24F);
    uint32_t rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    uint32_t normal = (magnitude << 13) + (rebias << 23);
    return fh_bits_float(sign | (magnitude < 0x400 ? subnormal : normal));
}

FH_ELEMENT uint16_t fh_float_to_f16(float value)
{
    uint32_t sign = (fh_float_bits(value) >> 16) & 0x8000;
    uint32_t magnitude = fh_float_bits(value) & 0x7fffffff;
    uint32_t exponent = magnitude >> 23;
    uint32_t half = 0;
    if (magnitude > 0x7f800000)
        half = 0x7e00 | ((magnitude >> 13) & 0x3ff);
    else if (exponent >= 127 + 16)
        half = 0x7c00;
    else if (exponent >= 127 - 14)
        half = fh_shift_right_rounded(magnitude - ((127U - 15) << 23), 13);
    else if (exponent >= 127 - 25)
        half = fh_shift_right_rounded((magnitude & 0x7fffff) | 0x800000, 126 - exponent);
    return (uint16_t)(sign | half);
}
#endif

FH_ELEMENT float fh_bf16_to_float(uint16_t half)
{
    return fh_bits_float((uint32_t)half << 16);
}

FH_ELEMENT uint16_t fh_float_to_bf16(float value)
{
#ifdef __CUDA_ARCH__
    return __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
    uint32_t bits = fh_float_bits(value);
    int is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (uint16_t)(is_nan ? (bits >> 16) | 0x40 : fh_shift_right_rounded(bits, 16));
#endif
}
