/* Putting an operator's plan on a stream. */
#pragma once

#include "plan/plan.h"

/* The workspace that the plan needs, with its operands where they are now. */
FH_SHARED uint64_t fh_workspace_bytes(const struct fh_plan *plan);

/* Returns an aclnnStatus. If addresses have changed and the plan now needs more than
 * `workspace_bytes`, it gets memory of the runtime's own. *is_queued tells a refusal from a
 * fault that a blocking launch met. */
FH_SHARED int fh_launch(const struct fh_plan *plan, void *workspace, uint64_t workspace_bytes,
                        aclrtStream stream, bool *is_queued);
