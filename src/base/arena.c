#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

struct fh_arena_chunk {
    struct fh_arena_chunk *earlier;
    char bytes[];
};

void *fh_grow_arena(struct fh_arena *arena, size_t kept, size_t bytes)
{
    size_t capacity = (size_t)fh_max((int64_t)(2 * kept + bytes), 32 * FH_KIB);
    char *block = arena->next - kept;
    /* A block that has a chunk to itself grows with it, and so leaves no copy behind. */
    struct fh_arena_chunk *own =
        arena->chunks && block == arena->chunks->bytes ? arena->chunks : NULL;
    struct fh_arena_chunk *chunk = realloc(own, sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    if (!own) {
        chunk->earlier = arena->chunks;
        memcpy(chunk->bytes, block, kept);
    }
    *arena = (struct fh_arena){chunk->bytes + kept + bytes, chunk->bytes + capacity, chunk};
    return chunk->bytes;
}

void fh_free_arena_chunks(struct fh_arena *arena)
{
    for (struct fh_arena_chunk *chunk; (chunk = arena->chunks); free(chunk))
        arena->chunks = chunk->earlier;
}
