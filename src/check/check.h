/* What the runtime tells the checker. Nothing here is called unless fh_is_checking. */
#pragma once

#include "check/findings.h"
#include "plan/backend.h"

FH_SHARED extern bool fh_is_checking;

/* Reads FOOTHILL_CHECK. Once on, the checker stays on. */
int fh_start_checker(void);

/* Findings that their callers make */

/* The call under way was refused just now. `subject` is a handle, an address or NULL. */
FH_SHARED void fh_check_refusal(enum fh_finding finding, const void *subject);
FH_SHARED void fh_check_mistake(enum fh_finding finding, const void *subject, const char *text);

/* Passes a status on, and tells the checker of a failure if it is on. */
static inline int fh_as_finding(enum fh_finding finding, const void *subject, int status)
{
    if (status != 0 && fh_is_checking)
        fh_check_refusal(finding, subject);
    return status;
}

/* Memory */

void fh_check_allocated(void *start, size_t bytes, enum fh_memory_kind kind, int device);
/* The checker keeps the address from being used again, until it calls `release`. */
void fh_check_freed(void *start, bool is_host_memory, void (*release)(void *), void *held);
void fh_check_failed_free(const void *address);
/* Releases all freed memory. False if there was none. */
bool fh_check_release_freed(void);
bool fh_check_is_on_device(const void *address);
/* A tensor or a workspace, as it is launched on a device. */
void fh_check_place(const char *name, const void *address, int device);

/* Order */

struct fh_checked_stream;
/* All the work that comes before a point in a stream. Its owner calls free. */
struct fh_mark;

struct fh_checked_stream *fh_check_new_stream(const struct fh_backend *backend,
                                              struct fh_queue *queue, int device, int ordinal);
/* Takes no lock, so any thread may call it. */
void fh_check_stream_ended(struct fh_checked_stream *stream);

struct fh_mark *fh_check_mark(struct fh_checked_stream *stream);
/* The host has seen that the mark was reached. */
void fh_check_reached(const struct fh_mark *mark);
/* The stream's later work waits for the mark. */
void fh_check_follow(struct fh_checked_stream *stream, const struct fh_mark *mark);
/* The host has waited for a device, and so for its streams that have ended. */
void fh_check_device_reached(int device);

/* A callback blocks the stream, so the checker must not wait for it. The second takes no lock. */
void fh_check_hold(struct fh_checked_stream *stream);
void fh_check_let_go(struct fh_checked_stream *stream);

/* Work. The first two also do it, in place of the back end's slots. */

int fh_check_submit(struct fh_checked_stream *stream, const struct fh_plan *plans, int count,
                    uint64_t launch);
int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_plan *plan);
void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault);
