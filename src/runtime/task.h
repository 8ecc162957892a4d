/* What a program can put on a stream. */
#pragma once

#include <stdatomic.h>

#include "plan/plan.h"

/* One launch. Nothing comes between its steps, and a fault in one drops those after it. */
struct fh_steps {
    const struct fh_step *steps; /* with all their memory placed; they need not outlive the call */
    int count;
    /* For the trace: an operator's tensors, or the size of a copy or a memset. */
    int argument_count;
    const struct fh_argument *arguments;
    int64_t bytes;
};

/* A point in a capture: which of its streams, and how many tasks they had all been given. */
struct fh_captured_point {
    void *graph; /* a handle; NULL for a point outside captures */
    size_t member, time;
};

/*
 * A point in a stream, which recording an event fills in. Its owner destroys the event and frees
 * the mark.
 */
struct fh_point {
    struct fh_backend_event *event;
    uint64_t launches;                 /* how many the stream had had by then */
    struct fh_mark *mark;              /* the checker's vector clock */
    struct fh_captured_point captured; /* instead of those, in a capture */
};

/* As for the back end's submit_call. */
struct fh_host_call {
    void (*function)(void *data);
    void *data;
    bool holds_stream;     /* for the checker, until fh_check_let_go */
    struct fh_mark **mark; /* gets the checker's, for the caller to free even after a failure */
};

/* Work on device memory that the host does in a stream's turn, and that may wait for other
 * processes: a collective. It never changes, and a graph may run it many times. */
struct fh_host_task {
    atomic_int references;
    const char *call;
    int device;
    int buffer_count;
    struct fh_buffer *buffers;
    /* Called as it is queued. `run` then gets the answer, exactly once. */
    uint64_t (*take_turn)(struct fh_host_task *host_task);
    /* Given an obstacle, it only fails. Returns NULL, or a message that is never freed. */
    const char *(*run)(struct fh_host_task *host_task, uint64_t turn, const char *obstacle);
    void (*destroy)(struct fh_host_task *host_task);
};

static inline void fh_drop_host_task(struct fh_host_task *host_task)
{
    if (--host_task->references == 0)
        host_task->destroy(host_task);
}

/* What a stream writes, or waits for. */
struct fh_stream_value {
    void *address;
    uint64_t value;
};

struct fh_task {
    enum fh_task_kind {
        FH_TASK_STEPS,
        FH_TASK_RECORD,
        FH_TASK_WAIT,
        FH_TASK_CALL,
        FH_TASK_HOST,
        FH_TASK_VALUE_WRITE,
        FH_TASK_VALUE_WAIT,
        FH_TASK_GROUP,
    } kind;
    union {
        struct fh_steps steps;
        struct fh_point *record;
        const struct fh_point *wait;
        struct fh_host_call call;
        struct fh_host_task *host_task;
        struct fh_stream_value value;
        struct fh_task_group *group;
    };
};
