#include "cpu/machine/work_stealing.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"

/* Any further ranges are not stolen from. */
enum { MOST_RANGES = 64 };

struct range {
    alignas(FH_CACHE_LINE) _Atomic int64_t next, end;
};

struct loop {
    struct range ranges[MOST_RANGES];
    atomic_int started;
    int most;
    void (*work)(void *job, struct fh_cursor *cursor);
    void *job;
};

struct fh_cursor {
    struct loop *loop;
    struct range *range;
    int victim;
};

bool fh_next_iteration(struct fh_cursor *cursor, int64_t *iteration)
{
    for (;; cursor->range = &cursor->loop->ranges[cursor->victim++]) {
        struct range *range = cursor->range;
        int64_t end = range->end; /* first, since a range that has not started has the end 0 */
        if (range->next < end && (*iteration = range->next++) < end)
            return true;
        if (cursor->victim == cursor->loop->most)
            return false;
    }
}

static void start_range(void *data, int64_t begin, int64_t end)
{
    struct loop *loop = data;
    int number = loop->started++;
    struct range own, *range = number < loop->most ? &loop->ranges[number] : &own;
    atomic_store_explicit(&range->next, begin, memory_order_relaxed);
    atomic_store_explicit(&range->end, end, memory_order_release);
    loop->work(loop->job, &(struct fh_cursor){loop, range, 0});
}

void fh_steal_work(int64_t count, int threads, void (*work)(void *job, struct fh_cursor *cursor),
                   void *job)
{
    struct loop loop; /* not cleared: it is large */
    atomic_init(&loop.started, 0);
    loop.most = count > threads ? (int)fh_min(threads, MOST_RANGES) : 0;
    loop.work = work;
    loop.job = job;
    for (int i = 0; i < loop.most; i++) {
        atomic_init(&loop.ranges[i].next, 0);
        atomic_init(&loop.ranges[i].end, 0);
    }
    fh_parallel_for(count, threads, start_range, &loop);
}
