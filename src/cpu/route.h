/* Conversion from one dtype to another, by a few kernels in a row. */
#pragma once

#include "cpu/kernels/kernels.h"

/* The most that is converted at once, in the widest dtype on the way. */
enum { FH_BLOCK_BYTES = 4 * FH_KIB };

struct fh_route {
    aclDataType dtype; /* where it has got to */
    int from_width, to_width, widest;
    int hops;
    fh_conversion_kernel kernels[6];
};

void fh_begin_route(struct fh_route *route, aclDataType from);
/* May be called twice. */
void fh_extend_route(struct fh_route *route, aclDataType to);

/* For a route with a hop, and up to a block of whole groups. */
void fh_follow_route(const struct fh_route *route, char *to, const char *from, int64_t groups);

/* For any route and count. */
void fh_convert_run(const struct fh_route *route, char *to, const char *from, int64_t count);
