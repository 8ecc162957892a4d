/* Putting an operator's plan on a stream. */
#pragma once

#include "plan/plan.h"

/* The workspace that the plan needs, with its operands where they are now. */
FH_SHARED int fh_measure_workspace(struct fh_plan *plan, uint64_t *bytes);

/* Returns an aclnnStatus. `workspace_bytes` is from fh_measure_workspace; with a NULL `workspace`
 * the runtime provides them. *is_queued tells a refusal from a fault that a blocking launch met. */
FH_SHARED int fh_launch(const struct fh_plan *plan, void *workspace, uint64_t workspace_bytes,
                        aclrtStream stream, bool *is_queued);
