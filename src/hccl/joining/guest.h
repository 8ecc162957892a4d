/* A rank's side of a meeting, which leaves it with a world. */
#pragma once

#include "hccl/joining/interface.h"
#include "hccl/joining/meeting.h"
#include "hccl/world.h"

struct fh_guest {
    struct fh_invitation invitation;
    bool is_from_table; /* so the host may start later than this rank */
    struct fh_interface interface;
    int rank, ranks, device;
    int64_t patience;
};

int fh_join(const struct fh_guest *guest, struct fh_world **world);

/* For ranks that are all in this process, which need no meeting. */
int fh_join_here(int ranks, struct fh_world **worlds);
