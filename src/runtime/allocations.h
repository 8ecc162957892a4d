/* The registry of memory that the runtime has handed out. */
#pragma once

#include "check/memory.h"
#include "runtime/place.h"
#include "runtime/stream.h"

/* `padding` bytes more are reserved, but are out of bounds. */
int fh_allocate(const struct fh_config *config, int device, enum fh_memory_kind kind, size_t bytes,
                size_t padding, void **address);

/* The address is invalid at once. The memory is released when its streams have finished with it. */
int fh_free(void *address, enum fh_memory_kind kind, const char *name);

/* Finds the extent's base. If it is in an allocation or a reservation, then checks that the extent
 * stays inside, failing with `code`, and notes that `stream` (if not NULL) uses that memory. */
int fh_use_memory(const struct fh_extent *extent, const struct fh_stream *stream, int code,
                  struct fh_place *place);

/* While this stays the same, memory that was found is still there. */
uint64_t fh_free_count(void);
