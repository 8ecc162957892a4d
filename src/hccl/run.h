/* One run of a collective, and how it waits. Everything here is called with the world's lock held,
 * and gives false once the world has failed. */
#pragma once

#include "hccl/collective.h"

struct fh_run {
    const struct fh_collective *collective;
    struct fh_communicator *communicator;
    struct fh_world *world;
    int64_t piece_bytes; /* the most that one message carries */

    uint64_t turn;
    struct fh_move *moves; /* two for each transfer: what it gives, and what it takes */
    bool *awaits;          /* for each rank */
    bool has_moved;
    uint64_t headers_seen;
};

/* Calls `advance` until that gives true. It says in the run whom it awaits, and if it has moved. */
bool fh_await(struct fh_run *run, bool (*advance)(struct fh_run *run));
