/*
 * The table of functions that a back end gives the runtime. All arguments have been validated, and
 * any thread may call any function. One that fails leaves a message and returns an aclError.
 * `device` is the back end's own number, before ASCEND_RT_VISIBLE_DEVICES renumbers it.
 */
#pragma once

#include "base/deadline.h"
#include "plan/step.h"

enum { FH_MAX_DEVICES = 64 };

/* A module is built with the core that loads it. Raise this when the table or a step changes. */
enum { FH_BACKEND_VERSION = 8 };

/* What the waits return, without a message, when their deadline passes. */
enum { FH_NOT_READY = -1 };

/*
 * Back-pressure. A queue is full at this many steps, or earlier if they are long, and a launch then
 * waits. A queue that waits for a callback or a collective may depend on the very thread that fills
 * it. So its limit grows by as much again after each FH_BLOCKED_TIME, and such a program slows down
 * instead of deadlocking.
 */
enum { FH_QUEUE_STEPS = 1024 };
#define FH_BLOCKED_TIME (125 * FH_MILLISECOND)

enum fh_memory_kind { FH_MEMORY_DEVICE, FH_MEMORY_PINNED };

/* An in-order queue of work, and an event recorded in one. Each back end defines them. */
struct fh_queue;
struct fh_backend_event;

/* The callbacks from a queue to its stream, which outlives all work in the queue. */
struct fh_queue_owner {
    void *owner;
    /* Called in launch order, at the latest before a wait that covers the launch returns. */
    void (*on_fault)(void *owner, const struct fh_fault *fault);
    /* While true, launches that have not started are dropped. */
    bool (*is_halted)(void *owner);
    /* Whether a fault of this queue halts it. */
    bool (*stops_on_fault)(void *owner);
};

struct fh_processor {
    int64_t cores, shared_cache_bytes;
};

enum { FH_PAGE_BYTES = 2 << 20 };

/* Virtual memory. `pages` is physical memory, which only the back end reads. None of these waits.
 */
struct fh_paging {
    int (*reserve)(size_t bytes, size_t alignment, void **address);
    void (*unreserve)(void *address, size_t bytes);
    int (*create)(int device, size_t bytes, void **pages);
    void (*destroy)(void *pages, size_t bytes);
    int (*map)(void *address, size_t bytes, void *pages, size_t offset);
    int (*unmap)(void *address, size_t bytes);
};

struct fh_backend {
    int version;
    const char *name;
    bool reaches_any_memory; /* or else only its own device's, and pinned memory */

    /* Refuses a kind of step if a library that some of its steps need is missing here. It needs no
     * device, and may come before `open`. */
    int (*supports)(enum fh_step_kind kind);

    /* Reads the back end's settings. Called while no queue is in use, and maybe repeatedly. */
    int (*open)(int *device_count);

    /* Lines of "name: value", for `foothill info`. */
    void (*describe)(struct fh_text *text);

    int (*processor_info)(int device, struct fh_processor *processor);
    int (*memory_info)(int device, size_t *free_bytes, size_t *total_bytes);
    /* Neither waits for any queue. Addresses are multiples of 256: ggml counts on 128. */
    int (*allocate)(int device, enum fh_memory_kind kind, size_t bytes, void **address);
    void (*release)(int device, enum fh_memory_kind kind, size_t bytes, void *address);
    const struct fh_paging *paging;
    /* Runs a transfer or memset to its end, without waiting for any queue. */
    int (*transfer)(int device, const struct fh_step *step);

    /* Asked in phase one about a coarse step. If false, the step is decomposed. */
    bool (*takes_whole)(const struct fh_step *step);
    /* In phase one. Refuses a step that it cannot run, and may ask for scratch memory. */
    int (*prepare)(const struct fh_step *step, int64_t *scratch_bytes);

    int (*queue_create)(int device, const struct fh_queue_owner *owner, struct fh_queue **queue);
    /* For a queue with no work left, except perhaps the call that does this. */
    void (*queue_destroy)(struct fh_queue *queue);
    int (*queue_wait)(struct fh_queue *queue, fh_deadline deadline);
    /* After a submit, with no lock held: waits while the queue is full. */
    void (*queue_throttle)(struct fh_queue *queue);

    /* The submits copy what they need, and do not wait for earlier work. */

    /* Queues the steps of one launch, at least one, with no other work between them. A fault
     * drops the later ones. `launch` numbers the launch within its queue, or is 0 if no step can
     * fault. */
    int (*submit_steps)(struct fh_queue *queue, const struct fh_step *steps, int count,
                        uint64_t launch);
    int (*submit_wait)(struct fh_queue *queue, struct fh_backend_event *event);
    /* Calls `function` once earlier work is done. It may use the back end's slots. One that
     * `holds_queue` may block, and later work waits for it; any other must not wait. */
    int (*submit_call)(struct fh_queue *queue, void (*function)(void *), void *data,
                       bool holds_queue);
    int (*submit_event)(struct fh_queue *queue, struct fh_backend_event **event);

    int (*event_wait)(struct fh_backend_event *event, fh_deadline deadline);
    /* For two events that have been reached. */
    int (*event_elapsed)(struct fh_backend_event *start, struct fh_backend_event *end,
                         float *milliseconds);
    /* Queued work that waits for the event is not affected. */
    void (*event_destroy)(struct fh_backend_event *event);
};

/* Starts a detached thread for a queue. */
FH_SHARED int fh_start_thread(void *(*body)(void *), void *data);
/* The two halves of fh_start_thread: one gives 0 or an errno, and the other reports an errno. */
int fh_try_thread(void *(*body)(void *), void *data);
int fh_report_thread(int error);
