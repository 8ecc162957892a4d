#include "cpu/machine/persistent_region.h"

#include <omp.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/float_state.h"
#include "cpu/machine/machine.h"

enum state { IDLE, OFFERED, TAKEN, DISMISSED };

static struct post {
    alignas(FH_CACHE_LINE) _Atomic enum state state;
    fh_share_work work;
    void *job;
} posts[FH_MOST_THREADS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call = PTHREAD_COND_INITIALIZER, last_call = PTHREAD_COND_INITIALIZER;
static atomic_int sleepers;
static _Thread_local bool is_leader, was_displaced;

/* The last share belongs to the core that the host program may be using. */
static struct {
    alignas(FH_CACHE_LINE) atomic_int share;
    atomic_bool is_reserved; /* for the host */
    atomic_bool has_guest;   /* a thread of the host's, which takes the share while it waits */
    atomic_bool is_asleep;   /* the region's own thread for the share */
} last;

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* It yields now and then, as the core may be wanted by the very thread that is awaited. If another
 * thread does take the core, it gives up. */
static bool spin_for(int64_t time, fh_condition is_met, const void *data)
{
    enum { LOOKS = 1024 };
    for (fh_deadline limit = 0;;) {
        for (int i = 0; i < LOOKS; i++, relax())
            if (is_met(data))
                return true;
        int64_t now = fh_now();
        limit = limit ? limit : now + time;
        if (now > limit)
            return false;
        sched_yield();
        if (fh_now() - now > FH_MILLISECOND / 2) {
            was_displaced = true;
            return false;
        }
    }
}

bool fh_spin_until(fh_condition is_met, const void *data)
{
    was_displaced = false;
    return spin_for(fh_machine.spin_time, is_met, data);
}

static bool is_called(const void *post)
{
    return ((const struct post *)post)->state != IDLE;
}

static bool is_finished(const void *post)
{
    return ((const struct post *)post)->state != TAKEN;
}

static bool must_give_way(void)
{
    return last.is_reserved || last.has_guest;
}

static bool is_called_or_must_give_way(const void *post)
{
    return is_called(post) || must_give_way();
}

static bool is_wanted_last(const struct post *post)
{
    return post->state == DISMISSED || (post->state == OFFERED && !must_give_way());
}

static void await_call(struct post *post)
{
    if (fh_spin_until(is_called, post))
        return;
    pthread_mutex_lock(&lock);
    sleepers++;
    while (!is_called(post))
        pthread_cond_wait(&call, &lock);
    sleepers--;
    pthread_mutex_unlock(&lock);
}

static void await_last_call(struct post *post)
{
    if (fh_spin_until(is_called_or_must_give_way, post) && is_wanted_last(post))
        return;
    pthread_mutex_lock(&lock);
    last.is_asleep = true;
    while (!is_wanted_last(post))
        pthread_cond_wait(&last_call, &lock);
    last.is_asleep = false;
    pthread_mutex_unlock(&lock);
}

static void wake_sleepers(void)
{
    bool wakes_last = last.is_asleep && is_wanted_last(&posts[last.share]);
    if (sleepers == 0 && !wakes_last)
        return;
    pthread_mutex_lock(&lock);
    pthread_cond_broadcast(&call);
    if (wakes_last)
        pthread_cond_signal(&last_call);
    pthread_mutex_unlock(&lock);
}

static bool take(struct post *post, enum state becomes)
{
    return atomic_compare_exchange_strong(&post->state, &(enum state){OFFERED}, becomes);
}

static void run_if_offered(int share)
{
    struct post *post = &posts[share];
    if (take(post, TAKEN)) {
        post->work(post->job, share);
        post->state = IDLE;
    }
}

static void serve(int share, void (*await)(struct post *post))
{
    struct post *post = &posts[share];
    fh_float_state saved = fh_float_state_enter();
    for (await(post); post->state != DISMISSED; await(post))
        run_if_offered(share);
    post->state = IDLE;
    fh_float_state_leave(saved);
}

bool fh_open_persistent_region(int threads, void (*lead)(void *data), void *data)
{
    was_displaced = false;
#pragma omp parallel num_threads(threads) firstprivate(lead, data)
    {
        int share = omp_get_thread_num(), last_share = omp_get_num_threads() - 1;
        if (share == 0) {
            last.share = last_share;
            last.is_reserved = false;
            is_leader = true;
            lead(data);
            is_leader = false;
            while (++share <= last_share)
                posts[share].state = DISMISSED;
            wake_sleepers();
        } else {
            serve(share, share == last_share ? await_last_call : await_call);
        }
    }
    return !was_displaced;
}

void fh_reserve_core_for_host(bool is_reserved)
{
    if (last.is_reserved == is_reserved || fh_machine.threads < fh_machine.cores)
        return;
    last.is_reserved = is_reserved;
    if (!is_reserved)
        wake_sleepers();
}

bool fh_lacks_last_thread(void)
{
    return is_leader && last.is_reserved && !last.has_guest;
}

struct visit {
    const struct post *post;
    fh_condition is_over;
    const void *data;
};

static bool is_offered_or_over(const void *data)
{
    const struct visit *visit = data;
    return visit->post->state == OFFERED || visit->is_over(visit->data);
}

void fh_join_persistent_region(fh_condition is_over, const void *data)
{
    int share = last.share;
    if (fh_machine.threads < fh_machine.cores) {
        fh_spin_until(is_over, data);
        return;
    }
    if (posts[share].state == TAKEN || atomic_exchange(&last.has_guest, true))
        return;
    fh_float_state saved = fh_float_state_enter();
    while (fh_spin_until(is_offered_or_over, &(struct visit){&posts[share], is_over, data}) &&
           !is_over(data))
        run_if_offered(share);
    fh_float_state_leave(saved);
    last.has_guest = false;
}

bool fh_is_in_persistent_region(void)
{
    return is_leader;
}

void fh_share_in_persistent_region(int shares, fh_share_work work, void *job)
{
    for (int share = 1; share < shares; share++) {
        posts[share].work = work;
        posts[share].job = job;
        posts[share].state = OFFERED;
    }
    wake_sleepers();
    int64_t start = fh_now();
    work(job, 0);
    /* A thread that is this late has lost its core. The system moves it to one that goes idle. */
    int64_t patience = 100 * FH_MICROSECOND + (fh_now() - start) / 2;
    for (int share = 1; share < shares; share++)
        if (take(&posts[share], IDLE))
            work(job, share);
    for (int share = 1; share < shares; share++)
        if (!spin_for(patience, is_finished, &posts[share]))
            while (!is_finished(&posts[share]))
                usleep(1);
}
