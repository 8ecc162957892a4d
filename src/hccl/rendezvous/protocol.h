/* A rendezvous, at which ranks learn each other's addresses. In each round every rank sends the
 * root one record, and gets a reply and then all the records. No tensor data passes through it.
 *
 * It is plain TCP, since UCX's own listener has no place for a token and trusts what it is sent. */
#pragma once

#include <netdb.h>

#include "base/text.h"
#include "hccl/transport.h"

enum { FH_TOKEN_BYTES = 16 };

/* What root info holds. */
struct fh_root_info {
    char format[16];
    char host[INET6_ADDRSTRLEN];
    int32_t port;
    uint8_t token[FH_TOKEN_BYTES];
};

#define FH_ROOT_INFO_FORMAT "foothill hccl 1"

/* The record of the first round. The second has the link's addresses, and the third, of one byte,
 * says that all have connected. */
struct fh_hello {
    uint8_t token[FH_TOKEN_BYTES];
    int32_t rank, ranks, device, process;
    uint64_t machine;
};

struct fh_reply {
    int32_t code;
    struct fh_text cause;
};

/* For the caller's freeaddrinfo, or NULL. */
struct addrinfo *fh_address_of(const struct fh_root_info *root_info);

/* For sockets that do not block. Each gives 0 or an errno, which is ETIMEDOUT at the deadline. */
int fh_await_socket(int socket, short events, fh_deadline deadline);
int fh_send_all(int socket, const void *data, size_t bytes, fh_deadline deadline);
int fh_receive_all(int socket, void *data, size_t bytes, fh_deadline deadline);
