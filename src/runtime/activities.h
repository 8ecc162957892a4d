/* The times of the work on streams, kept in memory for the one profiler that is running. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

struct fh_activity {
    const char *call; /* never freed */
    int device, stream, thread;
    uint64_t correlation;
    int64_t queued, start, end; /* in nanoseconds; once taken, since the epoch */
};

/* Work is timed only while the trace or a profiler reads the times. */
extern atomic_int fh_slice_readers;

/* Fails if a profiler is running. */
FH_SHARED int fh_start_activities(void);
FH_SHARED void fh_stop_activities(void);

/* Hands over the work that fh_flush_tracks has timed since the last call.
 * The caller frees the result. */
FH_SHARED struct fh_activity *fh_take_activities(size_t *count);

/* Sets what this thread's later calls are correlated with, and returns what that was. */
FH_SHARED uint64_t fh_swap_correlation(uint64_t correlation);

/* For the trace, which does the timing. */
struct fh_activity fh_begin_activity(int device);
void fh_end_activity(struct fh_activity *activity, int stream, int64_t start, int64_t duration);
