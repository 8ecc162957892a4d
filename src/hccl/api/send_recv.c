/* Sends and receives: alone, in a batch, or in a group, which becomes a batch for each
 * communicator. */
#include "hccl/api/send_recv.h"

#include "base/pool.h"
#include "hccl/api/issuing.h"

enum { MOST_ITEMS = 1 << 16 };

struct item {
    struct fh_communicator *communicator; /* with a reference */
    aclrtStream stream;
    const char *name;
    struct fh_transfer transfer;
};

/* What this thread has yet to issue. Outside a group, a call is a group of its own. */
static _Thread_local struct fh_vector items;
static _Thread_local int depth;

static struct item *item_at(size_t position)
{
    return (struct item *)items.items + position;
}

static void drop_items_from(size_t first)
{
    while (items.count > first)
        fh_release(item_at(--items.count)->communicator);
    if (first == 0) {
        free(items.items);
        items = (struct fh_vector){0};
    }
}

static int add_item(struct fh_communicator *communicator, aclrtStream stream,
                    const HcclSendRecvItem *given, const char *name, const char *peer_name)
{
    bool sends = given->sendRecvType == HCCL_SEND;
    if (!sends && given->sendRecvType != HCCL_RECV)
        return FH_FAIL(HCCL_E_PARA, "sendRecvType is %d; it must be HCCL_SEND or HCCL_RECV",
                       (int)given->sendRecvType);
    if (items.count == MOST_ITEMS)
        return FH_FAIL(HCCL_E_PARA, "a batch or a group has at most %d sends and receives",
                       MOST_ITEMS);
    FH_TRY(fh_check_moved_dtype(communicator, given->dataType, "dataType"));
    FH_TRY(fh_check_peer(communicator, given->remoteRank, peer_name));
    struct item item = {communicator,
                        stream,
                        name,
                        {(int)given->remoteRank,
                         .header = {communicator->id, .operation = sends ? FH_SEND : FH_RECEIVE}}};
    struct fh_transfer *transfer = &item.transfer;
    *(sends ? &transfer->header.gives : &transfer->header.takes) =
        (struct fh_amount){given->count, given->dataType};
    FH_TRY(fh_find_part(given->buf, name, 0, given->count, given->dataType,
                        sends ? &transfer->given : &transfer->taken));
    if (!fh_push(&items, &item, sizeof item))
        return fh_out_of_memory("a group");
    fh_retain(communicator);
    return 0;
}

static struct fh_transfer *next_with_itself(struct fh_collective *collective,
                                            enum fh_operation operation, int *cursor)
{
    while (*cursor < collective->count) {
        struct fh_transfer *transfer = &collective->transfers[(*cursor)++];
        if (transfer->peer == collective->communicator->rank &&
            transfer->header.operation == operation)
            return transfer;
    }
    return NULL;
}

static int pair_with_itself(struct fh_collective *collective)
{
    int rank = collective->communicator->rank;
    for (int sends = 0, receives = 0;;) {
        struct fh_transfer *send = next_with_itself(collective, FH_SEND, &sends),
                           *receive = next_with_itself(collective, FH_RECEIVE, &receives);
        if (!send && !receive)
            return 0;
        if (!send || !receive)
            return FH_FAIL(HCCL_E_PARA,
                           "rank %d %s itself, with no counterpart in the same batch or group",
                           rank, send ? "sends to" : "receives from");
        if (fh_disagreement(&send->header, &receive->header))
            return FH_FAIL(HCCL_E_PARA, "%s",
                           fh_disagreement_text(&send->header, rank, &receive->header, rank).chars);
        send->taken = receive->taken;
    }
}

static int step(struct fh_collective *collective, const struct item *first)
{
    bool is_spoken_for[FH_MOST_RANKS] = {false};
    collective->is_paired = true;
    for (int i = 0; i < collective->count; i++) {
        if (first[i].stream != first->stream)
            return FH_FAIL(HCCL_E_NOT_SUPPORT,
                           "the group uses one communicator on two streams; it must keep to one");
        collective->transfers[i] = first[i].transfer;
        fh_add_buffer(collective, first[i].name, FH_READ, first[i].transfer.given);
        fh_add_buffer(collective, first[i].name, FH_WRITE, first[i].transfer.taken);
    }
    for (int i = collective->count - 1; i >= 0; i--) {
        struct fh_transfer *transfer = &collective->transfers[i];
        transfer->header.is_last = !is_spoken_for[transfer->peer];
        is_spoken_for[transfer->peer] = true;
    }
    return pair_with_itself(collective);
}

static int issue_batch(const struct item *first, int count)
{
    struct fh_collective *collective;
    FH_TRY(fh_new_collective(first->communicator, count, &collective));
    int status = step(collective, first);
    if (status == 0)
        status = fh_issue(collective, first->stream);
    fh_drop_host_task(&collective->host_task);
    return status;
}

/* Every rank sorts its communicators in the same order, so that their batches cannot deadlock. */
static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    const struct fh_communicator *one = a->communicator, *other = b->communicator;
    const uint64_t keys[][2] = {{one->world->key, other->world->key},
                                {one->id, other->id},
                                {(uint64_t)one->rank, (uint64_t)other->rank},
                                {a->transfer.header.tag, b->transfer.header.tag}};
    for (size_t i = 0; i < FH_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int issue_items(void)
{
    int status = 0;
    for (size_t i = 0; i < items.count; i++)
        item_at(i)->transfer.header.tag = i; /* which keeps their order */
    if (items.count > 1)
        qsort(items.items, items.count, sizeof(struct item), compare_items);
    for (size_t first = 0, end = 0; first < items.count && status == 0; first = end) {
        while (end < items.count && item_at(end)->communicator == item_at(first)->communicator)
            end++;
        status = issue_batch(item_at(first), (int)(end - first));
    }
    drop_items_from(0);
    return status;
}

static int take_items(const char *call, const HcclSendRecvItem *given, uint32_t count,
                      const char *name, const char *peer_name, HcclComm handle, aclrtStream stream)
{
    struct fh_communicator *communicator;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_hccl_require(given, "sendRecvInfo"));
    FH_TRY(fh_acquire_communicator(handle, &communicator));
    size_t before = items.count;
    int status = 0;
    for (uint32_t i = 0; i < count && status == 0; i++)
        status = add_item(communicator, stream, &given[i], name, peer_name);
    fh_release(communicator);
    if (status != 0)
        drop_items_from(before);
    return status != 0 || depth > 0 ? status : issue_items();
}

HcclResult HcclSend(void *sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank,
                    HcclComm comm, aclrtStream stream)
{
    HcclSendRecvItem item = {HCCL_SEND, sendBuf, count, dataType, destRank};
    return fh_as_hccl_result(take_items(__func__, &item, 1, "sendBuf", "destRank", comm, stream));
}

HcclResult HcclRecv(void *recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank,
                    HcclComm comm, aclrtStream stream)
{
    HcclSendRecvItem item = {HCCL_RECV, recvBuf, count, dataType, srcRank};
    return fh_as_hccl_result(take_items(__func__, &item, 1, "recvBuf", "srcRank", comm, stream));
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem *sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream)
{
    return fh_as_hccl_result(
        take_items(__func__, sendRecvInfo, itemNum, "buf", "remoteRank", comm, stream));
}

HcclResult fh_start_group(const char *call)
{
    int status = fh_enter(call);
    depth += status == 0;
    return fh_as_hccl_result(status);
}

HcclResult fh_end_group(const char *call)
{
    int status = fh_enter(call);
    if (status == 0 && depth == 0)
        status = FH_FAIL(HCCL_E_PARA, "this thread has no group; call HcclGroupStart first");
    if (status == 0 && --depth == 0)
        status = issue_items();
    return fh_as_hccl_result(status);
}
