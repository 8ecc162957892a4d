/* Waiting with a limit, on the monotonic clock. */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Nanoseconds on fh_now's clock. */
typedef int64_t fh_deadline;

#define FH_NEVER INT64_MAX
#define FH_AT_ONCE INT64_C(0)
#define FH_MICROSECOND INT64_C(1000)
#define FH_MILLISECOND (1000 * FH_MICROSECOND)
#define FH_SECOND (1000 * FH_MILLISECOND)

static inline int64_t fh_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * FH_SECOND + now.tv_nsec;
}

/* False once the deadline has passed. */
static inline bool fh_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                                 fh_deadline deadline)
{
    if (deadline == FH_NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    if (deadline == FH_AT_ONCE)
        return false;
    struct timespec limit = {deadline / FH_SECOND, deadline % FH_SECOND};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &limit) != ETIMEDOUT;
}
