/* The two ends of a first phase: from the caller's handles to values, and from the steps to an
 * executor. declare.h calls these. */
#pragma once

#include "meta/descriptors.h"
#include "ops/core/checks.h"

/* With FH_READ and FH_WRITE, how a parameter is used. */
enum { FH_OPTIONAL = 1 << 8, FH_OF_ANY_RANK = 1 << 9, FH_MAY_BE_NZ = 1 << 10 };

fh_value fh_read_tensor(struct fh_call *call, const char *name, const aclTensor *handle,
                        unsigned use);
fh_value fh_read_scalar(struct fh_call *call, const char *name, const aclScalar *handle,
                        unsigned use);
struct fh_list fh_read_tensors(struct fh_call *call, const char *name, const aclTensorList *handle,
                               unsigned use);
struct fh_list fh_read_scalars(struct fh_call *call, const char *name, const aclScalarList *handle);
struct fh_items fh_read_items(struct fh_call *call, const char *name, const void *handle,
                              struct fh_pool *pool, unsigned use);
const char *fh_read_string(struct fh_call *call, const char *name, const char *text);

/* The names of a list's first `count` members, or NULL if there is no memory for them. */
enum { FH_MOST_MEMBERS = 65536 };
char *const *fh_name_members(const char *list, int64_t count);

/* Fails if the operator's body must not run. */
int fh_end_arguments(struct fh_call *call);

int fh_end_call(struct fh_call *call, int status, uint64_t *workspace_bytes,
                aclOpExecutor **executor);
