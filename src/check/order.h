/*
 * The happens-before order of queued work, by vector clocks over the streams. A mark is a copy of
 * one. All host threads count as one, since the checker cannot see how they order each other. So a
 * wait covers work for the whole program, and the checker then forgets that work.
 */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "backend/backend.h"
#include "check/sites.h"

enum { FH_KEPT_LAUNCHES = 64 };

struct fh_mark {
    int size;
    uint64_t ticks[]; /* by each stream's slot */
};

struct fh_checked_stream {
    const struct fh_backend *backend;
    struct fh_queue *queue;
    int device, ordinal;
    int slot, number;

    atomic_bool has_ended;

    struct fh_mark *clock;
    atomic_int holds;
    uint64_t first_hold;

    TAILQ_HEAD(fh_accesses, fh_queued_access) accesses; /* that no wait has covered, oldest first */
    int64_t access_count, extra_bytes;
    uint64_t finished; /* the tick of the last provisional wait (check/streams.h) */
    bool is_unsettled; /* that wait may yet cover its accesses */
    _Atomic(const struct fh_site *) launches[FH_KEPT_LAUNCHES];
    _Atomic uint64_t failed_launch; /* the latest */
};

/* NULL if memory is short. */
struct fh_checked_stream *fh_add_checked_stream(const struct fh_backend *backend,
                                                struct fh_queue *queue, int device, int ordinal);
/* NULL past the last. */
struct fh_checked_stream *fh_stream_in_slot(int slot);

/* Set if memory ran out for a mark. Then nothing counts as a race, and any wait covers all work. */
extern bool fh_has_lost_order;

/* A copy with room for every stream. `mark` may be NULL. */
struct fh_mark *fh_copy_mark(const struct fh_mark *mark);
/* The stream's later work comes after the mark. */
void fh_follow_mark(struct fh_checked_stream *stream, const struct fh_mark *mark);

/* Advances the stream's clock for its next work, and returns the tick. */
uint64_t fh_tick(struct fh_checked_stream *stream);

/* Whether what `stream` gets next comes after that tick of `earlier`. */
bool fh_comes_after(const struct fh_checked_stream *stream, const struct fh_checked_stream *earlier,
                    uint64_t tick);

/* Whether it may be waiting for a callback that has yet to run. */
bool fh_is_held(const struct fh_checked_stream *stream);

/* This thread runs a callback that holds a stream after the mark. NULL ends that. */
void fh_set_callback(const struct fh_checked_stream *stream, const struct fh_mark *mark);
/* Whether work with this clock, which may be NULL, cannot start before that callback returns. */
bool fh_waits_for_this_callback(const struct fh_mark *clock);
