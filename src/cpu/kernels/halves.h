/* A vector of 16-bit floats as two vectors of floats. For bfloat16 those are its even and its odd
 * elements, which widen where they are. */
#pragma once

#include "cpu/kernels/vector.h"

FH_TEMPLATE float_vector load_half(const char *from, bool is_bf16, int part)
{
    if (is_bf16)
        return (float_vector)(part ? (word_vector)load(from) & 0xffff0000
                                   : (word_vector)load(from) << 16);
    half_vector v;
    memcpy(&v, from + part * sizeof v, sizeof v);
    return widen_f16(v);
}

/* As fh_float_to_bf16, in the top halves. */
FH_TEMPLATE word_vector round_to_bf16(float_vector v)
{
    word_vector bits = (word_vector)v,
                is_nan = (word_vector)(v != v); // NOLINT(misc-redundant-expression)
    return (is_nan & (bits | 0x400000)) | (~is_nan & (bits + 0x7fff + (bits >> 16 & 1)));
}

FH_TEMPLATE vector narrow_halves(bool is_bf16, const float_vector *parts)
{
    return is_bf16
               ? (vector)(round_to_bf16(parts[0]) >> 16 | (round_to_bf16(parts[1]) & 0xffff0000))
               : join_halves(narrow_f16(parts[0]), narrow_f16(parts[1]));
}

FH_TEMPLATE void store_or_stream(char *to, vector v, bool streams)
{
    if (streams)
        stream(to, v);
    else
        store(to, v);
}
