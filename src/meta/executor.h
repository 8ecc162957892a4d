/* An executor: the plan that phase one made, waiting for phase two. */
#pragma once

#include "aclnn/acl_meta.h"
#include "base/arena.h"
#include "base/pool.h"
#include "plan/plan.h"

struct fh_executor {
    bool is_repeatable;
    uint64_t workspace_bytes; /* what phase one told the caller */
    uint64_t needed_bytes;    /* with the tensors where they are now */
    bool was_rebound;         /* since `needed_bytes` was measured */
    struct fh_plan plan;
    int most_arguments, most_steps; /* that the plan has room for */
    struct fh_arena arena;          /* holds the arguments' views and the steps' payloads */

    /* Enough for most operators. */
    struct fh_argument inline_arguments[8];
    struct fh_step inline_steps[2];
    alignas(int64_t) char inline_arena[4096];
};

/* An executor with no steps and no handle yet, or NULL. fh_release discards it. */
FH_SHARED struct fh_executor *fh_begin_executor(const char *call);

/* Each doubles the capacity of its array, which may move. */
FH_SHARED int fh_grow_arguments(struct fh_executor *executor);
FH_SHARED int fh_grow_steps(struct fh_executor *executor);

/* The end of phase one. */
FH_SHARED int fh_publish_executor(struct fh_executor *executor, uint64_t *workspace_bytes,
                                  aclOpExecutor **handle);

/* All of phase two, for the operator named `call`. */
FH_SHARED int fh_launch_executor(const char *call, void *workspace, uint64_t workspace_bytes,
                                 aclOpExecutor *handle, aclrtStream stream);

/* Ends an executor unless a launch has. */
FH_SHARED void fh_discard_executor(aclOpExecutor *handle);

/* A bit for each kind of step in the plan. */
FH_SHARED uint64_t fh_kinds_of_steps(aclOpExecutor *handle);

/* Gives the executor to this thread alone, until fh_end_claim. */
int fh_claim_executor(aclOpExecutor *handle, int code_for_null, struct fh_executor **executor);
