/* What the collectives ask of other libraries. It is a module, so that a program that never
 * communicates needs none of them. One thread at a time uses a link. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/deadline.h"
#include "hccl/rendezvous/interface.h"

enum { FH_TRANSPORT_VERSION = 2, FH_MOST_RANKS = 4096, FH_ADDRESS_BYTES = 768 };

/* One rank's connections to the others, and one send or receive on them. */
struct fh_link;
struct fh_request;

/* For ranks on the same machine, and for those on others. */
struct fh_link_addresses {
    char near[FH_ADDRESS_BYTES], far[FH_ADDRESS_BYTES];
};

struct fh_link_options {
    int ranks;
    /* NULL if all are on this machine, and then nothing listens. Only opening reads it. */
    const struct fh_interface *interface;
    void (*on_message)(void *owner, const void *message, size_t bytes);
    void *owner;
};

enum fh_request_state { FH_UNDER_WAY, FH_DELIVERED, FH_UNDELIVERABLE };

/* What one rank needs of a rank table. */
struct fh_table_entry {
    int ranks, device;
    char own_host[INET6_ADDRSTRLEN], root_host[INET6_ADDRSTRLEN];
    int root_port;   /* 0 if the table has none */
    uint64_t digest; /* of who is where */
};

/* Those that return an int leave a message and give an HcclResult. */
struct fh_transport {
    int version;

    int (*open)(const struct fh_link_options *options, struct fh_link **link,
                struct fh_link_addresses *addresses);
    int (*connect)(struct fh_link *link, int rank, const void *address);
    /* Nothing moves without this. True if something did. */
    bool (*progress)(struct fh_link *link);
    bool (*is_lost)(const struct fh_link *link, int rank);
    /* Until all that was sent has gone, or the deadline. */
    void (*flush)(struct fh_link *link, fh_deadline deadline);
    /* Ends the connections, and so every send that is under way. */
    void (*cut)(struct fh_link *link);
    void (*close)(struct fh_link *link);

    /* Messages are small, are copied, and arrive in order. One that cannot be sent loses the rank.
     */
    void (*send_message)(struct fh_link *link, int rank, const void *message, size_t bytes);
    struct fh_request *(*send)(struct fh_link *link, int rank, uint64_t tag, const void *data,
                               size_t bytes);
    struct fh_request *(*receive)(struct fh_link *link, uint64_t tag, void *data, size_t bytes);
    void (*cancel_receive)(struct fh_link *link, struct fh_request *request);
    /* Frees the request, unless it is under way. */
    enum fh_request_state (*collect)(struct fh_request *request);

    int (*read_rank_table)(const char *path, int rank, struct fh_table_entry *entry);
};

/* Not for secrets: it only tells different things apart. */
static inline uint64_t fh_digest(uint64_t digest, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3) + 1;
    return digest;
}

/* Loads the module. */
int fh_find_transport(const struct fh_transport **transport);
