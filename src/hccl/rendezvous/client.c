#include "hccl/rendezvous/client.h"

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

/* The root's reply names who is missing, so a rank waits this much longer than the root. */
static const int64_t GRACE = 2 * FH_SECOND;

struct session {
    const struct fh_client *client;
    int socket;
    struct fh_hello *hellos;
    struct fh_link_addresses *addresses;
};

/*
 * Identifies a machine. It is equal for ranks that can share memory and see each other's processes,
 * and that chose the same address. So two addresses of the loopback make two machines.
 */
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
static int connect_to(const struct addrinfo *address, fh_deadline deadline, int *opened)
{
    int own = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (own < 0)
        return errno;
    setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int error = connect(own, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS && (error = fh_await_socket(own, POLLOUT, deadline)) == 0)
        getsockopt(own, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    /* Where nothing listens, TCP may connect a socket to itself. */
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

static int reach_root(struct session *session)
{
    const struct fh_client *client = session->client;
    const struct fh_root_info *root_info = &client->root_info;
    fh_deadline deadline = fh_now() + client->timeout;
    struct addrinfo *address = fh_address_of(root_info);
    int error = address ? connect_to(address, deadline, &session->socket) : EADDRNOTAVAIL;
    while (address && error && client->is_from_table && fh_now() < deadline) {
        usleep(20000);
        error = connect_to(address, deadline + GRACE, &session->socket);
    }
    if (address)
        freeaddrinfo(address);
    if (error && client->is_from_table)
        return FH_FAIL(HCCL_E_TIMEOUT, "after %g s, rank 0 had not come to port %d of %s: %s",
                       fh_seconds(client->timeout), root_info->port, root_info->host,
                       strerror(error));
    if (error)
        return FH_FAIL(
            HCCL_E_TCP_CONNECT,
            "the root at port %d of %s does not answer (%s); it listens only until every "
            "rank has come or the time is up, and rootInfo serves once%s",
            root_info->port, root_info->host, strerror(error),
            fh_is_loopback(root_info->host)
                ? "; if it is on another machine, set HCCL_IF_IP or HCCL_SOCKET_IFNAME there"
                : "");
    return 0;
}

static int all_gather(const struct session *session, const void *own, void *all, size_t each)
{
    const struct fh_client *client = session->client;
    fh_deadline deadline = fh_now() + client->timeout + GRACE;
    struct fh_reply reply = {0};
    /* A root that has called the rendezvous off may have hung up, and its reply still be there. */
    fh_send_all(session->socket, own, each, deadline);
    int error = fh_receive_all(session->socket, &reply, sizeof reply, deadline);
    if (!error && reply.code > 0 && reply.code < HCCL_E_RESERVED)
        return FH_FAIL(reply.code, "%.*s", (int)sizeof reply.cause.chars, reply.cause.chars);
    if (!error)
        error = reply.code
                    ? EPROTO
                    : fh_receive_all(session->socket, all, each * (size_t)client->ranks, deadline);
    if (!error)
        return 0;
    return FH_FAIL(error == ETIMEDOUT ? HCCL_E_TIMEOUT : HCCL_E_TCP_TRANSFER,
                   "the root at port %d of %s did not go on (%s); it has ended, or %s",
                   client->root_info.port, client->root_info.host, strerror(error),
                   client->is_from_table ? "has another rank table" : "did not make this rootInfo");
}

static int send_hello(struct session *session)
{
    const struct fh_client *client = session->client;
    struct fh_hello hello = {.rank = client->rank,
                             client->ranks,
                             client->device,
                             getpid(),
                             machine_of(&client->interface)};
    memcpy(hello.token, client->root_info.token, sizeof hello.token);
    FH_TRY(reach_root(session));
    FH_TRY(all_gather(session, &hello, session->hellos, sizeof hello));
    if (memcmp(&session->hellos[client->rank], &hello, sizeof hello) != 0)
        return FH_FAIL(HCCL_E_TCP_TRANSFER, "what listens on port %d of %s is not the root",
                       client->root_info.port, client->root_info.host);
    return 0;
}

static int connect_all(const struct session *session, struct fh_world *world)
{
    const struct fh_client *client = session->client;
    const struct fh_hello *hellos = session->hellos;
    struct fh_link_addresses own = {"", ""};
    bool spans_machines = false;
    for (int rank = 0; rank < client->ranks; rank++)
        spans_machines |= hellos[rank].machine != hellos[0].machine;
    FH_TRY(fh_open_link(world, spans_machines ? &client->interface : NULL, &own));
    FH_TRY(all_gather(session, &own, session->addresses, sizeof own));
    for (int rank = 0; rank < client->ranks; rank++) {
        bool is_near = hellos[rank].machine == hellos[client->rank].machine;
        const struct fh_link_addresses *other = &session->addresses[rank];
        FH_TRY(fh_connect(world, rank, is_near ? other->near : other->far,
                          is_near ? hellos[rank].process : 0));
    }
    /* A barrier, so that a quick rank does not leave while another is still connecting to it. */
    return all_gather(session, "", session->addresses, 1);
}

int fh_join(const struct fh_client *client, struct fh_world **world)
{
    FH_TRY(fh_new_world(client->rank, client->ranks,
                        fh_digest(0, client->root_info.token, FH_TOKEN_BYTES), world));
    struct session session = {client, -1, calloc((size_t)client->ranks, sizeof *session.hellos),
                              calloc((size_t)client->ranks, sizeof *session.addresses)};
    int status = session.hellos && session.addresses ? send_hello(&session)
                                                     : fh_out_of_memory("a communicator");
    if (status == 0)
        status = connect_all(&session, *world);
    if (session.socket >= 0)
        close(session.socket);
    free(session.hellos);
    free(session.addresses);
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
