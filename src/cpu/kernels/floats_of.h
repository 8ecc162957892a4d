/* FLOAT, FLOAT16 or BF16 elements as a vector of floats, and squares of such vectors. */
#pragma once

#include "cpu/kernels/halves.h"

#define UNROLLED _Pragma("GCC unroll 16")

/* multiply_add for a register tile. Left to choose among x86's three forms, gcc moves the sums
 * between registers, and then spills some. */
FH_TEMPLATE float_vector tile_multiply_add(float_vector a, float_vector b, float_vector sum)
{
#if VECTOR_BYTES >= 32
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    return multiply_add(a, b, sum);
#endif
}

FH_TEMPLATE int width_of(aclDataType dtype)
{
    return dtype == ACL_FLOAT ? 4 : 2;
}

FH_TEMPLATE float_vector widened(aclDataType dtype, half_vector v)
{
    return dtype == ACL_BF16 ? widen_bf16(v) : widen_f16(v);
}

/* Less than a vector, and perhaps nothing. */
FH_TEMPLATE vector load_rest(const char *from, int64_t bytes)
{
    return bytes > 0 ? load_part(from, bytes) : (vector){0};
}

FH_TEMPLATE half_vector load_halves(const char *from, int64_t count)
{
    half_vector v;
    if (count >= FLOAT_LANES) {
        memcpy(&v, from, sizeof v);
    } else {
        vector part = load_rest(from, 2 * count);
        memcpy(&v, &part, sizeof v);
    }
    return v;
}

/* Reads no more than `count`, and gives zeros for the rest. */
FH_TEMPLATE float_vector load_floats(aclDataType dtype, const char *from, int64_t count)
{
    if (dtype != ACL_FLOAT)
        return widened(dtype, load_halves(from, count));
    return (float_vector)(count >= FLOAT_LANES ? load(from) : load_rest(from, 4 * count));
}

FH_TEMPLATE float_vector floats_at(const float *from)
{
    return (float_vector)load((const char *)from);
}

FH_TEMPLATE void put_floats(float *to, float_vector v)
{
    store((char *)to, (vector)v);
}

FH_TEMPLATE void store_floats(aclDataType dtype, char *to, float_vector v, int64_t count)
{
    if (dtype == ACL_FLOAT) {
        if (count >= FLOAT_LANES)
            store(to, (vector)v);
        else
            store_part(to, (vector)v, 4 * count);
        return;
    }
    word_vector rounded = round_to_bf16(v, false);
    vector twice = dtype == ACL_BF16 ? top_halves(rounded, rounded)
                                     : join_halves(narrow_f16(v), narrow_f16(v));
    if (count >= FLOAT_LANES)
        memcpy(to, &twice, sizeof twice / 2);
    else
        store_part(to, twice, 2 * count);
}

FH_TEMPLATE void transpose_floats(float_vector *rows)
{
    vector v[FLOAT_LANES], next[FLOAT_LANES];
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i += 4) {
        const vector four[] = {(vector)rows[i], (vector)rows[i + 1], (vector)rows[i + 2],
                               (vector)rows[i + 3]};
        vector a = zip_low(four[0], four[1], 4), b = zip_high(four[0], four[1], 4),
               c = zip_low(four[2], four[3], 4), d = zip_high(four[2], four[3], 4);
        v[i] = zip_low(a, c, 8);
        v[i + 1] = zip_high(a, c, 8);
        v[i + 2] = zip_low(b, d, 8);
        v[i + 3] = zip_high(b, d, 8);
    }
#if VECTOR_BYTES > 16
    UNROLLED
    for (int lanes = VECTOR_BYTES / LANE_BYTES; lanes > 1; lanes /= 2) {
        UNROLLED
        for (int i = 0; i < FLOAT_LANES / 2; i++) {
            int first = i / 4 * 8 + i % 4;
            next[i] = even_lanes(v[first], v[first + 4]);
            next[i + FLOAT_LANES / 2] = odd_lanes(v[first], v[first + 4]);
        }
        UNROLLED
        for (int i = 0; i < FLOAT_LANES; i++)
            v[i] = next[i];
    }
#endif
    (void)next;
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        rows[i] = (float_vector)v[i];
}

/* Calls `body` with the dtype as a constant. */
#define WITH_FLOAT_DTYPE(body, dtype, ...)                                                         \
    ((dtype) == ACL_FLOAT     ? body(ACL_FLOAT, __VA_ARGS__)                                       \
     : (dtype) == ACL_FLOAT16 ? body(ACL_FLOAT16, __VA_ARGS__)                                     \
                              : body(ACL_BF16, __VA_ARGS__))

FH_TEMPLATE void fetch_soon(const char *base, int64_t offset)
{
    __builtin_prefetch((void *)((uintptr_t)base + (uintptr_t)offset), 0, 2);
}

/* A vector from each of `count` lines. Spare lines repeat the last, and `bytes` is how much of a
 * line is left. */
FH_TEMPLATE void load_lines(float_vector *to, int count, aclDataType dtype, const char *from,
                            int64_t pitch, int64_t lines, int64_t bytes, int64_t ahead)
{
    UNROLLED
    for (int i = 0; i < count; i++, from += i < lines ? pitch : 0) {
        fetch_soon(from, ahead);
        /* Pairs of BF16 pass as floats, and the last may be half of one. */
        to[i] = dtype != ACL_FLOAT || bytes >= VECTOR_BYTES
                    ? load_floats(dtype, from, bytes / width_of(dtype))
                    : (float_vector)load_rest(from, bytes);
    }
}

/* A square of such vectors, transposed. */
FH_TEMPLATE void load_turned(float_vector *square, aclDataType dtype, const char *from,
                             int64_t pitch, int64_t lines, int64_t bytes, int64_t ahead)
{
    load_lines(square, FLOAT_LANES, dtype, from, pitch, lines, bytes, ahead);
    transpose_floats(square);
}
