#include "cpu/machine/persistent_region.h"

#include <omp.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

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
static pthread_cond_t call = PTHREAD_COND_INITIALIZER;
static atomic_int sleepers;
static _Thread_local bool is_leader;

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/*
 * Spins, and is true if the state changes soon. If not, the core may be wanted by the very thread
 * that is awaited, or by the one that submits the work.
 */
static bool watch(struct post *post, enum state state)
{
    enum { LOOKS = 256 };
    for (int i = 0; i < LOOKS; i++, relax())
        if (post->state != state)
            return true;
    sched_yield();
    return false;
}

static void await_call(struct post *post)
{
    for (fh_deadline limit = fh_now() + FH_MILLISECOND; fh_now() < limit;)
        if (watch(post, IDLE))
            return;
    pthread_mutex_lock(&lock);
    sleepers++;
    while (post->state == IDLE)
        pthread_cond_wait(&call, &lock);
    sleepers--;
    pthread_mutex_unlock(&lock);
}

static void wake_sleepers(void)
{
    if (sleepers == 0)
        return;
    pthread_mutex_lock(&lock);
    pthread_cond_broadcast(&call);
    pthread_mutex_unlock(&lock);
}

static bool take(struct post *post, enum state becomes)
{
    return atomic_compare_exchange_strong(&post->state, &(enum state){OFFERED}, becomes);
}

static void serve(int share)
{
    struct post *post = &posts[share];
    fh_float_state saved = fh_float_state_enter();
    for (await_call(post); post->state != DISMISSED; await_call(post))
        if (take(post, TAKEN)) {
            post->work(post->job, share);
            post->state = IDLE;
        }
    post->state = IDLE;
    fh_float_state_leave(saved);
}

void fh_open_persistent_region(int threads, void (*lead)(void *data), void *data)
{
#pragma omp parallel num_threads(threads) firstprivate(lead, data)
    if (omp_get_thread_num() == 0) {
        is_leader = true;
        lead(data);
        is_leader = false;
        for (int share = 1; share < omp_get_num_threads(); share++)
            posts[share].state = DISMISSED;
        wake_sleepers();
    } else {
        serve(omp_get_thread_num());
    }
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
    work(job, 0);
    for (int share = 1; share < shares; share++)
        if (take(&posts[share], IDLE))
            work(job, share);
    for (int share = 1; share < shares; share++)
        while (!watch(&posts[share], TAKEN))
            continue;
}
