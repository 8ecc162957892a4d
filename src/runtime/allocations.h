/* The registry of memory that the runtime has handed out. */
#pragma once

#include "check/memory.h"
#include "runtime/stream.h"

/* Where an address lies. */
struct fh_place {
    enum { FH_IN_DEVICE = FH_MEMORY_DEVICE, FH_IN_PINNED = FH_MEMORY_PINNED, FH_IN_PAGEABLE } where;
    int device;
};

/* `padding` bytes more are reserved, but are out of bounds. */
int fh_allocate(const struct fh_config *config, int device, enum fh_memory_kind kind, size_t bytes,
                size_t padding, void **address);

/* The address ends now, and the memory goes when the streams that used it have caught up. */
int fh_free(void *address, enum fh_memory_kind kind, const char *name);

/* Finds `base`. If it is in an allocation, then checks that `bytes` from it stay inside, failing
 * with `code`, and notes that `stream` (if not NULL) uses the allocation. */
int fh_use_memory(const void *base, uint64_t bytes, const char *name,
                  const struct fh_stream *stream, int code, struct fh_place *place);
