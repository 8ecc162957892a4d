/* A stable LSD radix sort of keys with their positions. */
#pragma once

#include "backend/sort_keys.h"

/* The keys have `key_bytes`. Returns whichever of the two arrays of `count` has the result. */
struct fh_sort_item *fh_sort_items(struct fh_sort_item *items, struct fh_sort_item *spare,
                                   int64_t count, int key_bytes, int threads);
