/* The host waiting for streams, and learning of their faults. */
#pragma once

#include "runtime/stream.h"

/* A wait that the program asked for, so the checker counts it. It passes FH_NOT_READY on. */
int fh_wait_openly(struct fh_stream *stream, fh_deadline deadline);

/* Waits for the work queued so far. Only `synchronize` reports its faults. */
int fh_wait_for_stream(struct fh_stream *stream, fh_deadline deadline);
int fh_synchronize_stream(struct fh_stream *stream, fh_deadline deadline);
int fh_synchronize_device(int device, fh_deadline deadline);

/* Fails, once, if a launch up to `launch` had a fault. */
int fh_report_stream_faults(struct fh_stream *stream, uint64_t launch);

/* Turns a public timeout into a deadline. */
int fh_deadline_after(int32_t timeout, fh_deadline *deadline);

/* Waits for a context's streams, and clears their failures. */
int fh_reset_streams(struct fh_context *context);

/* Ends every stream, after waiting for its work. */
void fh_close_streams(void);
