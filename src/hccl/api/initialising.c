/* The calls that make communicators. */
#include <stdio.h>
#include <sys/random.h>

#include "base/pool.h"
#include "hccl/api/issuing.h"
#include "hccl/communicator.h"
#include "hccl/hccl.h"
#include "hccl/rendezvous/client.h"
#include "hccl/rendezvous/root.h"
#include "runtime/context.h"

enum { ROOT_PORTS = 32 };

static int make_root_info(const char *call, HcclRootInfo *info)
{
    struct fh_hccl_settings settings;
    struct fh_interface interface;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_hccl_require(info, "rootInfo"));
    FH_TRY(fh_read_hccl_settings(&settings));
    FH_TRY(fh_choose_interface(fh_job_spans_machines(), &interface));
    struct fh_root_info root_info = {FH_ROOT_INFO_FORMAT, .port = settings.base_port};
    snprintf(root_info.host, sizeof root_info.host, "%s", interface.host);
    if (getentropy(root_info.token, sizeof root_info.token) != 0)
        return FH_FAIL(HCCL_E_SYSCALL, "there are no random bytes for a token: %s",
                       strerror(errno));
    FH_TRY(fh_start_rendezvous(&root_info, ROOT_PORTS, settings.connect_time));
    memcpy(memset(info, 0, sizeof *info), &root_info, sizeof root_info);
    return 0;
}

HcclResult HcclGetRootInfo(HcclRootInfo *rootInfo)
{
    return fh_as_hccl_result(make_root_info(__func__, rootInfo));
}

static int check_ranks(uint32_t ranks, const char *ranks_name, uint32_t rank, const char *rank_name)
{
    if (ranks < 1 || ranks > FH_MOST_RANKS)
        return FH_FAIL(HCCL_E_PARA, "%s is %" PRIu32 "; it must be 1 to %d", ranks_name, ranks,
                       FH_MOST_RANKS);
    if (rank >= ranks)
        return FH_FAIL(HCCL_E_PARA, "%s is %" PRIu32 "; it must be 0 to %" PRIu32, rank_name, rank,
                       ranks - 1);
    return 0;
}

struct joining {
    struct fh_hccl_settings settings;
    struct fh_communicator description;
    struct fh_client client;
};

static int begin_joining(const char *call, const HcclCommConfig *config, const HcclComm *comm,
                         struct joining *joining)
{
    struct fh_communicator *description = &joining->description;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_hccl_require(comm, "comm"));
    FH_TRY(fh_describe_communicator(config, &joining->settings, description));
    FH_TRY(fh_current_device(&description->device));
    joining->client =
        (struct fh_client){.device = description->config->ordinals[description->device],
                           .timeout = joining->settings.connect_time};
    return 0;
}

static int join(struct joining *joining, HcclComm *comm)
{
    struct fh_communicator *description = &joining->description;
    FH_TRY(fh_join(&joining->client, &description->world));
    description->rank = joining->client.rank;
    description->ranks = joining->client.ranks;
    return fh_open_communicator(description, NULL, comm);
}

static int join_root(const char *call, uint32_t ranks, const HcclRootInfo *info, uint32_t rank,
                     const HcclCommConfig *config, HcclComm *comm)
{
    struct joining joining;
    struct fh_client *client = &joining.client;
    struct fh_root_info *root_info = &client->root_info;
    FH_TRY(begin_joining(call, config, comm, &joining));
    FH_TRY(fh_hccl_require(info, "rootInfo"));
    FH_TRY(check_ranks(ranks, "nRanks", rank, "rank"));
    memcpy(root_info, info, sizeof *root_info);
    if (memcmp(root_info->format, FH_ROOT_INFO_FORMAT, sizeof root_info->format) != 0 ||
        !memchr(root_info->host, '\0', sizeof root_info->host))
        return FH_FAIL(HCCL_E_PARA,
                       "rootInfo is not from this release's HcclGetRootInfo; copy all its %d bytes "
                       "from the root",
                       HCCL_ROOT_INFO_BYTES);
    FH_TRY(fh_choose_interface(!fh_is_loopback(root_info->host), &client->interface));
    client->rank = (int)rank;
    client->ranks = (int)ranks;
    return join(&joining, comm);
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                HcclComm *comm)
{
    return fh_as_hccl_result(join_root(__func__, nRanks, rootInfo, rank, NULL, comm));
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                      const HcclCommConfig *config, HcclComm *comm)
{
    return fh_as_hccl_result(join_root(__func__, nRanks, rootInfo, rank, config, comm));
}

static int join_table(const char *call, const char *path, uint32_t rank,
                      const HcclCommConfig *config, HcclComm *comm)
{
    struct joining joining;
    struct fh_client *client = &joining.client;
    struct fh_root_info *root_info = &client->root_info;
    const struct fh_transport *transport;
    struct fh_table_entry entry;
    FH_TRY(begin_joining(call, config, comm, &joining));
    FH_TRY(fh_hccl_require(path, "clusterInfo"));
    FH_TRY(check_ranks(FH_MOST_RANKS, "", rank, "rank"));
    FH_TRY(fh_find_transport(&transport));
    FH_TRY(transport->read_rank_table(path, (int)rank, &entry));
    if (entry.device != client->device)
        return FH_FAIL(HCCL_E_PARA,
                       "the rank table \"%s\" puts rank %" PRIu32
                       " on device %d, but this thread is on device %d",
                       path, rank, entry.device, client->device);
    FH_TRY(fh_find_interface(entry.own_host, "the address of this rank's server in the table",
                             &client->interface));
    client->is_from_table = true;
    client->rank = (int)rank;
    client->ranks = entry.ranks;
    root_info->port = entry.root_port ? entry.root_port : joining.settings.base_port;
    memcpy(root_info->host, entry.root_host, sizeof root_info->host);
    memcpy(root_info->token, &entry.digest, sizeof entry.digest);
    if (fh_is_in_world(fh_digest(0, root_info->token, FH_TOKEN_BYTES), client->rank))
        return FH_FAIL(HCCL_E_UNAVAIL, "rank %d of this rank table has a communicator already",
                       client->rank);
    if (rank == 0)
        FH_TRY(fh_start_rendezvous(root_info, 1, client->timeout));
    return join(&joining, comm);
}

HcclResult HcclCommInitClusterInfo(const char *clusterInfo, uint32_t rank, HcclComm *comm)
{
    return fh_as_hccl_result(join_table(__func__, clusterInfo, rank, NULL, comm));
}

HcclResult HcclCommInitClusterInfoConfig(const char *clusterInfo, uint32_t rank,
                                         HcclCommConfig *config, HcclComm *comm)
{
    return fh_as_hccl_result(join_table(__func__, clusterInfo, rank, config, comm));
}

static int check_devices(const struct fh_config *config, uint32_t count, const int32_t *devices)
{
    FH_TRY(fh_hccl_require(devices, "devices"));
    if (count < 1 || count > (uint32_t)config->device_count)
        return FH_FAIL(HCCL_E_PARA,
                       "ndev is %" PRIu32 "; it must be 1 to %d, the number of devices", count,
                       config->device_count);
    for (uint32_t rank = 0; rank < count; rank++) {
        FH_TRY(fh_check_device(config, devices[rank], "an item of devices"));
        for (uint32_t other = 0; other < rank; other++)
            if (devices[other] == devices[rank])
                return FH_FAIL(HCCL_E_PARA,
                               "rank %" PRIu32 " and rank %" PRIu32 " are both on device %d", other,
                               rank, devices[rank]);
    }
    return 0;
}

static int join_all(const char *call, uint32_t count, const int32_t *devices, HcclComm *comms)
{
    struct fh_hccl_settings settings;
    struct fh_communicator description;
    struct fh_world *worlds[FH_MAX_DEVICES];
    HcclComm made[FH_MAX_DEVICES] = {NULL};
    FH_TRY(fh_enter(call));
    FH_TRY(fh_hccl_require(comms, "comms"));
    FH_TRY(fh_describe_communicator(NULL, &settings, &description));
    FH_TRY(check_devices(description.config, count, devices));
    description.ranks = (int)count;
    FH_TRY(fh_join_here(description.ranks, worlds));
    int status = 0;
    for (int rank = 0; rank < description.ranks; rank++) {
        description.world = worlds[rank];
        description.device = devices[description.rank = rank];
        status = fh_open_communicator(&description, NULL, &made[rank]) ? HCCL_E_MEMORY : status;
    }
    for (uint32_t rank = 0; rank < count; rank++)
        if (status == 0)
            comms[rank] = made[rank];
        else if (made[rank])
            HcclCommDestroy(made[rank]);
    return status;
}

HcclResult HcclCommInitAll(uint32_t ndev, int32_t *devices, HcclComm *comms)
{
    return fh_as_hccl_result(join_all(__func__, ndev, devices, comms));
}

static int check_members(const struct fh_communicator *parent, uint32_t count,
                         const uint32_t *members, uint32_t rank)
{
    bool is_member[FH_MOST_RANKS] = {false};
    if (parent->is_sub)
        return FH_FAIL(HCCL_E_PARA, "comm is a sub-communicator, which cannot have its own");
    static const struct fh_rule rule = {.subject = "sub-communicators",
                                        .source = &fh_hccl_manual,
                                        .kind = FH_CASE,
                                        .cure = "Create the communicator from root info instead"};
    FH_TRY(
        fh_apply_hccl_rule(parent, &rule, FH_ATLAS_INFERENCE, "the 310P has no sub-communicators"));
    FH_TRY(fh_hccl_require(members, "rankIds"));
    FH_TRY(check_ranks(count, "rankNum", rank, "subCommRankId"));
    for (uint32_t i = 0; i < count; i++) {
        if (members[i] >= (uint32_t)parent->ranks || is_member[members[i]])
            return FH_FAIL(HCCL_E_PARA,
                           "rankIds[%" PRIu32 "] is %" PRIu32
                           "; each must be a rank of comm, 0 to %d, and stand once",
                           i, members[i], parent->ranks - 1);
        is_member[members[i]] = true;
    }
    if (members[rank] != (uint32_t)parent->rank)
        return FH_FAIL(HCCL_E_PARA,
                       "rankIds[subCommRankId] is %" PRIu32 "; it must be this rank, %d",
                       members[rank], parent->rank);
    return 0;
}

static int divide(const struct fh_communicator *parent, uint32_t count, const uint32_t *members,
                  uint64_t id, uint32_t rank, const HcclCommConfig *config, HcclComm *sub)
{
    struct fh_hccl_settings settings;
    struct fh_communicator own;
    FH_TRY(check_members(parent, count, members, rank));
    FH_TRY(fh_describe_communicator(config, &settings, &own));
    if (!own.name[0])
        snprintf(own.name, sizeof own.name, "%.100s_sub_%" PRIu64, parent->name, id);
    own.world = parent->world;
    own.config = parent->config;
    own.device = parent->device;
    own.rank = (int)rank;
    own.ranks = (int)count;
    own.id = fh_digest(fh_digest(1, &id, sizeof id), members, count * sizeof *members) << 16 | 1;
    own.is_sub = true;
    pthread_mutex_lock(&own.world->lock);
    own.world->members++;
    own.world->references++;
    pthread_mutex_unlock(&own.world->lock);
    return fh_open_communicator(&own, members, sub);
}

static int create_sub(const char *call, const HcclComm *comm, uint32_t count,
                      const uint32_t *members, uint64_t id, uint32_t rank,
                      const HcclCommConfig *config, HcclComm *sub)
{
    struct fh_communicator *parent;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_hccl_require(comm, "comm"));
    FH_TRY(fh_hccl_require(sub, "subComm"));
    FH_TRY(fh_acquire_communicator(*comm, &parent));
    bool stays_out = !members && id == UINT32_MAX;
    int status = stays_out ? 0 : divide(parent, count, members, id, rank, config, sub);
    if (stays_out)
        *sub = NULL;
    fh_release(parent);
    return status;
}

HcclResult HcclCreateSubCommConfig(HcclComm *comm, uint32_t rankNum, uint32_t *rankIds,
                                   uint64_t subCommId, uint32_t subCommRankId,
                                   HcclCommConfig *config, HcclComm *subComm)
{
    return fh_as_hccl_result(
        create_sub(__func__, comm, rankNum, rankIds, subCommId, subCommRankId, config, subComm));
}
