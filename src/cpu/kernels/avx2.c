/* The primitives for AVX2 with F16C and BMI2. */
#define ISA_NAME "avx2"
#define KERNEL_TABLE fh_avx2_kernels
#define VECTOR_BYTES 32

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

FH_TEMPLATE struct float_pair widen_f16(vector v)
{
    return (struct float_pair){_mm256_cvtph_ps(_mm256_castsi256_si128(v)),
                               _mm256_cvtph_ps(_mm256_extracti128_si256(v, 1))};
}

FH_TEMPLATE vector narrow_f16(struct float_pair wide)
{
    return _mm256_set_m128i(_mm256_cvtps_ph(wide.high, _MM_FROUND_TO_NEAREST_INT),
                            _mm256_cvtps_ph(wide.low, _MM_FROUND_TO_NEAREST_INT));
}

#include "cpu/kernels/table.h"
