/* A header is what a rank tells a peer before an operation. No data moves until headers agree. */
#pragma once

#include "base/text.h"
#include "hccl/hccl_types.h"

enum fh_operation {
    FH_ALL_REDUCE,
    FH_REDUCE,
    FH_REDUCE_SCATTER,
    FH_REDUCE_SCATTER_V,
    FH_BROADCAST,
    FH_ALL_GATHER,
    FH_ALL_GATHER_V,
    FH_SCATTER,
    FH_ALL_TO_ALL,
    FH_ALL_TO_ALL_V,
    FH_BARRIER,
    FH_SEND,
    FH_RECEIVE,
    FH_DESTROY,
    FH_OPERATION_COUNT
};

static inline bool fh_reduces(enum fh_operation operation)
{
    return operation <= FH_REDUCE_SCATTER_V;
}

struct fh_amount {
    uint64_t count;
    HcclDataType dtype;
};

/* What an operation does not have is 0. */
struct fh_header {
    uint64_t communicator;
    uint64_t tag; /* of the data that the sender will send */
    enum fh_operation operation;
    HcclReduceOp reducer;
    int root;
    bool is_last; /* of the headers that one operation makes to this peer */
    struct fh_amount gives, takes;
};

/* 0 for a dtype that cannot be moved. */
int fh_hccl_width(HcclDataType dtype);
const char *fh_hccl_dtype_name(HcclDataType dtype);
const char *fh_reducer_name(HcclReduceOp reducer);

/* What two headers disagree on, or NULL. */
const char *fh_disagreement(const struct fh_header *own, const struct fh_header *other);

/* "the ranks disagree on the count: rank 0 calls ..., and rank 1 ..." */
struct fh_text fh_disagreement_text(const struct fh_header *own, int rank,
                                    const struct fh_header *other, int peer);
