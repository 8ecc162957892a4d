/* Which bytes of an allocation have been written. */
#pragma once

#include "check/region.h"

struct fh_written {
    struct fh_range addresses;
    int64_t bytes_left;
    uint64_t serial;
    struct fh_chunk **chunks;
};

void fh_begin_written(struct fh_written *written, struct fh_range addresses);
void fh_end_written(struct fh_written *written);

void fh_mark_written(struct fh_written *written, const struct fh_region *region);
/* For a range that starts and ends at multiples of 2 MiB from the first address. */
void fh_forget_written(struct fh_written *written, struct fh_range range);

/* The address of a byte of the region that has not been written, or 0. */
int64_t fh_find_unwritten(struct fh_written *written, const struct fh_region *region);
