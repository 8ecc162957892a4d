/* Streams: a back end's queue, with the context it belongs to and the faults it has met. */
#pragma once

#include "check/check.h"
#include "runtime/context.h"
#include "runtime/faults.h"

struct fh_stream {
    struct fh_context *context;
    const struct fh_backend *backend;
    struct fh_queue *queue;
    /* Marks the allocations that this stream has used. Streams may share a bit. */
    uint64_t user_bit;

    _Atomic uint64_t launches;
    struct fh_faults faults;
    _Atomic enum fh_failure_mode { FH_MODE_UNSET, FH_MODE_CONTINUE, FH_MODE_STOP } failure_mode;

    struct fh_subscription *subscription; /* guarded by callback.c */
    struct fh_track *track;               /* guarded by trace.c */
    struct fh_checked_stream *checked;    /* NULL while the checker is off */
};

int fh_create_stream(struct fh_context *context, aclrtStream *handle);

/* NULL is the current context's default stream. The caller releases the stream. */
int fh_acquire_stream(aclrtStream handle, struct fh_stream **stream);

/* As fh_acquire_stream, for adding work: fails if the context has halted. */
FH_SHARED int fh_acquire_running_stream(aclrtStream handle, struct fh_stream **stream);

/* As fh_pool_next. It includes destroyed streams whose work is still running. */
struct fh_stream *fh_next_stream(uint32_t *cursor);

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

void fh_close_default_stream(struct fh_context *context);
void fh_close_streams(void);
