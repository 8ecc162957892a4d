#include "hccl/communicator.h"

#include <stdio.h>

#include "base/pool.h"
#include "runtime/context.h"
#include "runtime/trace.h"

static void finish(void *object)
{
    struct fh_communicator *communicator = object;
    free(communicator->members);
    fh_release_world(communicator->world);
}

static struct fh_pool communicators =
    FH_POOL(FH_KIND_COMMUNICATOR, "communicator", struct fh_communicator, finish);

HcclResult fh_as_hccl_result(int status)
{
    if (status < HCCL_E_RESERVED)
        return (HcclResult)status;
    if (status == ACL_ERROR_RT_MEMORY_ALLOCATION)
        return HCCL_E_MEMORY;
    return status < ACL_ERROR_BAD_ALLOC ? HCCL_E_PARA : HCCL_E_RUNTIME;
}

/* Each release has added members, and a client says how many it knows. */
static int read_config(const HcclCommConfig *config, bool keeps_timeout,
                       struct fh_communicator *description)
{
    size_t size;
    memcpy(&size, config->reserved, sizeof size);
    if (size < offsetof(HcclCommConfig, hcclCommName) || size > UINT16_MAX)
        return FH_FAIL(HCCL_E_PARA, "config gives its size as %zu; call HcclCommConfigInit first",
                       size);
    if (config->hcclBufferSize == 0)
        return FH_FAIL(HCCL_E_PARA, "config->hcclBufferSize is 0; it must be at least 1");
    if (size >= offsetof(HcclCommConfig, hcclUdi))
        snprintf(description->name, sizeof description->name, "%.*s", COMM_NAME_MAX_LENGTH - 1,
                 config->hcclCommName);
    if (size >= offsetof(HcclCommConfig, hcclAlgo) && config->hcclExecTimeOut > 0 && !keeps_timeout)
        description->timeout = config->hcclExecTimeOut * FH_SECOND;
    return 0;
}

int fh_describe_communicator(const HcclCommConfig *config, struct fh_hccl_settings *settings,
                             struct fh_communicator *description)
{
    FH_TRY(fh_read_hccl_settings(settings));
    *description = (struct fh_communicator){.timeout = settings->run_time};
    FH_TRY(fh_get_config(&description->config));
    return config ? read_config(config, settings->has_own_timeout, description) : 0;
}

/* A communicator that is made again gets a new id, so that it ignores the old one's headers. */
static int give_id(struct fh_communicator *communicator)
{
    struct fh_world *world = communicator->world;
    pthread_mutex_lock(&world->lock);
    for (size_t i = 0; i < world->communicators.count; i++)
        communicator->id += ((const uint64_t *)world->communicators.items)[i] == communicator->id;
    bool is_kept = fh_push(&world->communicators, &communicator->id, sizeof communicator->id);
    pthread_mutex_unlock(&world->lock);
    return is_kept ? 0 : fh_out_of_memory("a communicator");
}

int fh_open_communicator(const struct fh_communicator *description, const uint32_t *members,
                         HcclComm *handle)
{
    struct fh_world *world = description->world;
    struct fh_communicator *communicator = fh_pool_create(&communicators);
    if (!communicator) {
        fh_leave_world(world);
        return HCCL_E_MEMORY;
    }
    *communicator = *description;
    world->references++;
    communicator->members = calloc((size_t)description->ranks, sizeof(int));
    int status = communicator->members ? give_id(communicator) : fh_out_of_memory("a communicator");
    if (status != 0) {
        fh_leave_world(world);
        fh_release(communicator);
        return status;
    }
    for (int rank = 0; rank < description->ranks; rank++)
        communicator->members[rank] = members ? (int)members[rank] : rank;
    if (!communicator->name[0])
        snprintf(communicator->name, sizeof communicator->name, "foothill_%08" PRIx32,
                 (uint32_t)(world->key >> 32));
    fh_name_rank_in_trace(communicator->rank);
    *handle = fh_publish(communicator);
    return 0;
}

int fh_close_communicator(struct fh_communicator *communicator)
{
    struct fh_world *world = communicator->world;
    uint64_t left = communicator->issued - communicator->finished;
    if (left > 0 && !communicator->awaits_first_headers && !world->failure)
        return FH_FAIL(HCCL_E_AGAIN,
                       "comm has %" PRIu64
                       " operations that have not finished; synchronise their streams first",
                       left);
    if (!fh_retire(communicator))
        return FH_FAIL(HCCL_E_PARA, "comm was destroyed by another thread");
    struct fh_header closing = {communicator->id, .operation = FH_DESTROY, .is_last = true};
    pthread_mutex_lock(&world->lock);
    if (left > 0)
        fh_fail_world(
            world,
            "rank %d destroyed its communicator while its first operation waited for the others",
            communicator->rank);
    for (int rank = 0; rank < communicator->ranks && world->link && !world->failure; rank++)
        if (rank != communicator->rank)
            fh_send_header(world, communicator->members[rank], &closing);
    pthread_mutex_unlock(&world->lock);
    fh_leave_world(world);
    return 0;
}

int fh_acquire_communicator(HcclComm handle, struct fh_communicator **communicator)
{
    *communicator = fh_pool_acquire(&communicators, handle);
    if (*communicator)
        return 0;
    int code = handle ? HCCL_E_PARA : HCCL_E_PTR;
    fh_report_handle(&communicators, handle, "comm", code);
    return code;
}
