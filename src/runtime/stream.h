/* Streams: a back end's queue, with the context it belongs to and the faults it has met. */
#pragma once

#include "check/check.h"
#include "check/streams.h"
#include "runtime/callback.h"
#include "runtime/context.h"
#include "runtime/faults.h"
#include "runtime/trace.h"

struct fh_stream {
    struct fh_context *context;
    const struct fh_backend *backend;
    struct fh_queue *queue;
    _Atomic(struct fh_queue *) group_queue; /* runs task groups, while `queue` waits for it */
    /* Marks the allocations that this stream has used. Streams may share a bit. */
    uint64_t user_bit;

    _Atomic uint64_t launches;
    struct fh_faults faults;
    _Atomic enum fh_failure_mode { FH_MODE_UNSET, FH_MODE_CONTINUE, FH_MODE_STOP } failure_mode;

    _Atomic(struct fh_capture *) capture; /* NULL unless it is being captured */
    struct fh_subscription *subscription; /* guarded by callback.c */
    struct fh_track *track;
    struct fh_checked_stream *checked; /* NULL while the checker is off */
};

int fh_create_stream(struct fh_context *context, bool is_default, aclrtStream *handle);

/* NULL is the current context's default stream. The caller releases the stream. */
int fh_acquire_stream(aclrtStream handle, struct fh_stream **stream);

/* As fh_acquire_stream, for adding work: fails if the context has halted. */
FH_SHARED int fh_acquire_running_stream(aclrtStream handle, struct fh_stream **stream);

/* As fh_pool_next. It includes destroyed streams whose work is still running. */
struct fh_stream *fh_next_stream(uint32_t *cursor);

/* Ends the handle now. The queue keeps the stream alive until its work is done. */
int fh_close_stream(struct fh_stream *stream);
/* After adding work, since another thread may have closed the stream just before. */
int fh_keep_if_closed(struct fh_stream *stream);
void fh_close_default_stream(struct fh_context *context);

/* Keeps the failure of a stream's launch for a synchronise to report. */
void fh_fault_stream(void *owner, const struct fh_fault *fault);
/* The same for a failure with a cause, which the checker reports as `finding`. */
FH_SHARED void fh_fail_stream(struct fh_stream *stream, const struct fh_fault *fault,
                              enum fh_finding finding);

int fh_open_group_queue(struct fh_stream *stream);
