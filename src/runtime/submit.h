/* The one way onto a stream. All that the program queues passes through here as a task, so whatever
 * must see all of it (the trace, the checker, a capture) needs no other hook. */
#pragma once

#include "plan/work.h"
#include "runtime/stream.h"

/* One launch. Nothing comes between its steps, and a fault in one drops those after it. */
struct fh_steps {
    const struct fh_plan *plans; /* with all their memory placed; they need not outlive the call */
    int count;
    /* For the trace: an operator's tensors, or the size of a copy or a memset. */
    int argument_count;
    const struct fh_argument *arguments;
    int64_t bytes;
};

/* A point in a stream, which a record fills in. Its owner destroys the marker and frees the mark.
 */
struct fh_point {
    struct fh_marker *marker;
    uint64_t launches;    /* of the stream, up to the point */
    struct fh_mark *mark; /* the checker's */
};

/* As for the back end's submit_call. */
struct fh_host_call {
    void (*function)(void *data);
    void *data;
    bool holds_stream;     /* for the checker, until fh_check_let_go */
    struct fh_mark **mark; /* gets the checker's, for the caller to free even after a failure */
};

struct fh_task {
    enum { FH_TASK_STEPS, FH_TASK_RECORD, FH_TASK_WAIT, FH_TASK_CALL } kind;
    union {
        struct fh_steps steps;
        struct fh_point *record;
        const struct fh_point *wait;
        struct fh_host_call call;
    };
};

/* For a stream from fh_acquire_running_stream. Returns an aclError. */
FH_SHARED int fh_submit(struct fh_stream *stream, const struct fh_task *task);
