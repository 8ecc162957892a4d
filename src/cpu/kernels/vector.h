/* Vector types, for the VECTOR_BYTES that the including file has defined.
 *
 * That file then defines these primitives:
 *   stream(to, v)            a store that bypasses the caches, to an aligned address
 *   load_part, store_part    fewer bytes than a vector, touching no others
 *   load_lanes, store_lanes  16 bytes in each of several rows
 *   zip_low, zip_high        interleave the elements of two vectors within each 16 bytes
 *   widen_f16, narrow_f16    between half a vector of float16 and a vector of float
 *   widen_bf16(v)            the same widening for bfloat16
 *   top_halves(low, high)    the upper 16 bits of each word of two vectors
 *   greater_floats(a, b)     a > b ? a : b, though the sign of a zero and a NaN of `a` may differ
 *   join_halves(low, high)   one vector from two halves
 *   load_widened(from)       half a vector of int32, as int64
 *   multiply_words(v, n)     the low 32 bits of each 64-bit lane times n
 *   store_where_negative     packs the 64-bit lanes that a second vector's signs select
 *   multiply_add(a, b, c)    a * b + c, rounded once
 *   broadcast_float(x)          in every lane
 *   extend_halves            half a vector of 16-bit words, as 32-bit ones
 *   load_signed_bytes(from)  a quarter of a vector of int8, as int32
 *   even_lanes, odd_lanes    every second 16 bytes of two vectors, where they have several
 * and HAS_MASKS, which brings the masked primitives of avx512.h, or else perhaps HAS_PICKS:
 *   pick_bytes               stores any 16 of the 32 bytes at an address
 * and perhaps HAS_WORD_LOADS:
 *   load_first_words         a quicker load_part, for whole 32-bit words
 * and perhaps HAS_GATHERS:
 *   gather_floats(from, at)  the floats at a vector of 32-bit positions, and 0 for a negative one
 * and perhaps HAS_FLOAT_PERMUTES:
 *   permute_floats(v, order) the lanes that the low four bits of each word name */
#pragma once

#include "base/integers.h"
#include "cpu/kernels/kernels.h"

typedef long long vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t word_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t long_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef float float_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t short_vector __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef long long half_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

/* The loop that follows has no iteration that depends on another. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

enum {
    FLOAT_LANES = VECTOR_BYTES / sizeof(float),
    LONG_LANES = VECTOR_BYTES / sizeof(int64_t),
    LANE_BYTES = 16
};

/* A shorter row is mostly partial cache lines, which cannot be streamed. */
enum { LEAST_STREAMED_BYTES = 2 * FH_CACHE_LINE };

/* The part of at least a cache line of bytes that is whole lines. */
FH_TEMPLATE struct fh_range whole_lines(const char *start, int64_t bytes)
{
    int64_t begin = (int64_t)(-(uintptr_t)start % FH_CACHE_LINE);
    return (struct fh_range){begin, begin + ((bytes - begin) & -FH_CACHE_LINE)};
}

FH_TEMPLATE vector load(const char *from)
{
    vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

FH_TEMPLATE void store(char *to, vector v)
{
    memcpy(to, &v, sizeof v);
}

/* For a list that is read once, `step` elements at a time, beside other accesses that crowd out
 * the processor's own prefetching. */
FH_TEMPLATE void read_ahead(const char *list, int width, int64_t position, int step)
{
    enum { AHEAD = 256 };
    for (int byte = 0; byte < step * width; byte += FH_CACHE_LINE)
        __builtin_prefetch((void *)((uintptr_t)list + (position + AHEAD) * width + byte), 0, 3);
}

/* For a sequential read of `bytes` more. The processor's own prefetching stops at each page. */
FH_TEMPLATE void read_on(const char *from, int bytes)
{
#pragma GCC unroll 8
    for (int byte = 0; byte < bytes; byte += FH_CACHE_LINE)
        __builtin_prefetch((void *)((uintptr_t)from + 2 * FH_KIB + byte), 0, 3);
}

/* Copies `bytes`, from `unit` to twice that, as two moves that may overlap. */
FH_TEMPLATE void move_piece(char *to, const char *from, int64_t bytes, int unit)
{
    memcpy(to, from, unit);
    if (bytes != unit)
        memcpy(to + bytes - unit, from + bytes - unit, unit);
}

/* Calls `body` for pieces of 1 to 63 bytes with a constant `unit` for move_piece, and with
 * constant `bytes` too where the two are equal. */
FH_TEMPLATE void with_unit(void (*body)(const void *arguments, int64_t bytes, int unit),
                           const void *arguments, int64_t bytes)
{
    if (bytes == 4)
        body(arguments, 4, 4);
    else if (bytes == 2)
        body(arguments, 2, 2);
    else if (bytes == 8)
        body(arguments, 8, 8);
    else if (bytes == 1)
        body(arguments, 1, 1);
    else if (bytes == 16)
        body(arguments, 16, 16);
    else if (bytes >= 32)
        body(arguments, bytes, 32);
    else if (bytes > 16)
        body(arguments, bytes, 16);
    else if (bytes > 8)
        body(arguments, bytes, 8);
    else if (bytes > 4)
        body(arguments, bytes, 4);
    else
        body(arguments, 3, 2);
}
