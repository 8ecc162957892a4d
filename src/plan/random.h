/* Counter-based random numbers, with the same bits on every back end. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

struct fh_random_bits {
    uint32_t words[4];
};

/* Philox4x32-10 (Salmon and others, 2011). The offset and the sequence are the two halves of its
 * counter, so that no two sequences share a number, however near they are. */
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
