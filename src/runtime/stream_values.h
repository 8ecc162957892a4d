/* Writing a value in a stream's turn, and waiting for one. Unlike a wait for an event, such a wait
 * may be queued before the write that ends it. */
#pragma once

#include "runtime/stream.h"
#include "runtime/task.h"

int fh_queue_value_write(struct fh_stream *stream, struct fh_stream_value value);
int fh_queue_value_wait(struct fh_stream *stream, struct fh_stream_value value);

/* Counts the program's threads that wait with no limit, under the checker. */
extern atomic_int fh_waiting_threads;
/* Counts the resets under way, which must not hang on a wait that nothing will end. */
extern atomic_int fh_resets;
