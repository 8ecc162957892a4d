#include "hccl/joining/guest.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "hccl/hccl_types.h"
#include "hccl/settings.h"

/* The host's verdict names who is missing, so a rank waits this much longer than the host. */
static const int64_t GRACE = 2 * FH_SECOND;

struct visit {
    const struct fh_guest *guest;
    int socket;
    struct fh_hello *hellos;
    struct fh_link_addresses *addresses;
};

/* Equal for ranks that can share memory and see each other's processes, and that chose the same
 * address. So two addresses of the loopback make two machines. */
static uint64_t machine_of(const struct fh_interface *interface)
{
    char boot[64] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || !fgets(boot, sizeof boot, file))
        gethostname(boot, sizeof boot - 1);
    if (file)
        fclose(file);
    uint64_t digest =
        fh_digest(fh_digest(0, boot, sizeof boot), interface->host, strlen(interface->host));
    const char *const spaces[] = {"/proc/self/ns/pid", "/proc/self/ns/net", "/proc/self/ns/ipc"};
    struct stat space;
    for (size_t i = 0; i < FH_COUNT_OF(spaces); i++)
        if (stat(spaces[i], &space) == 0)
            digest = fh_digest(digest, &space.st_ino, sizeof space.st_ino);
    return digest;
}

/* Gives 0 or an errno. */
static int dial(const struct addrinfo *address, fh_deadline deadline, int *opened)
{
    int own = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (own < 0)
        return errno;
    setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int error = connect(own, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS && (error = fh_await_socket(own, POLLOUT, deadline)) == 0)
        getsockopt(own, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    /* Where nothing listens, the kernel may give a socket the very port that it dials. */
    struct sockaddr_storage here = {0};
    if (!error && getsockname(own, (struct sockaddr *)&here, &(socklen_t){sizeof here}) == 0 &&
        memcmp(&here, address->ai_addr, address->ai_addrlen) == 0)
        error = ECONNREFUSED;
    if (error)
        close(own);
    else
        *opened = own;
    return error;
}

static int reach_host(struct visit *visit)
{
    const struct fh_guest *guest = visit->guest;
    const struct fh_invitation *invitation = &guest->invitation;
    fh_deadline deadline = fh_now() + guest->patience;
    struct addrinfo *address = fh_address_of(invitation);
    int error = address ? dial(address, deadline, &visit->socket) : EADDRNOTAVAIL;
    while (address && error && guest->is_from_table && fh_now() < deadline) {
        usleep(20000);
        error = dial(address, deadline + GRACE, &visit->socket);
    }
    if (address)
        freeaddrinfo(address);
    if (error && guest->is_from_table)
        return FH_FAIL(HCCL_E_TIMEOUT, "after %g s, rank 0 had not come to port %d of %s: %s",
                       fh_seconds(guest->patience), invitation->port, invitation->host,
                       strerror(error));
    if (error)
        return FH_FAIL(
            HCCL_E_TCP_CONNECT,
            "the root at port %d of %s does not answer (%s); it listens only until every "
            "rank has come or the time is up, and rootInfo serves once%s",
            invitation->port, invitation->host, strerror(error),
            fh_is_loopback(invitation->host)
                ? "; if it is on another machine, set HCCL_IF_IP or HCCL_SOCKET_IFNAME there"
                : "");
    return 0;
}

static int take_part(const struct visit *visit, const void *own, void *all, size_t each)
{
    const struct fh_guest *guest = visit->guest;
    fh_deadline deadline = fh_now() + guest->patience + GRACE;
    struct fh_verdict verdict = {0};
    /* A host that has called the meeting off may have hung up, and its verdict still be there. */
    fh_send_all(visit->socket, own, each, deadline);
    int error = fh_receive_all(visit->socket, &verdict, sizeof verdict, deadline);
    if (!error && verdict.code > 0 && verdict.code < HCCL_E_RESERVED)
        return FH_FAIL(verdict.code, "%.*s", (int)sizeof verdict.cause.chars, verdict.cause.chars);
    if (!error)
        error = verdict.code
                    ? EPROTO
                    : fh_receive_all(visit->socket, all, each * (size_t)guest->ranks, deadline);
    if (!error)
        return 0;
    return FH_FAIL(error == ETIMEDOUT ? HCCL_E_TIMEOUT : HCCL_E_TCP_TRANSFER,
                   "the root at port %d of %s did not go on (%s); it has ended, or %s",
                   guest->invitation.port, guest->invitation.host, strerror(error),
                   guest->is_from_table ? "has another rank table" : "did not make this rootInfo");
}

static int greet(struct visit *visit)
{
    const struct fh_guest *guest = visit->guest;
    struct fh_hello hello = {
        .rank = guest->rank, guest->ranks, guest->device, getpid(), machine_of(&guest->interface)};
    memcpy(hello.token, guest->invitation.token, sizeof hello.token);
    FH_TRY(reach_host(visit));
    FH_TRY(take_part(visit, &hello, visit->hellos, sizeof hello));
    if (memcmp(&visit->hellos[guest->rank], &hello, sizeof hello) != 0)
        return FH_FAIL(HCCL_E_TCP_TRANSFER, "what listens on port %d of %s is not the root",
                       guest->invitation.port, guest->invitation.host);
    return 0;
}

static int connect_all(const struct visit *visit, struct fh_world *world)
{
    const struct fh_guest *guest = visit->guest;
    const struct fh_hello *hellos = visit->hellos;
    struct fh_link_addresses own = {"", ""};
    bool is_spread = false;
    for (int rank = 0; rank < guest->ranks; rank++)
        is_spread |= hellos[rank].machine != hellos[0].machine;
    FH_TRY(fh_open_link(world, is_spread ? &guest->interface : NULL, &own));
    FH_TRY(take_part(visit, &own, visit->addresses, sizeof own));
    for (int rank = 0; rank < guest->ranks; rank++) {
        bool is_near = hellos[rank].machine == hellos[guest->rank].machine;
        const struct fh_link_addresses *other = &visit->addresses[rank];
        FH_TRY(fh_connect(world, rank, is_near ? other->near : other->far,
                          is_near ? hellos[rank].process : 0));
    }
    /* Or a quick rank could leave while another is still connecting to it. */
    return take_part(visit, "", visit->addresses, 1);
}

int fh_join(const struct fh_guest *guest, struct fh_world **world)
{
    FH_TRY(fh_new_world(guest->rank, guest->ranks,
                        fh_digest(0, guest->invitation.token, FH_TOKEN_BYTES), world));
    struct visit visit = {guest, -1, calloc((size_t)guest->ranks, sizeof *visit.hellos),
                          calloc((size_t)guest->ranks, sizeof *visit.addresses)};
    int status =
        visit.hellos && visit.addresses ? greet(&visit) : fh_out_of_memory("a communicator");
    if (status == 0)
        status = connect_all(&visit, *world);
    if (visit.socket >= 0)
        close(visit.socket);
    free(visit.hellos);
    free(visit.addresses);
    if (status != 0)
        fh_leave_world(*world);
    return status;
}

static int connect_here(int ranks, struct fh_world **worlds, struct fh_link_addresses *addresses)
{
    uint64_t key = (uint64_t)fh_now();
    for (int rank = 0; rank < ranks; rank++) {
        FH_TRY(fh_new_world(rank, ranks, key, &worlds[rank]));
        FH_TRY(fh_open_link(worlds[rank], NULL, &addresses[rank]));
    }
    for (int rank = 0; rank < ranks; rank++)
        for (int other = 0; other < ranks; other++)
            FH_TRY(fh_connect(worlds[rank], other, addresses[other].near, 0));
    return 0;
}

int fh_join_here(int ranks, struct fh_world **worlds)
{
    struct fh_link_addresses *addresses = calloc((size_t)ranks, sizeof *addresses);
    memset(worlds, 0, (size_t)ranks * sizeof(void *));
    int status =
        addresses ? connect_here(ranks, worlds, addresses) : fh_out_of_memory("a communicator");
    for (int rank = 0; status != 0 && rank < ranks && worlds[rank]; rank++)
        fh_leave_world(worlds[rank]);
    free(addresses);
    return status;
}
