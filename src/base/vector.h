/* An array that grows. It starts as zeros, and its owner frees the items. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct fh_vector {
    void *items;
    size_t count, room;
};

/* False if memory is short. */
static inline bool fh_push(struct fh_vector *vector, const void *item, size_t item_bytes)
{
    if (vector->count == vector->room) {
        size_t room = 2 * vector->room + 4;
        void *grown = reallocarray(vector->items, room, item_bytes);
        if (!grown)
            return false;
        vector->items = grown;
        vector->room = room;
    }
    memcpy((char *)vector->items + vector->count++ * item_bytes, item, item_bytes);
    return true;
}
