/* A collective operation once it has been checked: which elements go to and come from each rank. */
#pragma once

#include "hccl/communicator.h"
#include "runtime/task.h"

struct fh_part {
    char *data;
    int64_t bytes;
};

/*
 * What passes between this rank and one peer. In a reduction `taken` is only for the peer's result,
 * since its input goes to scratch memory.
 */
struct fh_transfer {
    int peer;
    struct fh_header header;
    struct fh_part given, taken;
};

struct fh_collective {
    struct fh_host_task host_task; /* first, so that it can be cast to the collective */
    struct fh_communicator *communicator;
    /* Sends and receives have a transfer each. The others have one for each rank, in order. */
    bool is_paired;
    struct fh_part result; /* of a reduction */
    bool shares_results;
    int count;
    struct fh_transfer transfers[];
};
