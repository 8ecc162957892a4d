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

/* As fh_float_to_bf16, in the top halves. A NaN that arithmetic made from bfloat16 alone is tame:
 * its low half is zero, so it needs no care. */
FH_TEMPLATE word_vector round_to_bf16(float_vector v, bool is_tame)
{
    word_vector bits = (word_vector)v, rounded = bits + 0x7fff + (bits >> 16 & 1),
                is_nan = (word_vector)(v != v); // NOLINT(misc-redundant-expression)
    return is_tame ? rounded : (is_nan & (bits | 0x400000)) | (~is_nan & rounded);
}

FH_TEMPLATE vector narrow_halves(bool is_bf16, bool is_tame, const float_vector *parts)
{
    if (!is_bf16)
        return join_halves(narrow_f16(parts[0]), narrow_f16(parts[1]));
    return (vector)(round_to_bf16(parts[0], is_tame) >> 16 |
                    (round_to_bf16(parts[1], is_tame) & 0xffff0000));
}

FH_TEMPLATE void store_or_stream(char *to, vector v, bool streams)
{
    if (streams)
        stream(to, v);
    else
        store(to, v);
}
