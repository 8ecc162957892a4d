#include "hccl/header.h"

#include <inttypes.h>

static const struct {
    const char *name;
    int width;
} dtypes[] = {{"INT8", 1},   {"INT16", 2}, {"INT32", 4},  {"FP16", 2},   {"FP32", 4}, {"INT64", 8},
              {"UINT64", 8}, {"UINT8", 1}, {"UINT16", 2}, {"UINT32", 4}, {"FP64", 8}, {"BFP16", 2}};

static const char *const calls[FH_OPERATION_COUNT] = {
    [FH_ALL_REDUCE] = "HcclAllReduce",
    [FH_REDUCE] = "HcclReduce",
    [FH_REDUCE_SCATTER] = "HcclReduceScatter",
    [FH_REDUCE_SCATTER_V] = "HcclReduceScatterV",
    [FH_BROADCAST] = "HcclBroadcast",
    [FH_ALL_GATHER] = "HcclAllGather",
    [FH_ALL_GATHER_V] = "HcclAllGatherV",
    [FH_SCATTER] = "HcclScatter",
    [FH_ALL_TO_ALL] = "HcclAlltoAll",
    [FH_ALL_TO_ALL_V] = "HcclAlltoAllV",
    [FH_BARRIER] = "HcclBarrier",
    [FH_SEND] = "HcclSend",
    [FH_RECEIVE] = "HcclRecv",
    [FH_DESTROY] = "HcclCommDestroy",
};

int fh_hccl_width(HcclDataType dtype)
{
    return (unsigned)dtype < FH_COUNT_OF(dtypes) ? dtypes[dtype].width : 0;
}

const char *fh_hccl_dtype_name(HcclDataType dtype)
{
    return fh_hccl_width(dtype) ? dtypes[dtype].name : "unknown";
}

const char *fh_reducer_name(HcclReduceOp reducer)
{
    static const char *const names[] = {"SUM", "PROD", "MAX", "MIN"};
    return (unsigned)reducer < FH_COUNT_OF(names) ? names[reducer] : "unknown";
}

const char *fh_disagreement(const struct fh_header *own, const struct fh_header *other)
{
    enum fh_operation counterpart = own->operation == FH_SEND      ? FH_RECEIVE
                                    : own->operation == FH_RECEIVE ? FH_SEND
                                                                   : own->operation;
    if (other->operation != counterpart)
        return "the operation, or the order of operations";
    if (own->gives.dtype != other->takes.dtype || own->takes.dtype != other->gives.dtype)
        return "the dtype";
    if (own->gives.count != other->takes.count || own->takes.count != other->gives.count)
        return "the count";
    if (own->reducer != other->reducer)
        return "the reduction";
    return own->root != other->root ? "the root" : NULL;
}

static void add_amount(struct fh_text *text, const char *before, struct fh_amount amount)
{
    fh_append(text, "%s %" PRIu64 " %s", before, amount.count, fh_hccl_dtype_name(amount.dtype));
}

static void add_header(struct fh_text *text, const struct fh_header *header, int rank)
{
    enum fh_operation operation = header->operation;
    fh_append(text, "rank %d calls %s", rank,
              (unsigned)operation < FH_OPERATION_COUNT ? calls[operation] : "?");
    if (operation == FH_REDUCE_SCATTER_V || operation == FH_ALL_GATHER_V ||
        operation == FH_ALL_TO_ALL_V) {
        add_amount(text, " to give the other", header->gives);
        add_amount(text, " and take", header->takes);
    } else if (operation != FH_BARRIER && operation != FH_DESTROY) {
        add_amount(text, " with", operation == FH_RECEIVE ? header->takes : header->gives);
    }
    if (fh_reduces(operation))
        fh_append(text, ", op %s", fh_reducer_name(header->reducer));
    if (operation == FH_REDUCE || operation == FH_BROADCAST || operation == FH_SCATTER)
        fh_append(text, ", root %d", header->root);
}

struct fh_text fh_disagreement_text(const struct fh_header *own, int rank,
                                    const struct fh_header *other, int peer)
{
    struct fh_text text = {""};
    if (own->operation == other->operation &&
        (own->operation == FH_SEND || own->operation == FH_RECEIVE))
        fh_append(&text, "two ranks both %s first, so each waits for the other: ",
                  own->operation == FH_SEND ? "send" : "receive");
    else
        fh_append(&text, "the ranks disagree on %s: ", fh_disagreement(own, other));
    add_header(&text, rank < peer ? own : other, rank < peer ? rank : peer);
    fh_append(&text, "; ");
    add_header(&text, rank < peer ? other : own, rank < peer ? peer : rank);
    return text;
}
