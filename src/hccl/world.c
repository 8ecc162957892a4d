#include "hccl/world.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/backend.h"
#include "base/error.h"

/* A header or a failure's text. Only the bytes in use are sent. */
struct message {
    uint64_t key;
    int32_t from, is_failure;
    union {
        struct fh_header header;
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
    struct message message = {world->key, world->rank, true, .failure = {""}};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.failure.chars, sizeof message.failure.chars, format, arguments);
    va_end(arguments);
    keep_failure(world, &message.failure);
    for (int rank = 0; world->link && rank < world->ranks; rank++)
        if (rank != world->rank)
            world->transport->send_message(world->link, rank, &message, sizeof message);
}

void fh_send_header(struct fh_world *world, int rank, struct fh_header *header)
{
    header->tag = world->key + world->headers_sent++ * FH_MOST_RANKS + (uint64_t)world->rank;
    struct message message = {world->key, world->rank, false, .header = *header};
    world->transport->send_message(world->link, rank, &message,
                                   offsetof(struct message, header) + sizeof *header);
}

struct fh_received_header *fh_next_header(struct fh_world *world, int rank, uint64_t communicator,
                                          struct fh_received_header *earlier)
{
    struct fh_received_header *received =
        earlier ? TAILQ_NEXT(earlier, link) : TAILQ_FIRST(&world->peers[rank].headers);
    while (received && received->header.communicator != communicator)
        received = TAILQ_NEXT(received, link);
    return received;
}

void fh_drop_header(struct fh_world *world, int rank, struct fh_received_header *received)
{
    TAILQ_REMOVE(&world->peers[rank].headers, received, link);
    free(received);
}

static void receive_header(struct fh_world *world, int rank, const struct fh_header *header)
{
    struct fh_received_header *received = malloc(sizeof *received);
    if (!received) {
        keep_failure(world, &(struct fh_text){"there is no host memory left"});
        return;
    }
    *received = (struct fh_received_header){.header = *header};
    TAILQ_INSERT_TAIL(&world->peers[rank].headers, received, link);
    world->headers_received++;
    for (received = NULL; header->is_last &&
                          (received = fh_next_header(world, rank, header->communicator, received));)
        received->is_whole = true;
}

static void receive(void *owner, const void *data, size_t bytes)
{
    struct fh_world *world = owner;
    struct message message = {0};
    if (bytes > sizeof message || world->failure)
        return;
    memcpy(&message, data, bytes);
    if (message.key != world->key || message.from < 0 || message.from >= world->ranks)
        return;
    if (message.is_failure)
        keep_failure(world, &message.failure);
    else
        receive_header(world, message.from, &message.header);
}

/* UCX takes a process for alive until its parent has waited for it. */
bool fh_has_gone(const struct fh_world *world, int rank)
{
    if (world->transport->is_lost(world->link, rank))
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
        for (struct fh_received_header *received = TAILQ_FIRST(&world->peers[rank].headers), *next;
             received; received = next) {
            next = TAILQ_NEXT(received, link);
            free(received);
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
        world->transport->flush(world->link, fh_now() + FH_SECOND);
        world->transport->close(world->link);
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
    const struct fh_transport *transport = NULL;
    if (ranks > 1)
        FH_TRY(fh_find_transport(&transport));
    struct fh_world *world = malloc(sizeof *world + (size_t)ranks * sizeof *world->peers);
    if (!world)
        return fh_out_of_memory("a communicator");
    *world = (struct fh_world){.references = 1,
                               transport,
                               rank,
                               ranks,
                               key,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .members = 1};
    for (struct fh_peer *peer = world->peers; peer < world->peers + ranks; peer++) {
        peer->process = 0;
        TAILQ_INIT(&peer->headers);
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

/* The progress thread. Between operations, peers still need answers, and failures must be heard. */
static void *keep_link_moving(void *data)
{
    struct fh_world *world = data;
    for (bool is_open = true; is_open; usleep(20000)) {
        pthread_mutex_lock(&world->lock);
        is_open = !world->is_closed;
        while (is_open && world->runners == 0 && world->transport->progress(world->link))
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
    FH_TRY(
        world->transport->open(&(struct fh_link_options){world->ranks, interface, receive, world},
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
    int status = world->link ? world->transport->connect(world->link, rank, address)
                             : FH_FAIL(HCCL_E_UNAVAIL, "the process is ending");
    pthread_mutex_unlock(&world->lock);
    return status;
}
