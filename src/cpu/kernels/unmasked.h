/* Partial vectors for instruction sets that have no byte masks. */
#pragma once

#include "cpu/kernels/vector.h"

#define HAS_MASKS 0

struct short_copy {
    char *to;
    const char *from;
};

FH_TEMPLATE void copy_short(const void *arguments, int64_t bytes, int unit)
{
    const struct short_copy *copy = arguments;
    if (unit < VECTOR_BYTES)
        move_piece(copy->to, copy->from, bytes, unit);
}

FH_TEMPLATE vector load_part(const char *from, int64_t bytes)
{
    char lanes[VECTOR_BYTES] = {0};
    with_unit(copy_short, &(struct short_copy){lanes, from}, bytes);
    return load(lanes);
}

FH_TEMPLATE void store_part(char *to, vector v, int64_t bytes)
{
    char lanes[VECTOR_BYTES];
    store(lanes, v);
    with_unit(copy_short, &(struct short_copy){to, lanes}, bytes);
}
