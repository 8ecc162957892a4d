/*
 * A world is the ranks of one rendezvous, as one of them sees it: its link, and what the others
 * have told it. A communicator and its sub-communicators share a world, and a failure ends them
 * all.
 */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "base/vector.h"
#include "hccl/header.h"
#include "hccl/transport.h"

struct fh_received_header {
    TAILQ_ENTRY(fh_received_header) link;
    struct fh_header header;
    bool is_whole; /* every header of its operation has come */
};

struct fh_peer {
    int process; /* 0 unless it is another on this machine */
    TAILQ_HEAD(, fh_received_header) headers;
};

struct fh_world {
    LIST_ENTRY(fh_world) entry;
    atomic_int references;
    const struct fh_transport *transport;
    int rank, ranks;
    uint64_t key; /* every message shows it */
    /* The first failure on any rank. Its text is never freed. */
    _Atomic(const char *) failure;

    pthread_mutex_t lock; /* guards the rest */
    struct fh_link *link; /* NULL for a single rank, and once it is closed */
    int members, runners; /* live communicators, and operations under way */
    bool is_closed;
    uint64_t headers_sent, headers_received;
    struct fh_vector communicators; /* the id of each that it has had */
    struct fh_peer peers[];
};

/* With one reference, which is a member's. */
int fh_new_world(int rank, int ranks, uint64_t key, struct fh_world **made);
int fh_open_link(struct fh_world *world, const struct fh_interface *interface,
                 struct fh_link_addresses *addresses);
int fh_connect(struct fh_world *world, int rank, const void *address, int process);
bool fh_is_in_world(uint64_t key, int rank);

/* Drops a member and its reference. The last member closes the link. */
void fh_leave_world(struct fh_world *world);
void fh_release_world(struct fh_world *world);

/* The rest are called with the lock held. */

/* Ends the world on every rank, unless it has failed already. */
__attribute__((format(printf, 2, 3))) void fh_fail_world(struct fh_world *world, const char *format,
                                                         ...);

/* Gives the header its tag. */
void fh_send_header(struct fh_world *world, int rank, struct fh_header *header);
/* A rank's next header for a communicator after `earlier`, which may be NULL. */
struct fh_received_header *fh_next_header(struct fh_world *world, int rank, uint64_t communicator,
                                          struct fh_received_header *earlier);
void fh_drop_header(struct fh_world *world, int rank, struct fh_received_header *received);

bool fh_has_gone(const struct fh_world *world, int rank);
