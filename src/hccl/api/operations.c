/* The operations in which every rank takes part. */
#include "base/integers.h"
#include "base/pool.h"
#include "check/remarks.h"
#include "hccl/api/issuing.h"

/* Up to this many bytes in all, every rank reduces everything, which saves a round. */
enum { SMALL_REDUCTION = 32 * FH_KIB };

/* One buffer of a call. Without `counts` it has `count` elements, or so many for each rank. */
struct side {
    const void *data;
    uint64_t count;
    HcclDataType dtype;
    const uint64_t *counts, *starts;
};

struct request {
    enum fh_operation operation;
    struct side send, receive;
    HcclReduceOp reducer;
    uint32_t root;
};

static bool is_uneven(enum fh_operation operation)
{
    return operation == FH_REDUCE_SCATTER_V || operation == FH_ALL_GATHER_V ||
           operation == FH_ALL_TO_ALL_V;
}

static bool can_reduce(enum fh_family family, enum fh_operation operation, HcclDataType dtype,
                       HcclReduceOp reducer)
{
    bool is_even = !is_uneven(operation), adds = reducer == HCCL_REDUCE_SUM;
    if (!is_even && (family == FH_ATLAS_INFERENCE ? !adds : reducer == HCCL_REDUCE_PROD))
        return false;
    switch (dtype) {
    case HCCL_DATA_TYPE_FP16:
    case HCCL_DATA_TYPE_FP32:
        return true;
    case HCCL_DATA_TYPE_INT8:
    case HCCL_DATA_TYPE_INT32:
        return is_even || family != FH_ATLAS_INFERENCE;
    case HCCL_DATA_TYPE_INT16:
        return family == FH_ATLAS_INFERENCE
                   ? adds
                   : family != FH_ATLAS_TRAINING && reducer != HCCL_REDUCE_PROD;
    case HCCL_DATA_TYPE_INT64:
        return family != FH_ATLAS_INFERENCE && (is_even || family == FH_ATLAS_A3);
    case HCCL_DATA_TYPE_BFP16:
        return (family & (FH_ATLAS_A2 | FH_ATLAS_A3)) && reducer != HCCL_REDUCE_PROD;
    default:
        return false;
    }
}

static int check_reduced_dtype(const struct fh_communicator *communicator,
                               const struct request *request)
{
    static const struct fh_rule rule = {.subject = "this dtype in this reduction",
                                        .source = &fh_hccl_manual,
                                        .kind = FH_CASE,
                                        .cure = "Reduce a float32 or an int32 copy, or use a sum"};
    HcclDataType dtype = request->send.dtype;
    const struct fh_chip *chip = communicator->config->chip;
    unsigned refusing = 0;
    for (unsigned family = 1; family < FH_EVERY_FAMILY; family <<= 1)
        refusing |= can_reduce(family, request->operation, dtype, request->reducer) ? 0 : family;
    if (!(refusing & chip->family) && !(refusing && fh_takes_remarks))
        return 0;
    struct fh_text cause = {""}, others = {""};
    fh_append(&cause, "dataType is %s; with op %s", fh_hccl_dtype_name(dtype),
              fh_reducer_name(request->reducer));
    for (HcclDataType each = 0; fh_hccl_width(each); each++)
        if (can_reduce(chip->family, request->operation, each, request->reducer))
            fh_append_item(&others, fh_hccl_dtype_name(each));
    fh_append(&cause, ", %s takes %s", chip->name, others.chars[0] ? others.chars : "none");
    FH_TRY(fh_apply_hccl_rule(communicator, &rule, refusing, cause.chars));
    if (!can_reduce(FH_ATLAS_A3, FH_ALL_REDUCE, dtype, HCCL_REDUCE_SUM))
        return FH_FAIL(HCCL_E_NOT_SUPPORT, "%s. Neither a card nor Foothill reduces it",
                       cause.chars);
    return 0;
}

static int check_reduction(const struct fh_communicator *communicator,
                           const struct request *request)
{
    HcclDataType dtype = request->send.dtype;
    if ((unsigned)request->reducer >= HCCL_REDUCE_RESERVED)
        return FH_FAIL(HCCL_E_PARA, "op is %d; it must be an HcclReduceOp, 0 to 3",
                       (int)request->reducer);
    FH_TRY(check_reduced_dtype(communicator, request));
    if (request->operation <= FH_REDUCE &&
        ((uintptr_t)request->send.data | (uintptr_t)request->receive.data) %
                (unsigned)fh_hccl_width(dtype) !=
            0)
        return FH_FAIL(
            HCCL_E_PARA,
            "sendBuf is %p and recvBuf %p; both must be aligned to the %d bytes of an element",
            request->send.data, request->receive.data, fh_hccl_width(dtype));
    return 0;
}

static uint64_t count_for(const struct side *side, int rank)
{
    return side->counts ? side->counts[rank] : side->count;
}

static int check_request(const struct fh_communicator *communicator, const struct request *request)
{
    static const struct fh_rule rule = {.subject = "a gather or a reduction of uneven parts",
                                        .source = &fh_hccl_manual,
                                        .kind = FH_CASE,
                                        .cure = "Pad the parts to one size"};
    const struct side *send = &request->send, *receive = &request->receive;
    enum fh_operation operation = request->operation;
    bool has_two_types = operation == FH_ALL_TO_ALL || operation == FH_ALL_TO_ALL_V;
    if (is_uneven(operation) && !has_two_types)
        FH_TRY(fh_apply_hccl_rule(communicator, &rule, FH_ATLAS_TRAINING,
                                  "the 910 lacks this operation"));
    FH_TRY(
        fh_check_moved_dtype(communicator, send->dtype, has_two_types ? "sendType" : "dataType"));
    FH_TRY(fh_check_moved_dtype(communicator, receive->dtype, "recvType"));
    FH_TRY(fh_check_peer(communicator, request->root, "root"));
    uint64_t sent = count_for(send, communicator->rank),
             received = count_for(receive, communicator->rank);
    if (sent != received || send->dtype != receive->dtype)
        return FH_FAIL(HCCL_E_PARA,
                       "rank %d would give itself %" PRIu64 " %s and take %" PRIu64
                       " %s; they must be equal",
                       communicator->rank, sent, fh_hccl_dtype_name(send->dtype), received,
                       fh_hccl_dtype_name(receive->dtype));
    return fh_reduces(operation) ? check_reduction(communicator, request) : 0;
}

static int find_whole(const struct side *side, const char *name, struct fh_part *part)
{
    return fh_find_part(side->data, name, 0, side->count, side->dtype, part);
}

/* A rank's block of a buffer that has one for each. */
static int find_block(const struct side *side, const char *name, int rank, struct fh_part *part)
{
    return fh_find_part(side->data, name,
                        side->starts ? side->starts[rank] : (uint64_t)rank * side->count,
                        count_for(side, rank), side->dtype, part);
}

/* A rank's share of a buffer that is cut evenly. */
static int find_share(const struct side *side, const char *name, int rank, int ranks,
                      struct fh_part *part)
{
    FH_TRY(find_whole(side, name, part));
    int64_t count = (int64_t)side->count, each = fh_round_up(fh_divide_up(count, ranks), 16),
            first = fh_min(rank * each, count);
    return fh_find_part(side->data, name, (uint64_t)first, (uint64_t)fh_min(each, count - first),
                        side->dtype, part);
}

static int plan_reducing(struct fh_collective *collective, const struct request *request,
                         struct fh_transfer *transfer)
{
    const struct side *send = &request->send, *receive = &request->receive;
    int peer = transfer->peer, ranks = collective->count;
    bool is_own = peer == collective->communicator->rank;
    struct fh_part *taken = is_own ? &collective->result : &transfer->taken;
    if (collective->shares_results) {
        FH_TRY(find_share(send, "sendBuf", peer, ranks, &transfer->given));
        return find_share(receive, "recvBuf", peer, ranks, taken);
    }
    if (request->operation == FH_REDUCE && peer != (int)request->root)
        return 0;
    FH_TRY(request->operation <= FH_REDUCE ? find_whole(send, "sendBuf", &transfer->given)
                                           : find_block(send, "sendBuf", peer, &transfer->given));
    return is_own ? find_whole(receive, "recvBuf", taken) : 0;
}

static int plan_moving(const struct fh_collective *collective, const struct request *request,
                       struct fh_transfer *transfer)
{
    const struct side *send = &request->send, *receive = &request->receive;
    int peer = transfer->peer, rank = collective->communicator->rank, root = (int)request->root;
    switch (request->operation) {
    case FH_BROADCAST:
        if (peer == rank || (rank != root && peer != root))
            return 0;
        return find_whole(send, "buf", rank == root ? &transfer->given : &transfer->taken);
    case FH_SCATTER:
        FH_TRY(rank == root ? find_block(send, "sendBuf", peer, &transfer->given) : 0);
        return peer == root ? find_whole(receive, "recvBuf", &transfer->taken) : 0;
    case FH_ALL_GATHER:
    case FH_ALL_GATHER_V:
        FH_TRY(peer == rank ? find_whole(send, "sendBuf", &transfer->given)
                            : find_block(receive, "recvBuf", rank, &transfer->given));
        return find_block(receive, "recvBuf", peer, &transfer->taken);
    default:
        FH_TRY(find_block(send, "sendBuf", peer, &transfer->given));
        return find_block(receive, "recvBuf", peer, &transfer->taken);
    }
}

static void list_buffers(struct fh_collective *collective, enum fh_operation operation)
{
    int rank = collective->communicator->rank;
    bool gathers = operation == FH_ALL_GATHER || operation == FH_ALL_GATHER_V,
         has_one = operation == FH_BROADCAST;
    const char *last = NULL;
    for (int peer = 0; peer < collective->count; peer++) {
        struct fh_part given = collective->transfers[peer].given;
        if (given.data && (gathers ? peer == rank : given.data != last || is_uneven(operation)))
            fh_add_buffer(collective, has_one ? "buf" : "sendBuf", FH_READ, given);
        last = given.data ? given.data : last;
    }
    for (int peer = 0; peer < collective->count; peer++)
        fh_add_buffer(collective, has_one ? "buf" : "recvBuf", FH_WRITE,
                      peer == rank && fh_reduces(operation) ? collective->result
                                                            : collective->transfers[peer].taken);
}

static bool overlap(const struct fh_buffer *a, const struct fh_buffer *b)
{
    return a->data < b->data + b->bytes && b->data < a->data + a->bytes;
}

/* A reduction may work in place on a whole block, since it writes each piece after sending it. */
static int check_overlap(const struct fh_collective *collective, enum fh_operation operation)
{
    const struct fh_buffer *buffers = collective->host_task.buffers,
                           *end = buffers + collective->host_task.buffer_count;
    if (!fh_reduces(operation) && operation != FH_ALL_TO_ALL && operation != FH_ALL_TO_ALL_V)
        return 0;
    for (const struct fh_buffer *read = buffers; read < end && read->access == FH_READ; read++)
        for (const struct fh_buffer *written = end - 1; written->access == FH_WRITE; written--)
            if (overlap(read, written) && !(fh_reduces(operation) && read->data == written->data))
                return FH_FAIL(
                    HCCL_E_PARA, "sendBuf and recvBuf overlap at %p; they must be apart%s",
                    (void *)(read->data > written->data ? read->data : written->data),
                    fh_reduces(operation) ? ", or recvBuf must be sendBuf or one of its blocks"
                                          : "");
    return 0;
}

static int step(struct fh_collective *collective, const struct request *request)
{
    const struct fh_communicator *communicator = collective->communicator;
    const struct side *send = &request->send, *receive = &request->receive;
    enum fh_operation operation = request->operation;
    FH_TRY(check_request(communicator, request));
    collective->shares_results =
        operation == FH_ALL_REDUCE &&
        send->count > (uint64_t)(SMALL_REDUCTION / fh_hccl_width(send->dtype) / collective->count);
    for (int peer = 0; peer < collective->count; peer++) {
        struct fh_transfer *transfer = &collective->transfers[peer];
        transfer->peer = peer;
        transfer->header = (struct fh_header){communicator->id,
                                              0,
                                              operation,
                                              request->reducer,
                                              (int)request->root,
                                              true,
                                              {count_for(send, peer), send->dtype},
                                              {count_for(receive, peer), receive->dtype}};
        FH_TRY(fh_reduces(operation) ? plan_reducing(collective, request, transfer)
                                     : plan_moving(collective, request, transfer));
    }
    list_buffers(collective, operation);
    return check_overlap(collective, operation);
}

static int issue(const struct request *request, HcclComm handle, aclrtStream stream)
{
    struct fh_communicator *communicator;
    struct fh_collective *collective;
    FH_TRY(fh_acquire_communicator(handle, &communicator));
    int status = fh_new_collective(communicator, communicator->ranks, &collective);
    fh_release(communicator);
    FH_TRY(status);
    status = step(collective, request);
    if (status == 0)
        status = fh_issue(collective, stream);
    fh_drop_host_task(&collective->host_task);
    return status;
}

/* `arrays` are the names of those that the sides must have. */
static HcclResult call(const char *name, struct request request, const char *const arrays[4],
                       HcclComm comm, aclrtStream stream)
{
    const void *given[] = {request.send.counts, request.send.starts, request.receive.counts,
                           request.receive.starts};
    int status = fh_enter(name);
    for (size_t i = 0; arrays && i < FH_COUNT_OF(given) && status == 0; i++)
        status = arrays[i] ? fh_hccl_require(given[i], arrays[i]) : 0;
    return fh_as_hccl_result(status ? status : issue(&request, comm, stream));
}

static struct request evenly(enum fh_operation operation, const void *send, const void *receive,
                             uint64_t count, HcclDataType dtype)
{
    return (struct request){operation, .send = {send, count, .dtype = dtype},
                            .receive = {receive, count, .dtype = dtype}};
}

HcclResult HcclAllReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                         HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
    struct request request = evenly(FH_ALL_REDUCE, sendBuf, recvBuf, count, dataType);
    request.reducer = op;
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream)
{
    struct request request = evenly(FH_REDUCE, sendBuf, recvBuf, count, dataType);
    request.reducer = op;
    request.root = root;
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclReduceScatter(void *sendBuf, void *recvBuf, uint64_t recvCount,
                             HcclDataType dataType, HcclReduceOp op, HcclComm comm,
                             aclrtStream stream)
{
    struct request request = evenly(FH_REDUCE_SCATTER, sendBuf, recvBuf, recvCount, dataType);
    request.reducer = op;
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclReduceScatterV(void *sendBuf, const void *sendCounts, const void *sendDispls,
                              void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                              HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
    struct request request = evenly(FH_REDUCE_SCATTER_V, sendBuf, recvBuf, recvCount, dataType);
    request.reducer = op;
    request.send.counts = sendCounts;
    request.send.starts = sendDispls;
    return call(__func__, request, (const char *[4]){"sendCounts", "sendDispls"}, comm, stream);
}

HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType dataType, uint32_t root,
                         HcclComm comm, aclrtStream stream)
{
    struct request request = evenly(FH_BROADCAST, buf, buf, count, dataType);
    request.root = root;
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream)
{
    return call(__func__, evenly(FH_ALL_GATHER, sendBuf, recvBuf, sendCount, dataType), NULL, comm,
                stream);
}

HcclResult HcclAllGatherV(void *sendBuf, uint64_t sendCount, void *recvBuf, const void *recvCounts,
                          const void *recvDispls, HcclDataType dataType, HcclComm comm,
                          aclrtStream stream)
{
    struct request request = evenly(FH_ALL_GATHER_V, sendBuf, recvBuf, sendCount, dataType);
    request.receive.counts = recvCounts;
    request.receive.starts = recvDispls;
    return call(__func__, request, (const char *[4]){NULL, NULL, "recvCounts", "recvDispls"}, comm,
                stream);
}

HcclResult HcclScatter(void *sendBuf, void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                       uint32_t root, HcclComm comm, aclrtStream stream)
{
    struct request request = evenly(FH_SCATTER, sendBuf, recvBuf, recvCount, dataType);
    request.root = root;
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclAlltoAll(const void *sendBuf, uint64_t sendCount, HcclDataType sendType,
                        const void *recvBuf, uint64_t recvCount, HcclDataType recvType,
                        HcclComm comm, aclrtStream stream)
{
    struct request request = {FH_ALL_TO_ALL, .send = {sendBuf, sendCount, .dtype = sendType},
                              .receive = {recvBuf, recvCount, .dtype = recvType}};
    return call(__func__, request, NULL, comm, stream);
}

HcclResult HcclAlltoAllV(const void *sendBuf, const void *sendCounts, const void *sdispls,
                         HcclDataType sendType, const void *recvBuf, const void *recvCounts,
                         const void *rdispls, HcclDataType recvType, HcclComm comm,
                         aclrtStream stream)
{
    struct request request = {FH_ALL_TO_ALL_V, .send = {sendBuf, 0, sendType, sendCounts, sdispls},
                              .receive = {recvBuf, 0, recvType, recvCounts, rdispls}};
    return call(__func__, request,
                (const char *[]){"sendCounts", "sdispls", "recvCounts", "rdispls"}, comm, stream);
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream)
{
    return call(__func__, (struct request){.operation = FH_BARRIER}, NULL, comm, stream);
}
