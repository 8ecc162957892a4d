#include "hccl/run.h"

#include <sched.h>
#include <stdio.h>

#include "base/integers.h"

/*
 * Peers that are in step answer within SPIN. After that, sleeps add at most an eighth to the wait.
 */
static const int64_t SPIN = 400 * FH_MICROSECOND, LONGEST_SLEEP = FH_MILLISECOND;
/* A rank counts as lost once two checks find it gone, since what it sent may still arrive. */
static const int64_t BETWEEN_LOOKS = 200 * FH_MILLISECOND;
static const int64_t WORTH_A_WORD = 60 * FH_SECOND;

struct waiting {
    int64_t since, next_look;
    int suspect;
    bool has_spoken;
};

static struct fh_text describe_wait(const struct fh_run *run, int64_t waited)
{
    struct fh_text text = {""}, peers = {""};
    const struct fh_communicator *own = run->communicator;
    for (int rank = 0; rank < own->ranks; rank++)
        if (run->awaits[rank])
            fh_append(&peers, "%srank %d", peers.chars[0] ? ", " : "", rank);
    fh_append(&text, "rank %d has waited %g s in %s (operation %" PRIu64 " of %s) for %s",
              own->rank, fh_seconds(waited), run->collective->host_task.call, run->turn + 1,
              own->name,
              peers.chars[0] ? peers.chars : "the one before, which is on another stream");
    return text;
}

static void look_for_trouble(struct fh_run *run, struct waiting *waiting, int64_t waited)
{
    const struct fh_communicator *own = run->communicator;
    int gone = 0;
    while (gone < own->ranks && !(run->awaits[gone] && fh_has_gone(run->world, own->members[gone])))
        gone++;
    if (gone < own->ranks && gone == waiting->suspect)
        fh_fail_world(run->world,
                      "rank %d has ended or is cut off, while rank %d waits for it in %s", gone,
                      own->rank, run->collective->host_task.call);
    waiting->suspect = gone;
    if (waited >= own->timeout)
        fh_fail_world(run->world, "%s", describe_wait(run, own->timeout).chars);
    if (waited >= WORTH_A_WORD && !waiting->has_spoken && !run->world->failure)
        fprintf(stderr, "foothill: %s; it gives up after %g s, or FOOTHILL_HCCL_TIMEOUT\n",
                describe_wait(run, WORTH_A_WORD).chars, fh_seconds(own->timeout));
    waiting->has_spoken = waited >= WORTH_A_WORD;
}

static void rest(struct fh_world *world, int64_t idle)
{
    pthread_mutex_unlock(&world->lock);
    if (idle < SPIN)
        sched_yield();
    else
        nanosleep(&(struct timespec){0, fh_min(idle / 8, LONGEST_SLEEP)}, NULL);
    pthread_mutex_lock(&world->lock);
}

bool fh_await(struct fh_run *run, bool (*advance)(struct fh_run *run))
{
    struct fh_world *world = run->world;
    struct waiting waiting = {0};
    for (int64_t last_news = 0;;) {
        if (world->is_closed)
            fh_fail_world(world, "rank %d ended in the middle of %s", run->communicator->rank,
                          run->collective->host_task.call);
        if (world->failure)
            return false;
        memset(run->awaits, 0, (size_t)run->communicator->ranks * sizeof *run->awaits);
        if (advance(run))
            return !world->failure;
        int64_t now = fh_now();
        if (run->has_moved || waiting.since == 0)
            waiting = (struct waiting){last_news = now, now + BETWEEN_LOOKS, -1, false};
        run->has_moved = false;
        if (now >= waiting.next_look) {
            look_for_trouble(run, &waiting, now - waiting.since);
            waiting.next_look = now + BETWEEN_LOOKS;
        }
        if (world->link && world->transport->progress(world->link))
            last_news = now;
        else
            rest(world, now - last_news);
    }
}
