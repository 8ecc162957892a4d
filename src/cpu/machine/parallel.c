#include "cpu/machine/parallel.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/stalls.h"

/* A share must outweigh starting and joining the team, which takes longer the larger it is. */
enum { LEAST_SHARE = 128 * FH_KIB, THREADS_PER_EXTRA_SHARE = 8 };

/* One team at a time, so that busy streams do not multiply the threads that compete. */
static atomic_flag team_is_busy = ATOMIC_FLAG_INIT;
static struct fh_stalls stalls; /* belongs to whoever has the team */

int fh_threads_for(int64_t cost)
{
    int64_t shares = cost / LEAST_SHARE;
    if (shares < 2 + fh_machine.threads / THREADS_PER_EXTRA_SHARE)
        return 1;
    return (int)fh_min(shares, fh_machine.threads);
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

/* If a parent used OpenMP, libgomp in its child waits for ever for the forking thread's team. */
bool fh_may_lead_team(void)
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

void fh_share_out(int64_t count, int64_t unit, int threads, fh_range_work work, void *job)
{
    if (count <= unit || !fh_may_lead_team()) {
        work(job, 0, count);
        return;
    }

    /* While another stream has the team, go on alone in slices. */
    enum { SLICES = 32 };
    int64_t done = 0;
    while (atomic_flag_test_and_set(&team_is_busy)) {
        int64_t end = fh_min(count, done + fh_round_up(fh_divide_up(count, SLICES), unit));
        work(job, done, end);
        done = end;
        if (done == count)
            return;
    }

    int64_t start = fh_now(), alone = 0;
    if (start < stalls.next_try) {
        atomic_flag_clear(&team_is_busy);
        work(job, done, count);
        return;
    }

    /* Always the whole team, as libgomp ends and restarts threads when a team's size changes.
     * Fixed shares let each core find its part of a tensor in its own cache the next time. */
    int64_t units = fh_divide_up(count - done, unit);
#pragma omp parallel num_threads(fh_machine.threads)                                               \
    firstprivate(count, unit, units, threads, work, job, done)
    {
        int shares = (int)fh_min(fh_min(threads, omp_get_num_threads()), units);
        int share = omp_get_thread_num();
        if (share < shares) {
            int64_t began = share == 0 ? fh_now() : 0;
            fh_float_state saved = fh_float_state_enter();
            work(job, done + share_start(units, shares, share) * unit,
                 fh_min(count, done + share_start(units, shares, share + 1) * unit));
            fh_float_state_leave(saved);
            if (share == 0)
                alone = (fh_now() - began) * shares;
        }
    }
    fh_note_team_time(&stalls, start, fh_now(), alone);
    atomic_flag_clear(&team_is_busy);
}
