/* The calls on a communicator that exists. */
#include "base/pool.h"
#include "hccl/communicator.h"
#include "hccl/hccl.h"

typedef int (*action)(struct fh_communicator *communicator, void *out);

static HcclResult act(const char *call, HcclComm handle, action on, void *out, const char *name)
{
    struct fh_communicator *communicator;
    int status = fh_enter(call);
    if (status == 0 && name)
        status = fh_hccl_require(out, name);
    if (status == 0 && (status = fh_acquire_communicator(handle, &communicator)) == 0) {
        status = on(communicator, out);
        fh_release(communicator);
    }
    return fh_as_hccl_result(status);
}

static int destroy(struct fh_communicator *communicator, void *out)
{
    (void)out;
    return fh_close_communicator(communicator);
}

HcclResult HcclCommDestroy(HcclComm comm)
{
    return act(__func__, comm, destroy, NULL, NULL);
}

static int give_size(struct fh_communicator *communicator, void *out)
{
    *(uint32_t *)out = (uint32_t)communicator->ranks;
    return 0;
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize)
{
    return act(__func__, comm, give_size, rankSize, "rankSize");
}

static int give_rank(struct fh_communicator *communicator, void *out)
{
    *(uint32_t *)out = (uint32_t)communicator->rank;
    return 0;
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank)
{
    return act(__func__, comm, give_rank, rank, "rank");
}

static int give_name(struct fh_communicator *communicator, void *out)
{
    memcpy(out, communicator->name, strlen(communicator->name) + 1);
    return 0;
}

HcclResult HcclGetCommName(HcclComm comm, char *commName)
{
    return act(__func__, comm, give_name, commName, "commName");
}

/* The cause becomes the thread's message, which is where clients look. */
static int give_failure(struct fh_communicator *communicator, void *out)
{
    const char *failure = communicator->world->failure;
    *(HcclResult *)out =
        failure ? FH_FAIL(HCCL_E_REMOTE, "comm has failed: %s", failure) : HCCL_SUCCESS;
    return 0;
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError)
{
    return act(__func__, comm, give_failure, asyncError, "asyncError");
}
