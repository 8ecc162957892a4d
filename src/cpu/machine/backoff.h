/*
 * The oversubscription back-off: when to do without the thread pool. A parallel region ends at a
 * barrier, where all threads spin while one of them waits for a core. So where other processes want
 * the cores too, microseconds of work take milliseconds.
 */
#pragma once

#include "base/deadline.h"
#include "base/integers.h"

struct fh_backoff {
    int64_t lost; /* time lost in stalls, which decays */
    int64_t next_try;
};

/* `alone` is about how long one thread would have taken. */
static inline void fh_note_thread_pool_time(struct fh_backoff *backoff, int64_t start, int64_t end,
                                            int64_t alone)
{
    /* Uneven shares and waking threads are no stalls, and a quiet machine has a few too. */
    const int64_t shortest = FH_MILLISECOND + 4 * alone, tolerated = 20 * FH_MILLISECOND;
    if (end - start < shortest)
        return;
    int64_t forgiven = (start - backoff->next_try) / 4;
    backoff->lost = fh_max(0, backoff->lost - forgiven) + fh_min(end - start, tolerated);
    /* Each try costs a stall and the thread pool's spinning after it, so failures make tries rarer.
     */
    backoff->lost = fh_min(backoff->lost, 3 * tolerated);
    backoff->next_try = end + (backoff->lost > tolerated ? 8 * backoff->lost : 0);
}
