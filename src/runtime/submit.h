/* The one way onto a stream. All that the program queues passes through here as a task, so whatever
 * must see all of it (the trace, the checker, a capture) needs no other hook. */
#pragma once

#include "runtime/stream.h"
#include "runtime/task.h"

/* For a stream from fh_acquire_running_stream. Returns an aclError. */
FH_SHARED int fh_submit(struct fh_stream *stream, const struct fh_task *task);
/* The same, but it returns even if the queue is then full. */
int fh_submit_unthrottled(struct fh_stream *stream, const struct fh_task *task);
