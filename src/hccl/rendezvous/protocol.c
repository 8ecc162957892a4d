#include "hccl/rendezvous/protocol.h"

#include <poll.h>

#include "base/integers.h"

struct addrinfo *fh_address_of(const struct fh_root_info *root_info)
{
    struct fh_text port = {""};
    fh_append(&port, "%d", (int)root_info->port);
    struct addrinfo *found,
        wishes = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    return getaddrinfo(root_info->host, port.chars, &wishes, &found) == 0 ? found : NULL;
}

int fh_await_socket(int socket, short events, fh_deadline deadline)
{
    for (int64_t left; (left = deadline - fh_now()) > 0;) {
        int ready = poll(&(struct pollfd){socket, events, 0}, 1,
                         (int)fh_min(left / FH_MILLISECOND + 1, INT32_MAX));
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
    }
    return ETIMEDOUT;
}

static int move_all(int socket, char *data, size_t bytes, short direction, fh_deadline deadline)
{
    while (bytes > 0) {
        ssize_t moved = direction == POLLOUT ? send(socket, data, bytes, MSG_NOSIGNAL)
                                             : recv(socket, data, bytes, 0);
        int error = moved > 0         ? 0
                    : moved == 0      ? ECONNRESET
                    : errno == EAGAIN ? fh_await_socket(socket, direction, deadline)
                                      : errno;
        if (error)
            return error;
        data += fh_max(moved, 0);
        bytes -= (size_t)fh_max(moved, 0);
    }
    return 0;
}

int fh_send_all(int socket, const void *data, size_t bytes, fh_deadline deadline)
{
    return move_all(socket, (char *)data, bytes, POLLOUT, deadline);
}

int fh_receive_all(int socket, void *data, size_t bytes, fh_deadline deadline)
{
    return move_all(socket, data, bytes, POLLIN, deadline);
}
