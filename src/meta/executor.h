/* An executor: the plan that phase one made, waiting for phase two. */
#pragma once

#include "aclnn/acl_meta.h"
#include "base/pool.h"
#include "plan/plan.h"

struct fh_executor {

    bool is_repeatable;
    bool is_in_place;         /* the output counts among the inputs too */
    uint64_t workspace_bytes; /* as reported */
    uint64_t needed_bytes;    /* with the operands where they are now */
    /* Only compared, to find an operand again: the descriptors may be gone. */
    const aclTensor *tensors[FH_MAX_OPERANDS];
    struct fh_plan plan;
};

/* The end of phase one. The plan needs no layouts yet; `tensors` are those of its operands. */
FH_SHARED int fh_create_executor(const struct fh_plan *plan, const aclTensor *const *tensors,
                                 bool is_in_place, uint64_t *workspace_bytes,
                                 aclOpExecutor **handle);

/* All of phase two, for the operator named `call`. */
FH_SHARED int fh_launch_executor(const char *call, void *workspace, uint64_t workspace_bytes,
                                 aclOpExecutor *handle, aclrtStream stream);

/* Gives the executor to this thread alone, until fh_end_claim. */
int fh_claim_executor(aclOpExecutor *handle, int code_for_null, struct fh_executor **executor);
