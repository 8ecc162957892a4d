/* What a call remembers of each argument that is in a blocked format. */
#pragma once

#include "ops/core/call.h"

enum { BLOCK = 16 };

/*
 * Every blocked format cuts one axis, the channels or the columns, into blocks that lie innermost.
 * So a copy has five axes: three that stay whole, the blocks, and the elements of a block.
 */
enum { BLOCKS = 3, WITHIN_BLOCK, COPY_RANK };

struct fh_blocking {
    struct fh_view storage;
    int64_t channels, block;
    int64_t dims[BLOCKS], plain_strides[COPY_RANK], blocked_strides[COPY_RANK];
};

struct fh_blocked_tensor {
    struct fh_blocked_tensor *next;
    struct fh_blocking blocking;
    fh_value storage, plain;
    fh_value as_given, as_written; /* temporaries, or NULL for what the call does not do */
    int first_step;                /* the first after those that unpack it */
};

/* An argument's view as the body sees it. */
static inline const struct fh_view *fh_plain_view(const struct fh_call *call, int argument)
{
    for (const struct fh_blocked_tensor *own = call->blocked; own; own = own->next)
        if (own->storage->source == argument)
            return &own->plain->view;
    return call->plan->arguments[argument].view;
}
