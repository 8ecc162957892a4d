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
