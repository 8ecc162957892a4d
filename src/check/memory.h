/* What the runtime tells the checker of allocations. */
#pragma once

#include "backend/backend.h"

/* If this fails the caller must free the memory, since the checker would report every use of it. */
int fh_check_allocated(void *start, size_t bytes, enum fh_memory_kind kind, int device);
/* The checker keeps the address from being used again, until it calls `release`. */
void fh_check_freed(void *start, bool is_host_memory, void (*release)(void *), void *held);
/* A reservation is one allocation, in which only what is mapped can be used. Memory that is not
 * new counts as written. */
void fh_check_mapped(void *start, size_t bytes, int device, bool is_new);
void fh_check_unmapped(void *start, size_t bytes);
void fh_check_released(void *reservation);
void fh_check_failed_free(const void *address);
/* Releases all freed memory. False if there was none. */
bool fh_check_release_freed(void);
bool fh_check_is_on_device(const void *address);
/* A tensor or a workspace, as it is launched on a device. */
void fh_check_place(const char *name, const void *address, int device);
