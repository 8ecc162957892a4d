/* Conversion from one dtype to another, by a chain of a few kernels. */
#pragma once

#include "cpu/kernels/kernels.h"

/* The most that is converted at once, in the widest dtype on the way. */
enum { FH_BLOCK_BYTES = 4 * FH_KIB };

struct fh_conversion {
    aclDataType dtype; /* where it has got to */
    int from_width, to_width, widest;
    int hops;
    fh_conversion_kernel kernels[6];
};

void fh_begin_conversion(struct fh_conversion *conversion, aclDataType from);
/* May be called twice. */
void fh_extend_conversion(struct fh_conversion *conversion, aclDataType to);

/* For a conversion with a hop, and up to a block of whole groups. */
void fh_convert_groups(const struct fh_conversion *conversion, char *to, const char *from,
                       int64_t groups);

/* For any conversion and count. */
void fh_convert_run(const struct fh_conversion *conversion, char *to, const char *from,
                    int64_t count);
