#include "hccl/joining/host.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integers.h"
#include "hccl/hccl_types.h"
#include "hccl/settings.h"
#include "plan/backend.h"

/* Connections that have yet to show the token. A new one pushes the oldest out. */
enum { MOST_STRANGERS = 128 };

struct meeting {
    uint8_t token[FH_TOKEN_BYTES];
    int64_t patience;
    fh_deadline deadline;
    struct fh_verdict verdict;
    int ranks, arrived, next_stranger;

    /* The listener, the strangers and then the ranks. An unused one is -1. */
    struct pollfd sockets[1 + MOST_STRANGERS + FH_MOST_RANKS], *strangers, *members;
    struct {
        struct fh_hello hello;
        size_t bytes;
    } heard[MOST_STRANGERS];
    struct fh_hello hellos[FH_MOST_RANKS];
};

#define CALL_OFF(meeting, result, ...)                                                             \
    ((meeting)->verdict.code = (result), fh_append(&(meeting)->verdict.cause, __VA_ARGS__))

static void hang_up(struct pollfd *socket)
{
    if (socket->fd >= 0)
        close(socket->fd);
    socket->fd = -1;
}

static void let_in(struct meeting *meeting)
{
    int socket = accept4(meeting->sockets[0].fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0 && (errno == EMFILE || errno == ENFILE))
        CALL_OFF(meeting, HCCL_E_SYSCALL,
                 "the root needs a file for each rank; raise its ulimit -n");
    if (socket < 0)
        return;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int place = meeting->next_stranger;
    meeting->next_stranger = (place + 1) % MOST_STRANGERS;
    hang_up(&meeting->strangers[place]);
    meeting->strangers[place] = (struct pollfd){socket, POLLIN, 0};
    meeting->heard[place].bytes = 0;
}

/* In the same time wherever they differ. */
static bool is_invited(const struct meeting *meeting, const struct fh_hello *hello)
{
    unsigned difference = 0;
    for (int i = 0; i < FH_TOKEN_BYTES; i++)
        difference |= meeting->token[i] ^ hello->token[i];
    return difference == 0 && hello->rank >= 0 && hello->rank < hello->ranks &&
           hello->ranks <= FH_MOST_RANKS;
}

static void admit(struct meeting *meeting, struct pollfd *socket, const struct fh_hello *hello)
{
    if (meeting->ranks == 0) {
        meeting->ranks = hello->ranks;
        meeting->deadline = fh_now() + meeting->patience;
    }
    if (hello->ranks != meeting->ranks) {
        int other = 0;
        while (meeting->members[other].fd < 0)
            other++;
        CALL_OFF(meeting, HCCL_E_PARA,
                 "the ranks disagree on nRanks: rank %d has %d, and rank %d has %d", other,
                 meeting->ranks, hello->rank, hello->ranks);
    } else if (meeting->members[hello->rank].fd >= 0) {
        CALL_OFF(meeting, HCCL_E_PARA, "rank %d came twice, from the processes %d and %d",
                 hello->rank, meeting->hellos[hello->rank].process, hello->process);
    } else {
        meeting->hellos[hello->rank] = *hello;
        meeting->members[hello->rank] = (struct pollfd){socket->fd, POLLRDHUP, 0};
        meeting->arrived++;
        socket->fd = -1;
        return;
    }
    fh_send_all(socket->fd, &meeting->verdict, sizeof meeting->verdict, meeting->deadline);
}

static void hear(struct meeting *meeting, int place)
{
    struct pollfd *socket = &meeting->strangers[place];
    struct fh_hello *hello = &meeting->heard[place].hello;
    size_t *bytes = &meeting->heard[place].bytes;
    ssize_t count = recv(socket->fd, (char *)hello + *bytes, sizeof *hello - *bytes, 0);
    *bytes += (size_t)fh_max(count, 0);
    if (*bytes == sizeof *hello && is_invited(meeting, hello))
        admit(meeting, socket, hello);
    if (*bytes == sizeof *hello || count == 0 || (count < 0 && errno != EAGAIN))
        hang_up(socket);
}

static void name_the_missing(struct meeting *meeting)
{
    CALL_OFF(meeting, HCCL_E_TIMEOUT,
             "after %g s, %d of the %d ranks had not come:", fh_seconds(meeting->patience),
             meeting->ranks - meeting->arrived, meeting->ranks);
    for (int rank = 0; rank < meeting->ranks; rank++)
        if (meeting->members[rank].fd < 0)
            fh_append(&meeting->verdict.cause, " rank %d", rank);
}

static void lose(struct meeting *meeting, int rank)
{
    CALL_OFF(meeting, HCCL_E_REMOTE, "rank %d failed or ended while the ranks were connecting",
             rank);
}

static void gather(struct meeting *meeting)
{
    while (!meeting->verdict.code && (meeting->ranks == 0 || meeting->arrived < meeting->ranks)) {
        int64_t left = meeting->deadline - fh_now();
        if (left <= 0) {
            name_the_missing(meeting);
            return;
        }
        if (poll(meeting->sockets, 1 + MOST_STRANGERS + (nfds_t)meeting->ranks,
                 (int)fh_min(left / FH_MILLISECOND + 1, INT32_MAX)) < 0)
            CALL_OFF(meeting, HCCL_E_SYSCALL,
                     "the root cannot wait for the ranks (%s); see ulimit -n", strerror(errno));
        for (int rank = 0; rank < meeting->ranks && !meeting->verdict.code; rank++)
            if (meeting->members[rank].revents)
                lose(meeting, rank);
        for (int place = 0; place < MOST_STRANGERS && !meeting->verdict.code; place++)
            if (meeting->strangers[place].revents)
                hear(meeting, place);
        if (meeting->sockets[0].revents && !meeting->verdict.code)
            let_in(meeting);
    }
}

static void check_devices(struct meeting *meeting)
{
    const struct fh_hello *hellos = meeting->hellos;
    for (int rank = 1; rank < meeting->ranks; rank++)
        for (int other = 0; other < rank && !meeting->verdict.code; other++)
            if (hellos[rank].machine == hellos[other].machine &&
                hellos[rank].device == hellos[other].device)
                CALL_OFF(meeting, HCCL_E_PARA,
                         "rank %d and rank %d are both on device %d of one machine; give each its "
                         "own with aclrtSetDevice, and on a CPU set FOOTHILL_CPU_DEVICES",
                         other, rank, hellos[rank].device);
}

/* False if the meeting is over. */
static bool answer(struct meeting *meeting, const void *records, size_t each)
{
    fh_deadline deadline = fh_now() + meeting->patience;
    for (int rank = 0; rank < meeting->ranks; rank++) {
        int socket = meeting->members[rank].fd;
        if (socket >= 0 &&
            fh_send_all(socket, &meeting->verdict, sizeof meeting->verdict, deadline) == 0 &&
            !meeting->verdict.code)
            fh_send_all(socket, records, each * (size_t)meeting->ranks, deadline);
    }
    return !meeting->verdict.code;
}

static bool hold_round(struct meeting *meeting, size_t each)
{
    fh_deadline deadline = fh_now() + meeting->patience;
    char *records = calloc((size_t)meeting->ranks, each);
    if (!records)
        CALL_OFF(meeting, HCCL_E_MEMORY, "the root has no host memory left");
    for (int rank = 0; records && rank < meeting->ranks && !meeting->verdict.code; rank++)
        if (fh_receive_all(meeting->members[rank].fd, records + rank * each, each, deadline) != 0)
            lose(meeting, rank);
    bool goes_on = answer(meeting, records, each);
    free(records);
    return goes_on;
}

static void *hold(void *data)
{
    struct meeting *meeting = data;
    gather(meeting);
    for (struct pollfd *socket = meeting->sockets; socket < meeting->members; socket++)
        hang_up(socket);
    check_devices(meeting);
    if (answer(meeting, meeting->hellos, sizeof(struct fh_hello)) &&
        hold_round(meeting, sizeof(struct fh_link_addresses)))
        hold_round(meeting, 1);
    for (int rank = 0; rank < meeting->ranks; rank++)
        hang_up(&meeting->members[rank]);
    free(meeting);
    return NULL;
}

/* Gives 0 or an errno. */
static int listen_at(const struct fh_invitation *invitation, int *listener)
{
    struct addrinfo *address = fh_address_of(invitation);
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

static int take_port(struct fh_invitation *invitation, int ports, int *listener)
{
    int first = invitation->port, last = (int)fh_min(first + ports - 1, UINT16_MAX), error;
    while ((error = listen_at(invitation, listener)) == EADDRINUSE && invitation->port < last)
        invitation->port++;
    if (error == EADDRINUSE && first == last)
        return FH_FAIL(
            HCCL_E_UNAVAIL,
            "port %d of %s is in use; choose another with HCCL_IF_BASE_PORT, or with the "
            "host_port of rank 0",
            first, invitation->host);
    if (error == EADDRINUSE)
        return FH_FAIL(
            HCCL_E_UNAVAIL,
            "the ports %d to %d of %s are all in use; choose others with HCCL_IF_BASE_PORT", first,
            last, invitation->host);
    return error ? FH_FAIL(HCCL_E_SYSCALL, "nothing can listen on port %d of %s: %s", first,
                           invitation->host, strerror(error))
                 : 0;
}

int fh_host_meeting(struct fh_invitation *invitation, int ports, int64_t patience)
{
    int listener = -1;
    FH_TRY(take_port(invitation, ports, &listener));
    struct meeting *meeting = calloc(1, sizeof *meeting);
    int status = meeting ? 0 : fh_out_of_memory("the root info");
    if (meeting) {
        memcpy(meeting->token, invitation->token, sizeof meeting->token);
        meeting->patience = patience;
        meeting->deadline = fh_now() + patience;
        meeting->strangers = meeting->sockets + 1;
        meeting->members = meeting->strangers + MOST_STRANGERS;
        for (size_t i = 0; i < FH_COUNT_OF(meeting->sockets); i++)
            meeting->sockets[i] = (struct pollfd){i == 0 ? listener : -1, POLLIN, 0};
        status = fh_start_thread(hold, meeting);
    }
    if (status != 0) {
        close(listener);
        free(meeting);
    }
    return status;
}
