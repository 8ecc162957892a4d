/* A rank's side of a rendezvous, which leaves it with a world. */
#pragma once

#include "hccl/rendezvous/interface.h"
#include "hccl/rendezvous/protocol.h"
#include "hccl/world.h"

struct fh_client {
    struct fh_root_info root_info;
    bool is_from_table; /* so the root may start later than this rank */
    struct fh_interface interface;
    int rank, ranks, device;
    int64_t timeout;
};

int fh_join(const struct fh_client *client, struct fh_world **world);

/* For ranks that are all in this process, which need no rendezvous. */
int fh_join_here(int ranks, struct fh_world **worlds);
