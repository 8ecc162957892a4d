/* Virtual memory: ranges of addresses, physical memory, and the mappings of one into the other.
 * Sizes and offsets are multiples of FH_PAGE_BYTES. */
#pragma once

#include "runtime/place.h"
#include "runtime/stream.h"

int fh_reserve(const struct fh_config *config, size_t bytes, size_t alignment, void **address);
int fh_unreserve(void *address);

/* The memory lasts until its handle is freed and its last mapping has gone. */
int fh_create_physical(const struct fh_config *config, int device, size_t bytes, void **handle);
int fh_free_physical(void *handle);

int fh_map_physical(void *address, size_t bytes, size_t offset, void *handle);
/* Waits for the streams that have used the mapping. */
int fh_unmap_physical(void *address);

/* As fh_use_memory, for an address in no allocation. Every byte must be mapped. */
int fh_use_reserved(const struct fh_extent *extent, const struct fh_stream *stream, int code,
                    struct fh_place *place);

/* It grows whenever a mapping ends. */
uint64_t fh_unmap_count(void);
