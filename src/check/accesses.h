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
    /* Of the pinned side of a copy: what its source held, or what its poisoned target is owed. */
    char *saved;
};

/* Reports the kept accesses that this one races with. */
void fh_find_races(const struct fh_queued_access *access);

/* Takes over the region's runs. With `is_watched`, the access is the pinned side of a copy that is
 * done: a source must now stay as it is, and a target is owed its contents at the wait. */
void fh_keep_access(const struct fh_queued_access *given, bool is_watched);

/* Around work on pinned memory, which must see the true contents of poisoned targets. */
void fh_lift_poison(const struct fh_queued_access *access, bool for_good);
void fh_lay_poison(const struct fh_queued_access *access);

void fh_cover_accesses(struct fh_checked_stream *stream, uint64_t tick);

/* For a block that is being freed. Returns whether work still used it. */
bool fh_end_accesses_to(const struct fh_block *block);

/* At exit, for the copies that nothing waited for. */
void fh_verify_sources(void);
