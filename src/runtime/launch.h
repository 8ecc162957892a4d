/* Putting an operator's plan on a stream. */
#pragma once

#include "plan/plan.h"
#include "runtime/allocations.h"

/* The workspace that the plan needs, with its tensors where they are now. Fails if the back end
 * cannot do it. */
FH_SHARED int fh_measure_workspace(struct fh_plan *plan, uint64_t *bytes);

struct fh_launched {
    bool is_queued; /* false if it was refused, and true if it faulted */
    int64_t count;  /* the size that the data decided for an output, if any */
};

/* Returns an aclnnStatus. `workspace_bytes` is from fh_measure_workspace; with a NULL `workspace`
 * the runtime provides them. */
FH_SHARED int fh_launch(const struct fh_plan *plan, void *workspace, uint64_t workspace_bytes,
                        aclrtStream stream, struct fh_launched *launched);

/* Checks that work on the stream may use the memory, and keeps it alive for that. */
int fh_use_on_stream(struct fh_extent extent, const struct fh_stream *stream,
                     enum fh_finding if_too_small);
