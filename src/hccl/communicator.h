/* A communicator: some ranks of a world, in an order. */
#pragma once

#include "base/error.h"
#include "hccl/settings.h"
#include "hccl/world.h"
#include "runtime/config.h"

struct fh_communicator {
    struct fh_world *world;
    const struct fh_config *config;
    int device, rank, ranks;
    int *members; /* the world's number for each rank */
    uint64_t id;  /* the same on every rank */
    bool is_sub;
    int64_t timeout;
    char name[COMM_NAME_MAX_LENGTH];

    /* Operations run in the order in which they were issued, whatever their streams. */
    _Atomic uint64_t issued, finished;
    atomic_bool awaits_first_headers;
};

/*
 * Fills in what a new communicator takes from the thread, the environment and the optional config.
 */
int fh_describe_communicator(const HcclCommConfig *config, struct fh_hccl_settings *settings,
                             struct fh_communicator *description);

/*
 * Takes over one membership of the description's world. It copies `members`, and NULL means all
 * ranks.
 */
int fh_open_communicator(const struct fh_communicator *description, const uint32_t *members,
                         HcclComm *handle);
int fh_close_communicator(struct fh_communicator *communicator);

/* The caller releases it. */
int fh_acquire_communicator(HcclComm handle, struct fh_communicator **communicator);

/* The runtime's own code stays in the message. */
HcclResult fh_as_hccl_result(int status);

static inline int fh_hccl_require(const void *pointer, const char *name)
{
    return fh_require_as(HCCL_E_PTR, pointer, name);
}
