#include "runtime/activities.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/error.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool is_running;
    int64_t started;
    struct fh_activity *items;
    size_t count, room;
} kept;

static _Thread_local uint64_t own_correlation;

atomic_int fh_slice_readers;

int fh_start_activities(void)
{
    pthread_mutex_lock(&lock);
    bool was_running = kept.is_running;
    if (!was_running) {
        kept.is_running = true;
        kept.started = fh_now();
        fh_slice_readers++;
    }
    pthread_mutex_unlock(&lock);
    return was_running ? FH_FAIL(ACL_ERROR_PROF_ALREADY_RUN, "a profiler is running already") : 0;
}

void fh_stop_activities(void)
{
    pthread_mutex_lock(&lock);
    fh_slice_readers -= kept.is_running;
    kept.is_running = false;
    pthread_mutex_unlock(&lock);
}

struct fh_activity *fh_take_activities(size_t *count)
{
    struct timespec now;
    pthread_mutex_lock(&lock);
    struct fh_activity *taken = kept.items;
    *count = kept.count;
    kept.items = NULL;
    kept.count = kept.room = 0;
    pthread_mutex_unlock(&lock);
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t epoch = now.tv_sec * FH_SECOND + now.tv_nsec - fh_now();
    for (size_t i = 0; i < *count; i++) {
        taken[i].queued += epoch;
        taken[i].start += epoch;
        taken[i].end += epoch;
    }
    return taken;
}

uint64_t fh_swap_correlation(uint64_t correlation)
{
    uint64_t earlier = own_correlation;
    own_correlation = correlation;
    return earlier;
}

struct fh_activity fh_begin_activity(int device)
{
    return (struct fh_activity){fh_current_call(), device, .thread = gettid(), own_correlation,
                                fh_now()};
}

/* An activity for which there is no memory is dropped. */
void fh_end_activity(struct fh_activity *activity, int stream, int64_t start, int64_t duration)
{
    activity->stream = stream;
    activity->start = start;
    activity->end = start + duration;
    pthread_mutex_lock(&lock);
    bool is_wanted = kept.is_running && activity->queued >= kept.started;
    if (is_wanted && kept.count == kept.room) {
        void *more = reallocarray(kept.items, 2 * kept.room + 1, sizeof *kept.items);
        kept.items = more ? more : kept.items;
        kept.room = more ? 2 * kept.room + 1 : kept.room;
    }
    if (is_wanted && kept.count < kept.room)
        kept.items[kept.count++] = *activity;
    pthread_mutex_unlock(&lock);
}
