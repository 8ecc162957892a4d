#pragma once

#include "backend/backend.h"

/* Where an address lies. */
struct fh_place {
    enum { FH_IN_DEVICE = FH_MEMORY_DEVICE, FH_IN_PINNED = FH_MEMORY_PINNED, FH_IN_PAGEABLE } where;
    int device;
};

/* The bytes from `begin` to `end`, counted from an address that the program gave. */
struct fh_extent {
    const char *name;
    const void *base;
    uint64_t begin, end;
};
