/* Launching work that the host does in a stream's turn; see fh_exchange. */
#pragma once

#include "acl/acl_rt.h"
#include "runtime/task.h"

/* Checks the buffers and queues it. The stream takes a reference of its own. */
FH_SHARED int fh_launch_exchange(struct fh_exchange *exchange, aclrtStream stream);
