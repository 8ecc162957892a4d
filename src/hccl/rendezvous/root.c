#include "hccl/rendezvous/root.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/backend.h"
#include "base/error.h"
#include "base/integers.h"
#include "hccl/hccl_types.h"
#include "hccl/settings.h"

/* Connections that have yet to show the token. A new one pushes the oldest out. */
enum { MOST_PENDING = 128 };

struct rendezvous {
    uint8_t token[FH_TOKEN_BYTES];
    int64_t timeout;
    fh_deadline deadline;
    struct fh_reply reply;
    int ranks, arrived, next_pending;

    /* The listener, the pending connections and then the ranks. An unused socket is -1. */
    struct pollfd sockets[1 + MOST_PENDING + FH_MOST_RANKS], *pending, *members;
    struct {
        struct fh_hello hello;
        size_t bytes;
    } received[MOST_PENDING];
    struct fh_hello hellos[FH_MOST_RANKS];
};

#define ABORT(rendezvous, result, ...)                                                             \
    ((rendezvous)->reply.code = (result), fh_append(&(rendezvous)->reply.cause, __VA_ARGS__))

static void close_socket(struct pollfd *socket)
{
    if (socket->fd >= 0)
        close(socket->fd);
    socket->fd = -1;
}

static void accept_client(struct rendezvous *rendezvous)
{
    int socket = accept4(rendezvous->sockets[0].fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0 && (errno == EMFILE || errno == ENFILE))
        ABORT(rendezvous, HCCL_E_SYSCALL,
              "the root needs a file for each rank; raise its ulimit -n");
    if (socket < 0)
        return;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int place = rendezvous->next_pending;
    rendezvous->next_pending = (place + 1) % MOST_PENDING;
    close_socket(&rendezvous->pending[place]);
    rendezvous->pending[place] = (struct pollfd){socket, POLLIN, 0};
    rendezvous->received[place].bytes = 0;
}

/* A comparison in constant time. */
static bool has_token(const struct rendezvous *rendezvous, const struct fh_hello *hello)
{
    unsigned difference = 0;
    for (int i = 0; i < FH_TOKEN_BYTES; i++)
        difference |= rendezvous->token[i] ^ hello->token[i];
    return difference == 0 && hello->rank >= 0 && hello->rank < hello->ranks &&
           hello->ranks <= FH_MOST_RANKS;
}

static void admit(struct rendezvous *rendezvous, struct pollfd *socket,
                  const struct fh_hello *hello)
{
    if (rendezvous->ranks == 0) {
        rendezvous->ranks = hello->ranks;
        rendezvous->deadline = fh_now() + rendezvous->timeout;
    }
    if (hello->ranks != rendezvous->ranks) {
        int other = 0;
        while (rendezvous->members[other].fd < 0)
            other++;
        ABORT(rendezvous, HCCL_E_PARA,
              "the ranks disagree on nRanks: rank %d has %d, and rank %d has %d", other,
              rendezvous->ranks, hello->rank, hello->ranks);
    } else if (rendezvous->members[hello->rank].fd >= 0) {
        ABORT(rendezvous, HCCL_E_PARA, "rank %d came twice, from the processes %d and %d",
              hello->rank, rendezvous->hellos[hello->rank].process, hello->process);
    } else {
        rendezvous->hellos[hello->rank] = *hello;
        rendezvous->members[hello->rank] = (struct pollfd){socket->fd, POLLRDHUP, 0};
        rendezvous->arrived++;
        socket->fd = -1;
        return;
    }
    fh_send_all(socket->fd, &rendezvous->reply, sizeof rendezvous->reply, rendezvous->deadline);
}

static void receive(struct rendezvous *rendezvous, int place)
{
    struct pollfd *socket = &rendezvous->pending[place];
    struct fh_hello *hello = &rendezvous->received[place].hello;
    size_t *bytes = &rendezvous->received[place].bytes;
    ssize_t count = recv(socket->fd, (char *)hello + *bytes, sizeof *hello - *bytes, 0);
    *bytes += (size_t)fh_max(count, 0);
    if (*bytes == sizeof *hello && has_token(rendezvous, hello))
        admit(rendezvous, socket, hello);
    if (*bytes == sizeof *hello || count == 0 || (count < 0 && errno != EAGAIN))
        close_socket(socket);
}

static void name_the_missing(struct rendezvous *rendezvous)
{
    ABORT(rendezvous, HCCL_E_TIMEOUT,
          "after %g s, %d of the %d ranks had not come:", fh_seconds(rendezvous->timeout),
          rendezvous->ranks - rendezvous->arrived, rendezvous->ranks);
    for (int rank = 0; rank < rendezvous->ranks; rank++)
        if (rendezvous->members[rank].fd < 0)
            fh_append(&rendezvous->reply.cause, " rank %d", rank);
}

static void lose(struct rendezvous *rendezvous, int rank)
{
    ABORT(rendezvous, HCCL_E_REMOTE, "rank %d failed or ended while the ranks were connecting",
          rank);
}

static void gather(struct rendezvous *rendezvous)
{
    while (!rendezvous->reply.code &&
           (rendezvous->ranks == 0 || rendezvous->arrived < rendezvous->ranks)) {
        int64_t left = rendezvous->deadline - fh_now();
        if (left <= 0) {
            name_the_missing(rendezvous);
            return;
        }
        if (poll(rendezvous->sockets, 1 + MOST_PENDING + (nfds_t)rendezvous->ranks,
                 (int)fh_min(left / FH_MILLISECOND + 1, INT32_MAX)) < 0)
            ABORT(rendezvous, HCCL_E_SYSCALL,
                  "the root cannot wait for the ranks (%s); see ulimit -n", strerror(errno));
        for (int rank = 0; rank < rendezvous->ranks && !rendezvous->reply.code; rank++)
            if (rendezvous->members[rank].revents)
                lose(rendezvous, rank);
        for (int place = 0; place < MOST_PENDING && !rendezvous->reply.code; place++)
            if (rendezvous->pending[place].revents)
                receive(rendezvous, place);
        if (rendezvous->sockets[0].revents && !rendezvous->reply.code)
            accept_client(rendezvous);
    }
}

static void check_devices(struct rendezvous *rendezvous)
{
    const struct fh_hello *hellos = rendezvous->hellos;
    for (int rank = 1; rank < rendezvous->ranks; rank++)
        for (int other = 0; other < rank && !rendezvous->reply.code; other++)
            if (hellos[rank].machine == hellos[other].machine &&
                hellos[rank].device == hellos[other].device)
                ABORT(rendezvous, HCCL_E_PARA,
                      "rank %d and rank %d are both on device %d of one machine; give each its "
                      "own with aclrtSetDevice, and on a CPU set FOOTHILL_CPU_DEVICES",
                      other, rank, hellos[rank].device);
}

/* False if the rendezvous is over. */
static bool answer(struct rendezvous *rendezvous, const void *records, size_t each)
{
    fh_deadline deadline = fh_now() + rendezvous->timeout;
    for (int rank = 0; rank < rendezvous->ranks; rank++) {
        int socket = rendezvous->members[rank].fd;
        if (socket >= 0 &&
            fh_send_all(socket, &rendezvous->reply, sizeof rendezvous->reply, deadline) == 0 &&
            !rendezvous->reply.code)
            fh_send_all(socket, records, each * (size_t)rendezvous->ranks, deadline);
    }
    return !rendezvous->reply.code;
}

static bool serve_round(struct rendezvous *rendezvous, size_t each)
{
    fh_deadline deadline = fh_now() + rendezvous->timeout;
    char *records = calloc((size_t)rendezvous->ranks, each);
    if (!records)
        ABORT(rendezvous, HCCL_E_MEMORY, "the root has no host memory left");
    for (int rank = 0; records && rank < rendezvous->ranks && !rendezvous->reply.code; rank++)
        if (fh_receive_all(rendezvous->members[rank].fd, records + rank * each, each, deadline) !=
            0)
            lose(rendezvous, rank);
    bool goes_on = answer(rendezvous, records, each);
    free(records);
    return goes_on;
}

static void *serve(void *data)
{
    struct rendezvous *rendezvous = data;
    gather(rendezvous);
    for (struct pollfd *socket = rendezvous->sockets; socket < rendezvous->members; socket++)
        close_socket(socket);
    check_devices(rendezvous);
    if (answer(rendezvous, rendezvous->hellos, sizeof(struct fh_hello)) &&
        serve_round(rendezvous, sizeof(struct fh_link_addresses)))
        serve_round(rendezvous, 1);
    for (int rank = 0; rank < rendezvous->ranks; rank++)
        close_socket(&rendezvous->members[rank]);
    free(rendezvous);
    return NULL;
}

/* Gives 0 or an errno. */
static int listen_at(const struct fh_root_info *root_info, int *listener)
{
    struct addrinfo *address = fh_address_of(root_info);
    if (!address)
        return EADDRNOTAVAIL;
    *listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool listens = *listener >= 0 &&
                   setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                   bind(*listener, address->ai_addr, address->ai_addrlen) == 0 &&
                   listen(*listener, SOMAXCONN) == 0;
    int error = listens ? 0 : errno;
    freeaddrinfo(address);
    if (error && *listener >= 0)
        close(*listener);
    return error;
}

static int take_port(struct fh_root_info *root_info, int ports, int *listener)
{
    int first = root_info->port, last = (int)fh_min(first + ports - 1, UINT16_MAX), error;
    while ((error = listen_at(root_info, listener)) == EADDRINUSE && root_info->port < last)
        root_info->port++;
    if (error == EADDRINUSE && first == last)
        return FH_FAIL(
            HCCL_E_UNAVAIL,
            "port %d of %s is in use; choose another with HCCL_IF_BASE_PORT, or with the "
            "host_port of rank 0",
            first, root_info->host);
    if (error == EADDRINUSE)
        return FH_FAIL(
            HCCL_E_UNAVAIL,
            "the ports %d to %d of %s are all in use; choose others with HCCL_IF_BASE_PORT", first,
            last, root_info->host);
    return error ? FH_FAIL(HCCL_E_SYSCALL, "nothing can listen on port %d of %s: %s", first,
                           root_info->host, strerror(error))
                 : 0;
}

int fh_start_rendezvous(struct fh_root_info *root_info, int ports, int64_t timeout)
{
    int listener = -1;
    FH_TRY(take_port(root_info, ports, &listener));
    struct rendezvous *rendezvous = calloc(1, sizeof *rendezvous);
    int status = rendezvous ? 0 : fh_out_of_memory("the root info");
    if (rendezvous) {
        memcpy(rendezvous->token, root_info->token, sizeof rendezvous->token);
        rendezvous->timeout = timeout;
        rendezvous->deadline = fh_now() + timeout;
        rendezvous->pending = rendezvous->sockets + 1;
        rendezvous->members = rendezvous->pending + MOST_PENDING;
        for (size_t i = 0; i < FH_COUNT_OF(rendezvous->sockets); i++)
            rendezvous->sockets[i] = (struct pollfd){i == 0 ? listener : -1, POLLIN, 0};
        status = fh_start_thread(serve, rendezvous);
    }
    if (status != 0) {
        close(listener);
        free(rendezvous);
    }
    return status;
}
