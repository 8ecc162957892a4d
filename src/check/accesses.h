/* The reads and writes of queued work, until a wait covers them. */
#pragma once

#include "check/order.h"
#include "check/spans.h"

struct fh_queued_access {
    struct fh_span span; /* first, so that a span leads to its access */
    TAILQ_ENTRY(fh_queued_access) link;
    struct fh_checked_stream *stream; /* NULL for a blocking call, which is never kept */
    uint64_t tick;
    const struct fh_site *site;
    const char *name;
    bool writes;
    struct fh_block *block;
    struct fh_region region;
    struct fh_watch *watch; /* of the pinned side of a copy */
};

/* Reports the kept accesses that this one races with. */
void fh_find_races(const struct fh_queued_access *access);

/* Takes over the region's runs. */
void fh_keep_access(const struct fh_queued_access *given, bool is_watched);

void fh_cover_accesses(struct fh_checked_stream *stream, uint64_t tick);

/* For a block that is being freed. Returns whether work still used it. */
bool fh_end_accesses_to(const struct fh_block *block);
