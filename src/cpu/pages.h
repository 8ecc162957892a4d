#pragma once

#include "backend/backend.h"

extern const struct fh_paging fh_cpu_paging;

/* Private memory at a multiple of `alignment`, or NULL. Both numbers are multiples of a page. */
void *fh_map_aligned(size_t bytes, size_t alignment, int protection);

/* Linux overcommits memory and later kills the process, so allocations are counted here. */
bool fh_take_host_bytes(size_t bytes);
void fh_return_host_bytes(size_t bytes);
int64_t fh_free_host_bytes(void);
int fh_refuse_host_bytes(size_t bytes);

/* From now on, mappings that are given back are kept for reuse, up to a limit. A client that has no
 * pool of its own would otherwise spend half its time on new pages. */
void fh_recycle_pages(void);
/* NULL if none of this size is kept. */
void *fh_take_spare_mapping(size_t bytes);
void fh_give_back_mapping(void *address, size_t bytes);
