/* The primitives for AVX2 with FMA, F16C and BMI2. */
#pragma once

#define ISA_NAME "avx2"
#define OF_ISA(name) fh_avx2_##name
#define VECTOR_BYTES 32
#define SLEEF_SUFFIX "avx2"

#include <immintrin.h>

#include "cpu/kernels/unmasked.h"

FH_TEMPLATE void stream(char *to, vector v)
{
    _mm256_stream_si256((void *)to, v);
}

FH_TEMPLATE vector load_lanes(const char *from, int64_t pitch)
{
    return _mm256_loadu2_m128i((const void *)(from + pitch), (const void *)from);
}

FH_TEMPLATE void store_lanes(char *to, int64_t pitch, vector v)
{
    _mm256_storeu2_m128i((void *)(to + pitch), (void *)to, v);
}

#define HAS_WORD_LOADS
FH_TEMPLATE vector load_first_words(const char *from, int count)
{
    vector numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm256_maskload_epi32((const int *)from,
                                 _mm256_cmpgt_epi32(_mm256_set1_epi32(count), numbers));
}

#define HAS_GATHERS
FH_TEMPLATE float_vector gather_floats(const char *from, vector at)
{
    return _mm256_mask_i32gather_ps(_mm256_setzero_ps(), (const float *)from, at, (__m256)~at, 4);
}

#define HAS_PICKS
FH_TEMPLATE void pick_bytes(char *to, const char *from, const uint8_t *picks)
{
    /* A shuffle gives zero for an index with its top bit set. */
    __m128i order = _mm_loadu_si128((const void *)picks);
    __m128i low = _mm_shuffle_epi8(_mm_loadu_si128((const void *)from),
                                   _mm_add_epi8(order, _mm_set1_epi8(0x70)));
    __m128i high = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(from + LANE_BYTES)),
                                    _mm_sub_epi8(order, _mm_set1_epi8(LANE_BYTES)));
    _mm_storeu_si128((void *)to, low | high);
}

FH_TEMPLATE vector zip_low(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return _mm256_unpacklo_epi8(a, b);
    case 2:
        return _mm256_unpacklo_epi16(a, b);
    case 4:
        return _mm256_unpacklo_epi32(a, b);
    default:
        return _mm256_unpacklo_epi64(a, b);
    }
}

FH_TEMPLATE vector zip_high(vector a, vector b, int width)
{
    switch (width) {
    case 1:
        return _mm256_unpackhi_epi8(a, b);
    case 2:
        return _mm256_unpackhi_epi16(a, b);
    case 4:
        return _mm256_unpackhi_epi32(a, b);
    default:
        return _mm256_unpackhi_epi64(a, b);
    }
}

FH_TEMPLATE float_vector widen_f16(half_vector v)
{
    return _mm256_cvtph_ps(v);
}

FH_TEMPLATE half_vector narrow_f16(float_vector v)
{
    return _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

FH_TEMPLATE float_vector widen_bf16(half_vector v)
{
    return (float_vector)((word_vector)_mm256_cvtepu16_epi32(v) << 16);
}

FH_TEMPLATE vector top_halves(word_vector low, word_vector high)
{
    return _mm256_permute4x64_epi64(_mm256_packus_epi32((vector)(low >> 16), (vector)(high >> 16)),
                                    0xd8);
}

FH_TEMPLATE float_vector greater_floats(float_vector a, float_vector b)
{
    return _mm256_max_ps(a, b);
}

FH_TEMPLATE vector join_halves(half_vector low, half_vector high)
{
    return _mm256_set_m128i(high, low);
}

FH_TEMPLATE vector load_widened(const char *from)
{
    return _mm256_cvtepi32_epi64(_mm_loadu_si128((const void *)from));
}

FH_TEMPLATE long_vector multiply_words(long_vector v, uint32_t factor)
{
    return (long_vector)_mm256_mul_epu32((vector)v, _mm256_set1_epi64x(factor));
}

FH_TEMPLATE int store_where_negative(uint64_t *to, long_vector v, long_vector signs)
{
    /* For each choice of lanes, the 32-bit words to keep, one in each byte. */
    static const uint64_t orders[] = {
        0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
        0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
        0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};
    int chosen = _mm256_movemask_pd((__m256d)signs);
    vector order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&orders[chosen]));
    store((char *)to, _mm256_permutevar8x32_epi32((vector)v, order));
    return __builtin_popcount((unsigned)chosen);
}

enum { VECTOR_REGISTERS = 16 };

FH_TEMPLATE float_vector multiply_add(float_vector a, float_vector b, float_vector c)
{
    return _mm256_fmadd_ps(a, b, c);
}

FH_TEMPLATE float_vector broadcast_float(float x)
{
    return _mm256_set1_ps(x);
}

FH_TEMPLATE word_vector extend_halves(half_vector v)
{
    return (word_vector)_mm256_cvtepu16_epi32(v);
}

FH_TEMPLATE vector load_signed_bytes(const char *from)
{
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from));
}

FH_TEMPLATE vector even_lanes(vector a, vector b)
{
    return _mm256_permute2x128_si256(a, b, 0x20);
}

FH_TEMPLATE vector odd_lanes(vector a, vector b)
{
    return _mm256_permute2x128_si256(a, b, 0x31);
}
