/* The primitives for AArch64's Advanced SIMD. */
#pragma once

#define ISA_NAME "neon"
#define OF_ISA(name) fh_neon_##name
#define FH_ARM_FLOAT16
#define SLEEF_SUFFIX "advsimd"

#include <arm_neon.h>

#include "cpu/kernels/narrow.h"

#define HAS_PICKS
FH_TEMPLATE void pick_bytes(char *to, const char *from, const uint8_t *picks)
{
    uint8x16x2_t window = {{(uint8x16_t)load(from), (uint8x16_t)load(from + LANE_BYTES)}};
    store(to, (vector)vqtbl2q_u8(window, vld1q_u8(picks)));
}

FH_TEMPLATE vector zip_low(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return (vector)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
    case 2:
        return (vector)vzip1q_u16((uint16x8_t)a, (uint16x8_t)b);
    case 4:
        return (vector)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b);
    default:
        return (vector)vzip1q_u64((uint64x2_t)a, (uint64x2_t)b);
    }
}

FH_TEMPLATE vector zip_high(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return (vector)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
    case 2:
        return (vector)vzip2q_u16((uint16x8_t)a, (uint16x8_t)b);
    case 4:
        return (vector)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b);
    default:
        return (vector)vzip2q_u64((uint64x2_t)a, (uint64x2_t)b);
    }
}

FH_TEMPLATE float_vector widen_f16(half_vector v)
{
    return (float_vector)vcvt_f32_f16((float16x4_t)v);
}

FH_TEMPLATE half_vector narrow_f16(float_vector v)
{
    return (half_vector)vcvt_f16_f32((float32x4_t)v);
}

FH_TEMPLATE long_vector multiply_words(long_vector v, uint32_t factor)
{
    return (long_vector)vmull_n_u32(vmovn_u64((uint64x2_t)v), factor);
}

enum { VECTOR_REGISTERS = 32 };

FH_TEMPLATE float_vector multiply_add(float_vector a, float_vector b, float_vector c)
{
    return (float_vector)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}
