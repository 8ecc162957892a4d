/* Counter-based random numbers, with the same bits on every back end. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

struct fh_random_bits {
    uint32_t words[4];
};

/*
 * Philox4x32-10 (Salmon and others, 2011). The offset and the sequence are the two halves of its
 * counter, so that no two sequences share a number, however near they are.
 */
FH_ELEMENT struct fh_random_bits fh_philox(uint64_t seed, uint64_t sequence, uint64_t offset)
{
    uint32_t a = (uint32_t)offset, b = (uint32_t)(offset >> 32);
    uint32_t c = (uint32_t)sequence, d = (uint32_t)(sequence >> 32);
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t first = (uint64_t)a * 0xd2511f53U, second = (uint64_t)c * 0xcd9e8d57U;
        a = (uint32_t)(second >> 32) ^ b ^ ((uint32_t)seed + round * 0x9e3779b9U);
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ ((uint32_t)(seed >> 32) + round * 0xbb67ae85U);
        d = (uint32_t)first;
    }
    struct fh_random_bits bits = {{a, b, c, d}};
    return bits;
}

/* Uniform in [0, 1). Conversions from int32_t have vector instructions everywhere. */
FH_ELEMENT float fh_random_float(struct fh_random_bits bits)
{
    return (float)(int32_t)(bits.words[0] >> 8) * 0x1p-24F;
}

FH_ELEMENT double fh_random_double(struct fh_random_bits bits)
{
    return (double)fh_random_float(bits) + (double)(int32_t)(bits.words[1] >> 3) * 0x1p-53;
}

/* In [0, span), where 0 stands for 2^64. With all 128 bits, no span has a bias that could show. */
FH_ELEMENT uint64_t fh_random_below(struct fh_random_bits bits, uint64_t span)
{
    /* The top of their product, a word at a time: vectors have no wider multiplication. */
    uint32_t low = (uint32_t)span, high = (uint32_t)(span >> 32);
    uint64_t top = 0;
#ifndef __CUDACC__
#pragma GCC unroll 4
#endif
    for (int i = 3; i >= 0; i--) {
        uint64_t carried = (uint64_t)bits.words[i] * low + (uint32_t)top;
        top = (uint64_t)bits.words[i] * high + (top >> 32) + (carried >> 32);
    }
    return span == 0 ? (uint64_t)bits.words[0] << 32 | bits.words[1] : top;
}

/* Four bits, each set with the chance `odds` in 2^32. */
FH_ELEMENT int64_t fh_random_flags(struct fh_random_bits bits, int64_t odds)
{
    return (int64_t)(bits.words[0] < odds) | (int64_t)(bits.words[1] < odds) << 1 |
           (int64_t)(bits.words[2] < odds) << 2 | (int64_t)(bits.words[3] < odds) << 3;
}
