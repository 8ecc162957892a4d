/* The primitives for AVX-512 F, BW, DQ and VL. */
#pragma once

#define ISA_NAME "avx512"
#define OF_ISA(name) fh_avx512_##name
#define VECTOR_BYTES 64
#define HAS_MASKS 1
#define SLEEF_SUFFIX "avx512f"

#include <immintrin.h>

#include "cpu/kernels/vector.h"

FH_TEMPLATE void stream(char *to, vector v)
{
    _mm512_stream_si512((void *)to, v);
}

/* For a count up to 255. */
FH_TEMPLATE uint64_t first_bits(int64_t count)
{
    return _bzhi_u64(UINT64_MAX, (unsigned)count);
}

FH_TEMPLATE void store_masked(char *to, vector v, uint64_t byte_mask)
{
    _mm512_mask_storeu_epi8(to, byte_mask, v);
}

FH_TEMPLATE vector load_part(const char *from, int64_t bytes)
{
    return _mm512_maskz_loadu_epi8(first_bits(bytes), from);
}

FH_TEMPLATE vector load_masked(vector others, const char *from, int64_t bytes)
{
    return _mm512_mask_loadu_epi8(others, first_bits(bytes), from);
}

FH_TEMPLATE void store_part(char *to, vector v, int64_t bytes)
{
    store_masked(to, v, first_bits(bytes));
}

FH_TEMPLATE vector load_words(const char *from, uint32_t word_mask)
{
    return _mm512_maskz_loadu_epi16(word_mask, from);
}

FH_TEMPLATE void store_words(char *to, vector v, uint32_t word_mask)
{
    _mm512_mask_storeu_epi16(to, word_mask, v);
}

FH_TEMPLATE vector permute_words(vector v, vector order)
{
    return _mm512_permutexvar_epi16(order, v);
}

FH_TEMPLATE vector load_lanes(const char *from, int64_t pitch)
{
    vector v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)from));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + pitch)), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + 2 * pitch)), 2);
    return _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + 3 * pitch)), 3);
}

FH_TEMPLATE void store_lanes(char *to, int64_t pitch, vector v)
{
    _mm_storeu_si128((void *)to, _mm512_castsi512_si128(v));
    _mm_storeu_si128((void *)(to + pitch), _mm512_extracti32x4_epi32(v, 1));
    _mm_storeu_si128((void *)(to + 2 * pitch), _mm512_extracti32x4_epi32(v, 2));
    _mm_storeu_si128((void *)(to + 3 * pitch), _mm512_extracti32x4_epi32(v, 3));
}

FH_TEMPLATE vector zip_low(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return _mm512_unpacklo_epi8(a, b);
    case 2:
        return _mm512_unpacklo_epi16(a, b);
    case 4:
        return _mm512_unpacklo_epi32(a, b);
    default:
        return _mm512_unpacklo_epi64(a, b);
    }
}

FH_TEMPLATE vector zip_high(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return _mm512_unpackhi_epi8(a, b);
    case 2:
        return _mm512_unpackhi_epi16(a, b);
    case 4:
        return _mm512_unpackhi_epi32(a, b);
    default:
        return _mm512_unpackhi_epi64(a, b);
    }
}

FH_TEMPLATE float_vector widen_f16(half_vector v)
{
    return _mm512_cvtph_ps(v);
}

FH_TEMPLATE half_vector narrow_f16(float_vector v)
{
    return _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

FH_TEMPLATE float_vector widen_bf16(half_vector v)
{
    return (float_vector)((word_vector)_mm512_cvtepu16_epi32(v) << 16);
}

FH_TEMPLATE vector top_halves(word_vector low, word_vector high)
{
    const word_vector numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vector odd = (vector)(numbers * 0x40004 + 0x30001);
    return _mm512_permutex2var_epi16((vector)low, odd, (vector)high);
}

FH_TEMPLATE float_vector greater_floats(float_vector a, float_vector b)
{
    return _mm512_max_ps(a, b);
}

FH_TEMPLATE vector join_halves(half_vector low, half_vector high)
{
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

FH_TEMPLATE vector load_widened(const char *from)
{
    return _mm512_cvtepi32_epi64(_mm256_loadu_si256((const void *)from));
}

FH_TEMPLATE long_vector multiply_words(long_vector v, uint32_t factor)
{
    return (long_vector)_mm512_mul_epu32((vector)v, _mm512_set1_epi64(factor));
}

/* Compressing in a register, since doing so into memory is many times slower on Zen 4. */
FH_TEMPLATE int store_where_negative(uint64_t *to, long_vector v, long_vector signs)
{
    __mmask8 chosen = _mm512_movepi64_mask((vector)signs);
    store((char *)to, _mm512_mask_compress_epi64((vector)v, chosen, (vector)v));
    return __builtin_popcount(chosen);
}

enum { VECTOR_REGISTERS = 32 };

FH_TEMPLATE float_vector multiply_add(float_vector a, float_vector b, float_vector c)
{
    return _mm512_fmadd_ps(a, b, c);
}

FH_TEMPLATE float_vector broadcast_float(float x)
{
    return _mm512_set1_ps(x);
}

FH_TEMPLATE word_vector extend_halves(half_vector v)
{
    return (word_vector)_mm512_cvtepu16_epi32(v);
}

FH_TEMPLATE vector load_signed_bytes(const char *from)
{
    return _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
}

#define HAS_GATHERS
FH_TEMPLATE float_vector gather_floats(const char *from, vector at)
{
    vector zeros = {0};
    return _mm512_mask_i32gather_ps((__m512)zeros, _mm512_cmpge_epi32_mask(at, zeros), at, from, 4);
}

#define HAS_FLOAT_PERMUTES
FH_TEMPLATE float_vector permute_floats(float_vector v, word_vector order)
{
    return _mm512_permutexvar_ps((vector)order, v);
}

FH_TEMPLATE vector even_lanes(vector a, vector b)
{
    return _mm512_shuffle_i32x4(a, b, 0x88);
}

FH_TEMPLATE vector odd_lanes(vector a, vector b)
{
    return _mm512_shuffle_i32x4(a, b, 0xdd);
}

/* AVX512-BF16, which the caller has found. As assembly, so that nothing else is compiled for it. */
#define HAS_BF16_PAIRS
FH_TEMPLATE float_vector multiply_add_pairs(float_vector a, float_vector b, float_vector c)
{
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    return c;
}
