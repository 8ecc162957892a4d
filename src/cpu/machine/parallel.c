#include "cpu/machine/parallel.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/machine/backoff.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/persistent_region.h"
#include "cpu/machine/thread_pool_size.h"

/* A share must outweigh starting and joining the thread pool, which takes longer the larger it is.
 */
enum { LEAST_SHARE = 128 * FH_KIB, THREADS_PER_EXTRA_SHARE = 8 };

/* One thread pool at a time, so that busy streams do not multiply the threads that compete. */
static atomic_flag thread_pool_is_busy = ATOMIC_FLAG_INIT;
static atomic_bool thread_pool_is_wanted;  /* by a thread that found it busy */
static atomic_bool thread_pool_is_retired; /* since the process is ending */
static struct fh_backoff backoff;          /* belongs to whoever has the thread pool */

static bool take_thread_pool(void)
{
    bool is_busy = thread_pool_is_retired || atomic_flag_test_and_set(&thread_pool_is_busy);
    if (thread_pool_is_wanted != is_busy)
        thread_pool_is_wanted = is_busy;
    return !is_busy;
}

bool fh_is_thread_pool_wanted(void)
{
    return thread_pool_is_wanted || thread_pool_is_retired;
}

bool fh_is_thread_pool_retired(void)
{
    return thread_pool_is_retired;
}

int fh_threads_for(int64_t cost)
{
    int64_t shares = cost / LEAST_SHARE;
    if (shares < 2 + fh_machine.threads / THREADS_PER_EXTRA_SHARE)
        return 1;
    /* Of a few threads, one is too much to give up: the host may yet come for its share. */
    return (int)fh_min(shares,
                       fh_machine.threads - (fh_machine.threads > 3 && fh_lacks_last_thread()));
}

static bool was_forked_without_exec(void)
{
    enum { FLAGS_FIELD = 9, FORKED_WITHOUT_EXEC = 0x40 }; /* see proc(5) */
    char line[512];
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    for (int i = 2; field && i < FLAGS_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field && (strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

/* If a parent used OpenMP, libgomp in its child waits for ever for the forking thread's thread
 * pool. */
bool fh_may_use_thread_pool(void)
{
    static _Thread_local enum { UNKNOWN, YES, NO } answer;
    if (answer == UNKNOWN)
        answer = gettid() == getpid() && was_forked_without_exec() ? NO : YES;
    return answer == YES;
}

static int64_t share_start(int64_t count, int shares, int share)
{
    return count / shares * share + fh_min(share, count % shares);
}

/* A loop within a share runs on that share's thread. */
static _Thread_local bool is_sharing;

/* LLVM's OpenMP crashes if it shuts down while a stream's thread is in a parallel region. So this,
 * which runs before that, takes the thread pool for good. It waits for the running launch. */
static __attribute__((destructor)) void retire_thread_pool(void)
{
    if (is_sharing || fh_is_in_persistent_region() || fh_is_forked_child())
        return;
    thread_pool_is_retired = true;
    fh_deadline limit = fh_now() + 5 * FH_SECOND;
    while (atomic_flag_test_and_set(&thread_pool_is_busy) && fh_now() < limit)
        usleep(100);
}

struct sharing {
    fh_range_work work;
    void *job;
    int64_t done, count, unit, units;
    int shares;
    int64_t alone; /* about how long one thread would have taken */
};

/* A static schedule lets each core find its part of a tensor in its own cache the next time. */
static void run_share(void *data, int share)
{
    struct sharing *own = data;
    int64_t began = share == 0 ? fh_now() : 0;
    is_sharing = true;
    own->work(own->job, own->done + share_start(own->units, own->shares, share) * own->unit,
              fh_min(own->count,
                     own->done + share_start(own->units, own->shares, share + 1) * own->unit));
    is_sharing = false;
    if (share == 0)
        own->alone = (fh_now() - began) * own->shares;
}

/* LLVM's and Intel's OpenMP, which a host may bring, keep idle threads spinning for 200 ms. Each
 * thread that has opened a region has threads of its own, so several would crowd out the host. */
#ifndef KMP_VERSION_MAJOR
int kmp_get_blocktime(void);
void kmp_set_blocktime(int milliseconds);
#endif
#pragma weak kmp_get_blocktime
#pragma weak kmp_set_blocktime

/* Returns what to give restore_spinning. */
static int shorten_spinning(void)
{
    int before = kmp_get_blocktime ? kmp_get_blocktime() : 0;
    if (before > 1)
        kmp_set_blocktime(1);
    return before;
}

static void restore_spinning(int before)
{
    if (before > 1)
        kmp_set_blocktime(before);
}

/* Always the whole pool, as libgomp ends and restarts threads when a region's size changes. */
static void share_with_thread_pool(struct sharing *sharing, int threads)
{
    int spinning = shorten_spinning();
#pragma omp parallel num_threads(threads) firstprivate(sharing)
    {
        fh_float_state saved = fh_float_state_enter();
        for (int share = omp_get_thread_num(); share < sharing->shares;
             share += omp_get_num_threads())
            run_share(sharing, share);
        fh_float_state_leave(saved);
    }
    restore_spinning(spinning);
}

void fh_share_out(int64_t count, int64_t unit, int threads, fh_range_work work, void *job)
{
    if (count <= unit || is_sharing || !fh_may_use_thread_pool()) {
        work(job, 0, count);
        return;
    }

    /* While another stream has the thread pool, go on alone in slices. */
    enum { SLICES = 32 };
    bool has_region = fh_is_in_persistent_region();
    int64_t done = 0;
    while (!has_region && !take_thread_pool()) {
        int64_t end = fh_min(count, done + fh_round_up(fh_divide_up(count, SLICES), unit));
        work(job, done, end);
        done = end;
        if (done == count)
            return;
    }

    int64_t start = fh_now(), units = fh_divide_up(count - done, unit);
    bool works_alone = start < backoff.next_try || (!has_region && fh_thread_pool_size() == 1);
    if (!works_alone) {
        struct sharing sharing = {work, job, done, count, unit, units, (int)fh_min(threads, units),
                                  0};
        if (has_region)
            fh_share_in_persistent_region(sharing.shares, run_share, &sharing);
        else
            share_with_thread_pool(&sharing, fh_thread_pool_size());
        fh_note_thread_pool_time(&backoff, start, fh_now(), sharing.alone);
    }
    if (!has_region)
        atomic_flag_clear(&thread_pool_is_busy);
    if (works_alone)
        work(job, done, count);
}

struct run {
    void (*lead)(void *data);
    void *data;
    int64_t end;
};

static void lead_run(void *data)
{
    struct run *run = data;
    run->lead(run->data);
    run->end = fh_now();
}

void fh_run_in_persistent_region(void (*lead)(void *data), void *data)
{
    if (fh_machine.threads == 1 || !fh_may_use_thread_pool() || !take_thread_pool()) {
        lead(data);
        return;
    }
    struct run run = {lead, data, 0};
    bool works_alone = fh_now() < backoff.next_try || fh_thread_pool_size() == 1;
    if (!works_alone) {
        int spinning = shorten_spinning();
        bool kept_core = fh_open_persistent_region(fh_thread_pool_size(), lead_run, &run);
        restore_spinning(spinning);
        /* A core that is shared while a thread spins counts as a stall of one time slice. */
        fh_note_thread_pool_time(&backoff, run.end - (kept_core ? 0 : 3 * FH_MILLISECOND), fh_now(),
                                 0);
    }
    atomic_flag_clear(&thread_pool_is_busy);
    if (works_alone)
        lead(data);
}
