/* An array that grows. It starts as zeros, and its owner frees the items. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct fh_vector {
    void *items;
    size_t count, capacity;
};

/* False if memory is short. */
static inline bool fh_push(struct fh_vector *vector, const void *item, size_t item_bytes)
{
    if (vector->count == vector->capacity) {
        size_t capacity = 2 * vector->capacity + 4;
        void *grown = reallocarray(vector->items, capacity, item_bytes);
        if (!grown)
            return false;
        vector->items = grown;
        vector->capacity = capacity;
    }
    memcpy((char *)vector->items + vector->count++ * item_bytes, item, item_bytes);
    return true;
}
