/* What the runtime asks of a back end. Everything here has been validated already.
 *
 * Any thread may call any slot. A slot that fails leaves a message and returns an aclError.
 * `device` is the back end's own number, before ASCEND_RT_VISIBLE_DEVICES renumbers it. */
#pragma once

#include "base/deadline.h"
#include "plan/step.h"

enum { FH_MAX_DEVICES = 64 };

/* A module is built with the core that loads it. Raise this when the table or a step changes. */
enum { FH_BACKEND_VERSION = 6 };

/* What the waits return, without a message, when their deadline passes. */
enum { FH_NOT_READY = -1 };

/* A queue is full at this many steps, or earlier if they are long. One that waits for a callback or
 * a collective may depend on the very thread that fills it. So each time that it has been blocked
 * for FH_BLOCKED_TIME it takes as much again, and a program slows down where it would deadlock. */
enum { FH_QUEUE_STEPS = 1024 };
#define FH_BLOCKED_TIME (125 * FH_MILLISECOND)

enum fh_memory_kind { FH_MEMORY_DEVICE, FH_MEMORY_PINNED };

/* An in-order queue of work, and a point in one. Each back end defines them. */
struct fh_queue;
struct fh_backend_event;

/* How a queue talks to its owner, which outlives all work in the queue. */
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
    const struct fh_paging *paging; /* NULL if there is none */
    /* Runs a transfer or memset to its end, without waiting for any queue. */
    int (*transfer)(int device, const struct fh_step *step);

    /* In phase one: whether it runs a coarse step itself, and needs no decomposition. */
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

    /* The steps of one launch, at least one, with no other work between them. A fault drops the
     * later ones. `launch` is 0 if none can fault, and else no other launch in the queue has it. */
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
/* Its two halves: one gives 0 or an errno, and the other makes a failure of that. */
int fh_try_thread(void *(*body)(void *), void *data);
int fh_report_thread(int error);
