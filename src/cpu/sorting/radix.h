/* A stable LSD radix sort of keys with their positions. */
#pragma once

#include "backend/sort_keys.h"
#include "base/compiler.h"

FH_TEMPLATE uint64_t fh_key_at(struct fh_key_rule rule, const char *element, int width)
{
    uint64_t bits = 0;
    memcpy(&bits, element, (size_t)width);
    return fh_sort_key(rule, bits);
}

/* The keys have `key_bytes`. Returns whichever of the two arrays of `count` has the result. */
struct fh_sort_item *fh_sort_items(struct fh_sort_item *items, struct fh_sort_item *spare,
                                   int64_t count, int key_bytes, int threads);
