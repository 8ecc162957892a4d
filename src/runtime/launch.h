/* Putting an operator's work on a stream. */
#pragma once

#include "plan/work.h"
#include "runtime/allocations.h"

/* The workspace that the work needs, with its tensors where they are now. Fails if the back end
 * cannot do it. */
FH_SHARED int fh_measure_workspace(struct fh_work *work, uint64_t *bytes);

struct fh_launched {
    bool is_queued; /* which tells a refusal from a fault that a blocking launch met */
    int64_t count;  /* for work with a counted output, which the launch waits for */
};

/* Returns an aclnnStatus. `workspace_bytes` is from fh_measure_workspace; with a NULL `workspace`
 * the runtime provides them. */
FH_SHARED int fh_launch(const struct fh_work *work, void *workspace, uint64_t workspace_bytes,
                        aclrtStream stream, struct fh_launched *launched);

/* Checks that work on the stream may use the memory, and keeps it alive for that. */
int fh_use_on_stream(struct fh_extent extent, const struct fh_stream *stream,
                     enum fh_finding if_too_small);
