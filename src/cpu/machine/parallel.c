#include "cpu/machine/parallel.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "cpu/machine/crew.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/stalls.h"
#include "cpu/machine/team_size.h"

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

struct sharing {
    fh_range_work work;
    void *job;
    int64_t done, count, unit, units;
    int shares;
    int64_t alone; /* about how long one thread would have taken */
};

/* Fixed shares let each core find its part of a tensor in its own cache the next time. */
static void run_share(void *data, int share)
{
    struct sharing *own = data;
    int64_t began = share == 0 ? fh_now() : 0;
    own->work(own->job, own->done + share_start(own->units, own->shares, share) * own->unit,
              fh_min(own->count,
                     own->done + share_start(own->units, own->shares, share + 1) * own->unit));
    if (share == 0)
        own->alone = (fh_now() - began) * own->shares;
}

/* Always the whole team, as libgomp ends and restarts threads when a team's size changes. */
static void share_with_team(struct sharing *sharing, int threads)
{
#pragma omp parallel num_threads(threads) firstprivate(sharing)
    {
        fh_float_state saved = fh_float_state_enter();
        for (int share = omp_get_thread_num(); share < sharing->shares;
             share += omp_get_num_threads())
            run_share(sharing, share);
        fh_float_state_leave(saved);
    }
}

void fh_share_out(int64_t count, int64_t unit, int threads, fh_range_work work, void *job)
{
    static _Thread_local bool is_sharing;
    if (count <= unit || is_sharing || !fh_may_lead_team()) {
        work(job, 0, count);
        return;
    }

    /* While another stream has the team, go on alone in slices. */
    enum { SLICES = 32 };
    bool has_crew = fh_leads_crew();
    int64_t done = 0;
    while (!has_crew && atomic_flag_test_and_set(&team_is_busy)) {
        int64_t end = fh_min(count, done + fh_round_up(fh_divide_up(count, SLICES), unit));
        work(job, done, end);
        done = end;
        if (done == count)
            return;
    }

    int64_t start = fh_now(), units = fh_divide_up(count - done, unit);
    bool works_alone = start < stalls.next_try || (!has_crew && fh_team_size() == 1);
    if (!works_alone) {
        struct sharing sharing = {work, job, done, count, unit, units, (int)fh_min(threads, units),
                                  0};
        is_sharing = true;
        if (has_crew)
            fh_share_with_crew(sharing.shares, run_share, &sharing);
        else
            share_with_team(&sharing, fh_team_size());
        is_sharing = false;
        fh_note_team_time(&stalls, start, fh_now(), sharing.alone);
    }
    if (!has_crew)
        atomic_flag_clear(&team_is_busy);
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

void fh_keep_team(void (*lead)(void *data), void *data)
{
    if (fh_machine.threads == 1 || !fh_may_lead_team() || atomic_flag_test_and_set(&team_is_busy)) {
        lead(data);
        return;
    }
    struct run run = {lead, data, 0};
    bool works_alone = fh_now() < stalls.next_try || fh_team_size() == 1;
    if (!works_alone) {
        fh_gather_crew(fh_team_size(), lead_run, &run);
        fh_note_team_time(&stalls, run.end, fh_now(), 0);
    }
    atomic_flag_clear(&team_is_busy);
    if (works_alone)
        lead(data);
}
