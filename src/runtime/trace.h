/* The events of `foothill trace`, which writes the start and the end of the file. */
#pragma once

#include "backend/backend.h"
#include "plan/plan.h"
#include "runtime/activities.h"

#define FH_TRACE_VARIABLE "FOOTHILL_PRIVATE_TRACE"

enum { FH_LONGEST_EVENT = 4096 };

int fh_start_trace(void);

static inline bool fh_times_slices(void)
{
    return atomic_load_explicit(&fh_slice_readers, memory_order_relaxed) > 0;
}

/* The first rank that a process has names its rows. */
FH_SHARED void fh_name_rank_in_trace(int rank);

/* A track is one queue's row of the trace. It must end before the queue does. */
struct fh_track;
int fh_begin_track(const struct fh_backend *backend, struct fh_queue *queue, int device,
                   bool is_default, struct fh_track **track);

/* A slice is the work that the call under way queues between these. NULL if memory is short. */
struct fh_slice *fh_begin_slice(struct fh_track *track);
void fh_describe_tensor(struct fh_slice *slice, const struct fh_argument *tensor);
void fh_describe_origin(struct fh_slice *slice); /* the line of Python, if there is one */
void fh_describe_bytes(struct fh_slice *slice, int64_t bytes);
void fh_end_slice(struct fh_slice *slice);

/* Writes the slices that are done. */
void fh_flush_track(struct fh_track *track);
FH_SHARED void fh_flush_tracks(void);
void fh_end_track(struct fh_track *track);
