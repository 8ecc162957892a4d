/* An arena: memory that is handed out in order, and freed all at once. It starts in a buffer of its
 * owner's, so that a small job never calls malloc. */
#pragma once

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

struct fh_arena {
    char *next, *end;
    struct fh_arena_chunk *chunks;
};

static inline size_t fh_arena_bytes(size_t bytes)
{
    return bytes + -bytes % alignof(int64_t);
}

static inline void fh_begin_arena(struct fh_arena *arena, char *buffer, size_t bytes)
{
    *arena = (struct fh_arena){buffer, buffer + bytes, NULL};
}

/* The slow path of the next two. It keeps the last `kept` bytes that were handed out. */
FH_SHARED void *fh_grow_arena(struct fh_arena *arena, size_t kept, size_t bytes);

/* Adds `bytes` to the latest block, which has `kept` so far, and returns where the block now
 * starts. After NULL, for lack of memory, it is as it was. */
static inline void *fh_arena_extend(struct fh_arena *arena, size_t kept, size_t bytes)
{
    if (bytes > (size_t)(arena->end - arena->next))
        return fh_grow_arena(arena, kept, bytes);
    arena->next += bytes;
    return arena->next - bytes - kept;
}

static inline void *fh_arena_allocate(struct fh_arena *arena, size_t bytes)
{
    return fh_arena_extend(arena, 0, fh_arena_bytes(bytes));
}

FH_SHARED void fh_free_arena_chunks(struct fh_arena *arena);

static inline void fh_end_arena(struct fh_arena *arena)
{
    if (arena->chunks)
        fh_free_arena_chunks(arena);
}
