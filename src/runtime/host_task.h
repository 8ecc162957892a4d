/* Launching work that the host does in a stream's turn; see fh_host_task. */
#pragma once

#include "acl/acl_rt.h"
#include "runtime/task.h"

/* Checks the buffers and queues it. The stream takes a reference of its own. */
FH_SHARED int fh_launch_host_task(struct fh_host_task *host_task, aclrtStream stream);
