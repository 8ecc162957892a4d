/* Splitting work over the cores, on OpenMP. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * How many threads some work deserves. A cost is the number of bytes that a core moves within its
 * own cache in the same time.
 */
int fh_threads_for(int64_t cost);

typedef void (*fh_range_work)(void *job, int64_t begin, int64_t end);

/* Calls `work` on ranges that cover [0, count) and are cut at multiples of `unit`, on up to
 * `threads` threads with this one among them. The others are in the default floating-point state.
 */
void fh_share_out(int64_t count, int64_t unit, int threads, fh_range_work work, void *job);

static inline void fh_parallel_for(int64_t count, int threads, fh_range_work work, void *job)
{
    if (threads == 1)
        work(job, 0, count);
    else
        fh_share_out(count, 1, threads, work, job);
}

/* For a contiguous run, whose parts then share no cache line if it starts at one. */
static inline void fh_parallel_bytes(int64_t bytes, int threads, fh_range_work work, void *job)
{
    if (threads == 1)
        work(job, 0, bytes);
    else
        fh_share_out(bytes, 256, threads, work, job);
}

/* Takes a turn from each end of `count` blocks. Where their costs rise or fall, as under a causal
 * mask, any run of turns then has about the mean cost. */
static inline int64_t fh_from_both_ends(int64_t turn, int64_t count)
{
    return turn % 2 ? count - 1 - turn / 2 : turn / 2;
}

/*
 * Calls `lead` inside a persistent parallel region, which serves all its parallel loops. It must
 * not wait for other work.
 */
void fh_run_in_persistent_region(void (*lead)(void *data), void *data);

/* Whether another thread has asked for the thread pool in vain. */
bool fh_is_thread_pool_wanted(void);

/* True once the process is ending, and waits for a persistent parallel region to close. */
bool fh_is_thread_pool_retired(void);

/* False on a thread where fh_parallel_for would have to work alone. */
bool fh_may_use_thread_pool(void);
