#include "hccl/world.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "plan/backend.h"

/* It is sent up to the end of whichever it has. */
struct note {
    uint64_t key;
    int32_t from, is_failure;
    union {
        struct fh_claim claim;
        struct fh_text failure;
    };
};

/* A stream reports a failure after its communicator may have gone. */
struct kept_failure {
    struct kept_failure *earlier;
    struct fh_text text;
};

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fh_world) open_worlds;
static pid_t owning_process;

static void keep_failure(struct fh_world *world, const struct fh_text *text)
{
    static _Atomic(struct kept_failure *) latest;
    struct kept_failure *kept = malloc(sizeof *kept);
    if (kept) {
        kept->text = *text;
        kept->text.chars[sizeof text->chars - 1] = '\0';
        kept->earlier = atomic_exchange(&latest, kept);
    }
    world->failure = kept ? kept->text.chars : "there is no host memory left";
}

void fh_fail_world(struct fh_world *world, const char *format, ...)
{
    if (world->failure)
        return;
    struct note note = {world->key, world->rank, true, .failure = {""}};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.failure.chars, sizeof note.failure.chars, format, arguments);
    va_end(arguments);
    keep_failure(world, &note.failure);
    for (int rank = 0; world->link && rank < world->ranks; rank++)
        if (rank != world->rank)
            world->engine->tell(world->link, rank, &note, sizeof note);
}

void fh_tell_claim(struct fh_world *world, int rank, struct fh_claim *claim)
{
    claim->tag = world->key + world->claims_made++ * FH_MOST_RANKS + (uint64_t)world->rank;
    struct note note = {world->key, world->rank, false, .claim = *claim};
    world->engine->tell(world->link, rank, &note, offsetof(struct note, claim) + sizeof *claim);
}

struct fh_heard_claim *fh_next_claim(struct fh_world *world, int rank, uint64_t communicator,
                                     struct fh_heard_claim *earlier)
{
    struct fh_heard_claim *heard =
        earlier ? TAILQ_NEXT(earlier, link) : TAILQ_FIRST(&world->peers[rank].claims);
    while (heard && heard->claim.communicator != communicator)
        heard = TAILQ_NEXT(heard, link);
    return heard;
}

void fh_drop_claim(struct fh_world *world, int rank, struct fh_heard_claim *heard)
{
    TAILQ_REMOVE(&world->peers[rank].claims, heard, link);
    free(heard);
}

static void hear_claim(struct fh_world *world, int rank, const struct fh_claim *claim)
{
    struct fh_heard_claim *heard = malloc(sizeof *heard);
    if (!heard) {
        keep_failure(world, &(struct fh_text){"there is no host memory left"});
        return;
    }
    *heard = (struct fh_heard_claim){.claim = *claim};
    TAILQ_INSERT_TAIL(&world->peers[rank].claims, heard, link);
    world->claims_heard++;
    for (heard = NULL;
         claim->is_last && (heard = fh_next_claim(world, rank, claim->communicator, heard));)
        heard->is_whole = true;
}

static void hear(void *owner, const void *data, size_t bytes)
{
    struct fh_world *world = owner;
    struct note note = {0};
    if (bytes > sizeof note || world->failure)
        return;
    memcpy(&note, data, bytes);
    if (note.key != world->key || note.from < 0 || note.from >= world->ranks)
        return;
    if (note.is_failure)
        keep_failure(world, &note.failure);
    else
        hear_claim(world, note.from, &note.claim);
}

/* UCX takes a process for alive until its parent has waited for it. */
bool fh_has_gone(const struct fh_world *world, int rank)
{
    if (world->engine->is_lost(world->link, rank))
        return true;
    if (!world->peers[rank].process)
        return false;
    int process = (int)syscall(SYS_pidfd_open, world->peers[rank].process, 0);
    if (process < 0)
        return errno == ESRCH;
    bool has_ended = poll(&(struct pollfd){process, POLLIN, 0}, 1, 0) > 0;
    close(process);
    return has_ended;
}

void fh_release_world(struct fh_world *world)
{
    if (--world->references > 0)
        return;
    for (int rank = 0; rank < world->ranks; rank++)
        for (struct fh_heard_claim *heard = TAILQ_FIRST(&world->peers[rank].claims), *next; heard;
             heard = next) {
            next = TAILQ_NEXT(heard, link);
            free(heard);
        }
    free(world->communicators.items);
    pthread_mutex_destroy(&world->lock);
    free(world);
}

/* With the registry held. */
static void close_world(struct fh_world *world)
{
    pthread_mutex_lock(&world->lock);
    if (!world->is_closed)
        LIST_REMOVE(world, entry);
    world->is_closed = true;
    while (world->runners > 0) {
        pthread_mutex_unlock(&world->lock);
        usleep(1000);
        pthread_mutex_lock(&world->lock);
    }
    if (world->link) {
        world->engine->flush(world->link, fh_now() + FH_SECOND);
        world->engine->close(world->link);
    }
    world->link = NULL;
    pthread_mutex_unlock(&world->lock);
}

/* Before UCX's own destructors, which no thread of ours may outlast. */
static void close_at_exit(void)
{
    if (owning_process != getpid())
        return;
    pthread_mutex_lock(&registry);
    while (!LIST_EMPTY(&open_worlds))
        close_world(LIST_FIRST(&open_worlds));
    pthread_mutex_unlock(&registry);
}

void fh_leave_world(struct fh_world *world)
{
    pthread_mutex_lock(&world->lock);
    bool is_last = --world->members == 0;
    pthread_mutex_unlock(&world->lock);
    if (is_last) {
        pthread_mutex_lock(&registry);
        close_world(world);
        pthread_mutex_unlock(&registry);
    }
    fh_release_world(world);
}

int fh_new_world(int rank, int ranks, uint64_t key, struct fh_world **made)
{
    const struct fh_engine *engine = NULL;
    if (ranks > 1)
        FH_TRY(fh_find_engine(&engine));
    struct fh_world *world = malloc(sizeof *world + (size_t)ranks * sizeof *world->peers);
    if (!world)
        return fh_out_of_memory("a communicator");
    *world = (struct fh_world){
        .references = 1, engine, rank, ranks, key, .lock = PTHREAD_MUTEX_INITIALIZER, .members = 1};
    for (struct fh_peer *peer = world->peers; peer < world->peers + ranks; peer++) {
        peer->process = 0;
        TAILQ_INIT(&peer->claims);
    }
    pthread_mutex_lock(&registry);
    if (!owning_process && atexit(close_at_exit) == 0)
        owning_process = getpid();
    LIST_INSERT_HEAD(&open_worlds, world, entry);
    pthread_mutex_unlock(&registry);
    *made = world;
    return 0;
}

bool fh_is_in_world(uint64_t key, int rank)
{
    struct fh_world *world;
    pthread_mutex_lock(&registry);
    LIST_FOREACH (world, &open_worlds, entry)
        if (world->key == key && world->rank == rank)
            break;
    pthread_mutex_unlock(&registry);
    return world;
}

/* Between operations, peers still need answers, and a failure must still be heard. */
static void *keep_link_moving(void *data)
{
    struct fh_world *world = data;
    for (bool is_open = true; is_open; usleep(20000)) {
        pthread_mutex_lock(&world->lock);
        is_open = !world->is_closed;
        while (is_open && world->runners == 0 && world->engine->progress(world->link))
            continue;
        pthread_mutex_unlock(&world->lock);
    }
    fh_release_world(world);
    return NULL;
}

int fh_open_link(struct fh_world *world, const struct fh_interface *interface,
                 struct fh_link_addresses *addresses)
{
    if (world->ranks == 1)
        return 0;
    FH_TRY(world->engine->open(&(struct fh_link_options){world->ranks, interface, hear, world},
                               &world->link, addresses));
    world->references++;
    int status = fh_start_thread(keep_link_moving, world);
    if (status != 0)
        world->references--;
    return status;
}

int fh_connect(struct fh_world *world, int rank, const void *address, int process)
{
    if (rank == world->rank)
        return 0;
    pthread_mutex_lock(&world->lock);
    world->peers[rank].process = process;
    int status = world->link ? world->engine->connect(world->link, rank, address)
                             : FH_FAIL(HCCL_E_UNAVAIL, "the process is ending");
    pthread_mutex_unlock(&world->lock);
    return status;
}
